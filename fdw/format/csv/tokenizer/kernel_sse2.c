/*
 * kernel_sse2.c
 *	  The tokenizer for any x86-64 processor.
 */
#include "fdw/format/csv/tokenizer/kernels.h"

#ifdef CSV_HAVE_X86_KERNELS

#include <emmintrin.h>

#define KERNEL_TARGET
#define prefix_xor csv_prefix_xor_by_shifts

typedef struct Block
{
	__m128i parts[4];
} Block;

static inline Block
block_load(const char *bytes)
{
	const __m128i *vectors = (const __m128i *) bytes;

	return (Block){{_mm_loadu_si128(vectors), _mm_loadu_si128(vectors + 1),
					_mm_loadu_si128(vectors + 2),
					_mm_loadu_si128(vectors + 3)}};
}

static inline uint64_t
pack_mask(__m128i a, __m128i b, __m128i c, __m128i d)
{
	return (uint64_t) _mm_movemask_epi8(a) |
		   (uint64_t) _mm_movemask_epi8(b) << 16 |
		   (uint64_t) _mm_movemask_epi8(c) << 32 |
		   (uint64_t) _mm_movemask_epi8(d) << 48;
}

static inline uint64_t
block_equal(Block block, char byte)
{
	__m128i all = _mm_set1_epi8(byte);

	return pack_mask(_mm_cmpeq_epi8(block.parts[0], all),
					 _mm_cmpeq_epi8(block.parts[1], all),
					 _mm_cmpeq_epi8(block.parts[2], all),
					 _mm_cmpeq_epi8(block.parts[3], all));
}

static inline uint64_t
block_below(Block block, int8_t bound)
{
	__m128i all = _mm_set1_epi8(bound);

	return pack_mask(_mm_cmplt_epi8(block.parts[0], all),
					 _mm_cmplt_epi8(block.parts[1], all),
					 _mm_cmplt_epi8(block.parts[2], all),
					 _mm_cmplt_epi8(block.parts[3], all));
}

#include "fdw/format/csv/tokenizer/tokenize_template.h"

const CsvKernel csv_kernel_sse2 = {"sse2", csv_is_always_usable, tokenize};

#endif /* CSV_HAVE_X86_KERNELS */
