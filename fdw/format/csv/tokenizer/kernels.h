/*
 * kernels.h
 *	  Declares the kernels, and the bit operations that they share.
 */
#ifndef ROWNUM_TOKENIZER_KERNELS_H
#define ROWNUM_TOKENIZER_KERNELS_H

#include "fdw/format/csv/tokenizer/index.h"

/* Bytes per kernel step: one for each bit of a mask */
#define CSV_BLOCK_SIZE 64

/* Bytes per ASCII test and per UTF-8 test */
#define CSV_UTF8_STRIDE 512

#if defined(__x86_64__)
#define CSV_HAVE_X86_KERNELS
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#define CSV_HAVE_NEON_KERNEL
#endif

#define KERNEL_INLINE                                                         \
	static inline __attribute__((always_inline)) KERNEL_TARGET

extern const CsvKernel csv_kernel_avx512;
extern const CsvKernel csv_kernel_avx2;
extern const CsvKernel csv_kernel_sse2;
extern const CsvKernel csv_kernel_neon;
extern const CsvKernel csv_kernel_portable;

/* The is_usable callback of a kernel that needs no CPU feature */
static inline bool
csv_is_always_usable(void)
{
	return true;
}

/* Only the last record can reach past the limit. */
static inline uint32_t
csv_get_field_capacity(const CsvText *text)
{
	uint32_t max_count = text->limit + CSV_MAX_FIELDS;

	return text->length < max_count ? text->length : max_count;
}

/* Returns the mask of a block's bytes that lie within the text. */
static inline uint64_t
csv_get_present_mask(uint32_t available)
{
	return available < CSV_BLOCK_SIZE ? (UINT64_C(1) << available) - 1
									  : UINT64_MAX;
}

/* Shifts "bits" to the next byte, using *carry across blocks. */
static inline uint64_t
csv_shift_mask(uint64_t bits, uint64_t *carry)
{
	uint64_t result = bits << 1 | *carry;

	*carry = bits >> 63;
	return result;
}

/* Returns the lowest set bit's index, or 63 for 0, so loops can unroll. */
static inline uint32_t
csv_find_lowest_bit(uint64_t bits)
{
	return __builtin_ctzll(bits | UINT64_C(1) << 63);
}

/* Sets each bit to the parity of those up to and including it. */
static inline uint64_t
csv_prefix_xor_by_shifts(uint64_t bits)
{
	bits ^= bits << 1;
	bits ^= bits << 2;
	bits ^= bits << 4;
	bits ^= bits << 8;
	bits ^= bits << 16;
	return bits ^ bits << 32;
}

#endif /* ROWNUM_TOKENIZER_KERNELS_H */
