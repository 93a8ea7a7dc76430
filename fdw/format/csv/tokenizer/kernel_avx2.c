/*
 * kernel_avx2.c
 *	  The tokenizer for x86-64 processors from about 2013 on.
 */
#include "fdw/format/csv/tokenizer/kernels.h"

#ifdef CSV_HAVE_X86_KERNELS

#include <immintrin.h>

#define KERNEL_TARGET __attribute__((target("avx2,bmi,bmi2,pclmul,popcnt")))

typedef struct Block
{
	__m256i low;
	__m256i high;
} Block;

static inline KERNEL_TARGET Block
block_load(const char *bytes)
{
	const __m256i *vectors = (const __m256i *) bytes;

	return (Block){_mm256_loadu_si256(vectors),
				   _mm256_loadu_si256(vectors + 1)};
}

static inline KERNEL_TARGET uint64_t
pack_mask(__m256i low, __m256i high)
{
	return (uint32_t) _mm256_movemask_epi8(low) |
		   (uint64_t) _mm256_movemask_epi8(high) << 32;
}

static inline KERNEL_TARGET uint64_t
block_equal(Block block, char byte)
{
	__m256i all = _mm256_set1_epi8(byte);

	return pack_mask(_mm256_cmpeq_epi8(block.low, all),
					 _mm256_cmpeq_epi8(block.high, all));
}

static inline KERNEL_TARGET uint64_t
block_below(Block block, int8_t bound)
{
	__m256i all = _mm256_set1_epi8(bound);

	return pack_mask(_mm256_cmpgt_epi8(all, block.low),
					 _mm256_cmpgt_epi8(all, block.high));
}

typedef uint8_t ByteVector __attribute__((vector_size(32)));

static inline KERNEL_TARGET ByteVector
bytes_lookup(const uint8_t *table, ByteVector nibbles)
{
	return (ByteVector) _mm256_shuffle_epi8(
		_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *) table)),
		(__m256i) nibbles);
}

static inline KERNEL_TARGET ByteVector
bytes_subtract(ByteVector a, ByteVector b)
{
	return (ByteVector) _mm256_subs_epu8((__m256i) a, (__m256i) b);
}

static inline KERNEL_TARGET ByteVector
bytes_min(ByteVector a, ByteVector b)
{
	return (ByteVector) _mm256_min_epi8((__m256i) a, (__m256i) b);
}

static inline KERNEL_TARGET bool
bytes_any_high(ByteVector bytes)
{
	return _mm256_movemask_epi8((__m256i) bytes) != 0;
}

#include "fdw/format/csv/tokenizer/prefix_xor_x86_template.h"
#include "fdw/format/csv/tokenizer/utf8_lookup_template.h"

#include "fdw/format/csv/tokenizer/tokenize_template.h"

static bool
is_usable(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
		   __builtin_cpu_supports("bmi2") &&
		   __builtin_cpu_supports("pclmul") &&
		   __builtin_cpu_supports("popcnt");
}

const CsvKernel csv_kernel_avx2 = {"avx2", is_usable, tokenize};

#endif /* CSV_HAVE_X86_KERNELS */
