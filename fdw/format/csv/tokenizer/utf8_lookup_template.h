/*
 * utf8_lookup_template.h
 *	  Skips text that is valid UTF-8 and has no NUL.
 *
 * The method is that of Keiser and Lemire, "Validating UTF-8 In Less Than One
 * Instruction Per Byte".  Each way in which two neighboring bytes can be
 * invalid has a bit.  Three tables tell, for three of their nibbles, which
 * ways are still possible, so a bit that all three have is an error.
 *
 * A kernel defines these, and includes this file before tokenize_template.h:
 *
 *	ByteVector			a vector of uint8_t, of any width
 *	bytes_lookup()		the entries of a table of 16 for each of the bytes
 *	bytes_subtract()		subtraction that stops at zero
 *	bytes_min()		the lesser of each pair, as signed bytes
 *	bytes_any_high()	whether any byte has its high bit set
 */
#include <string.h>

#define KERNEL_SKIPS_VALID_TEXT

/* How far the first byte of a character can be from its last */
#define LOOK_BACK 3

enum
{
	TRUNCATED = 0x01,	   /* C0..FF, then no continuation */
	NO_LEAD = 0x02,		   /* 00..7F, then 80..BF */
	OVERLONG_2 = 0x04,	   /* C0..C1, then 80..BF */
	OVERLONG_3 = 0x08,	   /* E0, then 80..9F */
	SURROGATE = 0x10,	   /* ED, then A0..BF */
	INVALID_4_LOW = 0x20,  /* F0 or F5..FF, then 80..8F */
	INVALID_4_HIGH = 0x40, /* F4..FF, then 90..BF */
	CONTINUES = 0x80, /* 80..BF twice, as only long characters must have */

	ANY_LOW_NIBBLE = TRUNCATED | NO_LEAD | CONTINUES,
	ANY_CONTINUATION = NO_LEAD | OVERLONG_2 | CONTINUES,
	PAST_F4 = ANY_LOW_NIBBLE | INVALID_4_LOW | INVALID_4_HIGH
};

static const uint8_t by_first_high_nibble[16] = {
	[0x0 ... 0x7] = NO_LEAD,
	[0x8 ... 0xB] = CONTINUES,
	[0xC] = TRUNCATED | OVERLONG_2,
	[0xD] = TRUNCATED,
	[0xE] = TRUNCATED | OVERLONG_3 | SURROGATE,
	[0xF] = TRUNCATED | INVALID_4_LOW | INVALID_4_HIGH,
};

static const uint8_t by_first_low_nibble[16] = {
	[0x0] = ANY_LOW_NIBBLE | OVERLONG_2 | OVERLONG_3 | INVALID_4_LOW,
	[0x1] = ANY_LOW_NIBBLE | OVERLONG_2,
	[0x2 ... 0x3] = ANY_LOW_NIBBLE,
	[0x4] = ANY_LOW_NIBBLE | INVALID_4_HIGH,
	[0x5 ... 0xC] = PAST_F4,
	[0xD] = PAST_F4 | SURROGATE,
	[0xE ... 0xF] = PAST_F4,
};

static const uint8_t by_second_high_nibble[16] = {
	[0x0 ... 0x7] = TRUNCATED,
	[0x8] = ANY_CONTINUATION | OVERLONG_3 | INVALID_4_LOW,
	[0x9] = ANY_CONTINUATION | OVERLONG_3 | INVALID_4_HIGH,
	[0xA ... 0xB] = ANY_CONTINUATION | SURROGATE | INVALID_4_HIGH,
	[0xC ... 0xF] = TRUNCATED,
};

KERNEL_INLINE ByteVector
bytes_load(const char *at)
{
	ByteVector bytes;

	memcpy(&bytes, at, sizeof(bytes));
	return bytes;
}

/* Returns a vector that is nonzero at each invalid byte. */
KERNEL_INLINE ByteVector
find_errors_at(const char *at)
{
	ByteVector first = bytes_load(at - 1);
	ByteVector second = bytes_load(at);
	ByteVector pairs = bytes_lookup(by_first_high_nibble, first >> 4) &
					   bytes_lookup(by_first_low_nibble, first & 0xF) &
					   bytes_lookup(by_second_high_nibble, second >> 4);
	ByteVector must_continue =
		bytes_subtract(bytes_load(at - 2),
					   (ByteVector) {} + (0xE0 - CONTINUES)) |
		bytes_subtract(bytes_load(at - 3),
					   (ByteVector) {} + (0xF0 - CONTINUES));

	return (pairs ^ (must_continue & CONTINUES)) |
		   bytes_subtract((ByteVector) {} + 1, second);
}

KERNEL_INLINE bool
is_valid_stride(const char *stride)
{
	ByteVector least = bytes_load(stride - LOOK_BACK);
	ByteVector errors = {};

	for (size_t at = 0; at < CSV_UTF8_STRIDE; at += sizeof(ByteVector))
		least = bytes_min(least, bytes_load(stride + at));
	if (!bytes_any_high(least | (least - 1)))
		return true;

#pragma GCC unroll 2
	for (size_t at = 0; at < CSV_UTF8_STRIDE; at += sizeof(ByteVector))
		errors |= find_errors_at(stride + at);
	return !bytes_any_high(errors | -errors);
}

/*
 * Returns the offset of a character that only valid text precedes,
 * provided that the first LOOK_BACK bytes are valid.
 */
KERNEL_INLINE uint32_t
skip_valid_text(const char *data, uint32_t length)
{
	uint32_t at = LOOK_BACK;

	while (at + CSV_UTF8_STRIDE <= length && is_valid_stride(data + at))
		at += CSV_UTF8_STRIDE;

	/* The last character may be unfinished. */
	do
		at--;
	while (at > 0 && (data[at] & 0xC0) == 0x80);
	return at;
}
