/*
 * kernel_neon.c
 *	  The tokenizer for 64-bit ARM processors.
 */
#include "fdw/format/csv/tokenizer/kernels.h"

#ifdef CSV_HAVE_NEON_KERNEL

#include <arm_neon.h>

#define KERNEL_TARGET
#define prefix_xor csv_prefix_xor_by_shifts

/* Interleaved: lane i of vector j holds byte 4 * i + j. */
typedef int8x16x4_t Block;

static inline Block
block_load(const char *bytes)
{
	return vld4q_s8((const int8_t *) bytes);
}

/* Packs each lane's four results into a nibble of the mask. */
static inline uint64_t
pack_mask(uint8x16_t a, uint8x16_t b, uint8x16_t c, uint8x16_t d)
{
	uint8x16_t high = vsriq_n_u8(vsriq_n_u8(d, c, 1), vsriq_n_u8(b, a, 1), 2);
	uint8x16_t both = vsriq_n_u8(high, high, 4);
	uint8x8_t packed = vshrn_n_u16(vreinterpretq_u16_u8(both), 4);

	return vget_lane_u64(vreinterpret_u64_u8(packed), 0);
}

static inline uint64_t
block_equal(Block block, char byte)
{
	int8x16_t all = vdupq_n_s8((int8_t) byte);

	return pack_mask(vceqq_s8(block.val[0], all), vceqq_s8(block.val[1], all),
					 vceqq_s8(block.val[2], all), vceqq_s8(block.val[3], all));
}

static inline uint64_t
block_below(Block block, int8_t bound)
{
	int8x16_t all = vdupq_n_s8(bound);

	return pack_mask(vcltq_s8(block.val[0], all), vcltq_s8(block.val[1], all),
					 vcltq_s8(block.val[2], all), vcltq_s8(block.val[3], all));
}

#include "fdw/format/csv/tokenizer/tokenize_template.h"

const CsvKernel csv_kernel_neon = {"neon", csv_is_always_usable, tokenize};

#endif /* CSV_HAVE_NEON_KERNEL */
