/*
 * padded_bytes.h
 *	  Word-at-a-time loads and comparisons of padded byte strings.
 */
#ifndef ROWNUM_CORE_PADDED_BYTES_H
#define ROWNUM_CORE_PADDED_BYTES_H

#include "port/pg_bitutils.h"
#include "port/pg_bswap.h"

typedef struct PaddedBytes
{
	const char *data; /* followed by ROW_PADDING readable bytes */
	Size length;
} PaddedBytes;

static inline uint64
load_native_word(const char *at)
{
	uint64 word;

	memcpy(&word, at, sizeof(word));
	return word;
}

/* Reads eight bytes so that words order as the bytes do. */
static inline uint64
load_big_endian_word(const char *at)
{
	return pg_ntoh64(load_native_word(at));
}

/* Loads the first "length" bytes, at most 8, as a big-endian word. */
static inline uint64
load_prefix_word(const char *at, Size length)
{
	Assert(length <= sizeof(uint64));

	/* Two shifts, as one of 64 bits is undefined */
	return load_big_endian_word(at) &
		   ~(PG_UINT64_MAX >> 4 * length >> 4 * length);
}

/* Returns the common prefix length of padded strings, up to "limit". */
static inline Size
count_common_bytes(const char *a, const char *b, Size limit)
{
	for (Size at = 0; at < limit; at += sizeof(uint64))
	{
		Size length = Min(limit - at, sizeof(uint64));
		uint64 difference = load_prefix_word(a + at, length) ^
							load_prefix_word(b + at, length);

		if (difference != 0)
			return at + (63 - pg_leftmost_one_pos64(difference)) / 8;
	}
	return limit;
}

static inline uint64
find_differing_bits(const char *a, const char *b, Size at)
{
	return (load_native_word(a + at) ^ load_native_word(b + at)) |
		   (load_native_word(a + at + 8) ^ load_native_word(b + at + 8));
}

/* Compares short strings without a branch on their length. */
static inline bool
padded_bytes_equal(PaddedBytes a, PaddedBytes b)
{
	Size first = Min(a.length, 8);

	if (a.length != b.length)
		return false;
	if (a.length >= 16)
	{
		for (Size at = 0; at < a.length - 16; at += 16)
			if (find_differing_bits(a.data, b.data, at) != 0)
				return false;
		return find_differing_bits(a.data, b.data, a.length - 16) == 0;
	}
	return ((load_prefix_word(a.data, first) ^
			 load_prefix_word(b.data, first)) |
			(load_prefix_word(a.data + 8, a.length - first) ^
			 load_prefix_word(b.data + 8, a.length - first))) == 0;
}

#endif /* ROWNUM_CORE_PADDED_BYTES_H */
