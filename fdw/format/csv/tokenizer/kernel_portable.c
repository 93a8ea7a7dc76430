/*
 * kernel_portable.c
 *	  The tokenizer for any processor, eight bytes to a word.
 */
#include <string.h>

#include "fdw/format/csv/tokenizer/kernels.h"

#define KERNEL_TARGET
#define prefix_xor csv_prefix_xor_by_shifts

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t) (byte))
#define HIGH_BITS EACH_BYTE(0x80)

typedef const char *Block;

static inline Block
block_load(const char *bytes)
{
	return bytes;
}

/* The first byte is the lowest. */
static inline uint64_t
load_word(const char *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	word = __builtin_bswap64(word);
#endif
	return word;
}

/* Packs the high bits of a word's bytes into one byte. */
static inline uint64_t
pack_mask(uint64_t word)
{
	return (word & HIGH_BITS) * UINT64_C(0x0002040810204081) >> 56;
}

static inline uint64_t
block_equal(Block block, char byte)
{
	uint64_t mask = 0;

	for (int at = 0; at < CSV_BLOCK_SIZE; at += 8)
	{
		uint64_t differs = load_word(block + at) ^ EACH_BYTE(byte);

		mask |= pack_mask(~(((differs & ~HIGH_BITS) + ~HIGH_BITS) | differs))
				<< at;
	}
	return mask;
}

static inline uint64_t
block_below(Block block, int8_t bound)
{
	uint64_t mask = 0;

	for (int at = 0; at < CSV_BLOCK_SIZE; at += 8)
	{
		uint64_t word = load_word(block + at);

		/* Compare the low seven bits; the sign bits take precedence. */
		uint64_t below = ~((word | HIGH_BITS) - EACH_BYTE(bound & 0x7F));

		mask |= pack_mask(bound < 0 ? word & below : word | below) << at;
	}
	return mask;
}

#include "fdw/format/csv/tokenizer/tokenize_template.h"

const CsvKernel csv_kernel_portable = {"portable", csv_is_always_usable,
									   tokenize};
