/*
 * kernel_avx512.c
 *	  The tokenizer for x86-64 processors from about 2020 on.
 *
 * Requiring VBMI2 excludes earlier processors, which reduce their clock
 * rate for 512-bit vectors.
 */
#include "fdw/format/csv/tokenizer/kernels.h"

#ifdef CSV_HAVE_X86_KERNELS

#include <immintrin.h>

#define KERNEL_TARGET                                                         \
	__attribute__((                                                           \
		target("avx512f,avx512bw,avx512vbmi2,bmi,bmi2,pclmul,popcnt")))

typedef __m512i Block;

static inline KERNEL_TARGET Block
block_load(const char *bytes)
{
	return _mm512_loadu_si512(bytes);
}

static inline KERNEL_TARGET uint64_t
block_equal(Block block, char byte)
{
	return _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8(byte));
}

static inline KERNEL_TARGET uint64_t
block_below(Block block, int8_t bound)
{
	return _mm512_cmplt_epi8_mask(block, _mm512_set1_epi8(bound));
}

typedef uint8_t ByteVector __attribute__((vector_size(64)));

static inline KERNEL_TARGET ByteVector
bytes_lookup(const uint8_t *table, ByteVector nibbles)
{
	return (ByteVector) _mm512_shuffle_epi8(
		_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *) table)),
		(__m512i) nibbles);
}

static inline KERNEL_TARGET ByteVector
bytes_subtract(ByteVector a, ByteVector b)
{
	return (ByteVector) _mm512_subs_epu8((__m512i) a, (__m512i) b);
}

static inline KERNEL_TARGET ByteVector
bytes_min(ByteVector a, ByteVector b)
{
	return (ByteVector) _mm512_min_epi8((__m512i) a, (__m512i) b);
}

static inline KERNEL_TARGET bool
bytes_any_high(ByteVector bytes)
{
	return _mm512_movepi8_mask((__m512i) bytes) != 0;
}

#include "fdw/format/csv/tokenizer/prefix_xor_x86_template.h"
#include "fdw/format/csv/tokenizer/utf8_lookup_template.h"

#define KERNEL_WRITES_INDEX

/* Returns the positions of a mask's bits, a byte each. */
static inline KERNEL_TARGET __m512i
pack_positions(uint64_t bits)
{
	const __m512i numbers = _mm512_set_epi64(
		0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928,
		0x2726252423222120, 0x1f1e1d1c1b1a1918, 0x1716151413121110,
		0x0f0e0d0c0b0a0908, 0x0706050403020100);

	return _mm512_maskz_compress_epi8(bits, numbers);
}

/* Widens the positions 16 at a time. */
static inline KERNEL_TARGET void
write_offsets(uint32_t *out, uint32_t base, uint64_t bits)
{
	const uint32_t *end = out + __builtin_popcountll(bits);
	__m512i packed = pack_positions(bits);

	do
	{
		__m512i offsets = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed));

		_mm512_storeu_si512(
			out, _mm512_add_epi32(offsets, _mm512_set1_epi32((int) base)));
		packed = _mm512_alignr_epi32(packed, packed, 4);
		out += 16;
	} while (out < end);
}

/*
 * Finds the ordinals of the separators and of the newlines that end a
 * record, and writes eight records at a time.
 */
static inline KERNEL_TARGET void
write_records(CsvRecord *out, CsvRecord base, uint64_t ends,
			  uint64_t separators, uint64_t newlines)
{
	const CsvRecord *end = out + __builtin_popcountll(ends);
	const __m512i bases = _mm512_add_epi32(
		_mm512_set1_epi64(
			(int64_t) ((uint64_t) base.line << 32 | base.first_field)),
		_mm512_set1_epi32(1));
	__m512i fields = pack_positions(_pext_u64(ends, separators));
	__m512i lines = pack_positions(_pext_u64(ends, newlines));

	for (;;)
	{
		__m128i pairs = _mm_unpacklo_epi8(_mm512_castsi512_si128(fields),
										  _mm512_castsi512_si128(lines));

		_mm512_storeu_si512(
			out, _mm512_add_epi32(_mm512_cvtepu8_epi32(pairs), bases));
		out += 8;
		if (__builtin_expect(out >= end, 1))
			break;
		fields = _mm512_alignr_epi64(fields, fields, 1);
		lines = _mm512_alignr_epi64(lines, lines, 1);
	}
}

#include "fdw/format/csv/tokenizer/tokenize_template.h"

static bool
is_usable(void)
{
	return csv_kernel_avx2.is_usable() && __builtin_cpu_supports("avx512bw") &&
		   __builtin_cpu_supports("avx512vbmi2");
}

const CsvKernel csv_kernel_avx512 = {"avx512", is_usable, tokenize};

#endif /* CSV_HAVE_X86_KERNELS */
