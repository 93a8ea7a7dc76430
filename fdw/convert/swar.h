/*
 * swar.h
 *	  Parses eight decimal digits at a time in one 64-bit word (SIMD within a
 *	  register).
 */
#ifndef ROWNUM_CONVERT_SWAR_H
#define ROWNUM_CONVERT_SWAR_H

#include "port/pg_bswap.h"

#define SWAR_REPEAT_BYTE(byte) (UINT64CONST(0x0101010101010101) * (byte))

/* Returns eight characters, the first in the lowest byte. */
static inline uint64
swar_load(const char *text)
{
	uint64 word;

	memcpy(&word, text, sizeof(word));
#ifdef WORDS_BIGENDIAN
	word = pg_bswap64(word);
#endif
	return word;
}

/* Returns true if no byte of "word" exceeds its byte of "limits" (< 128). */
static inline bool
swar_is_within(uint64 word, uint64 limits)
{
	return ((word | (word + (SWAR_REPEAT_BYTE(0x7F) - limits))) &
			SWAR_REPEAT_BYTE(0x80)) == 0;
}

/* Sets each byte to the two-digit number that starts at that byte. */
static inline uint64
swar_combine_pairs(uint64 digits)
{
	return digits * 10 + (digits >> 8);
}

static inline int
swar_get_byte(uint64 word, int index)
{
	return (int) ((word >> (8 * index)) & 0xFF);
}

/* Parses one to eight digits.  Eight bytes must be readable. */
static inline bool
swar_parse_digits(const char *text, uint32 length, uint64 *value)
{
	/* The shift discards the bytes after the text, and adds leading zeros. */
	uint64 digits = (swar_load(text) ^ SWAR_REPEAT_BYTE('0'))
					<< (64 - 8 * length);
	uint64 pairs =
		swar_combine_pairs(digits) & UINT64CONST(0x00FF00FF00FF00FF);
	uint64 fours =
		((pairs * (1 + (100 << 16))) >> 16) & UINT64CONST(0x0000FFFF0000FFFF);

	*value = (fours * (1 + (UINT64CONST(10000) << 32))) >> 32;
	return swar_is_within(digits, SWAR_REPEAT_BYTE(9));
}

#endif /* ROWNUM_CONVERT_SWAR_H */
