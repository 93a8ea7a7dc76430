/*
 * fast_numbers.h
 *	  Parses the common text formats of numbers.
 *
 * Each function returns true with exactly the result of the type's input
 * function, or false to decline.  None raises an error.  Eight bytes after the
 * text must be readable.
 */
#ifndef ROWNUM_CONVERT_FAST_NUMBERS_H
#define ROWNUM_CONVERT_FAST_NUMBERS_H

#include <float.h>
#include <math.h>

#include "port/pg_bitutils.h"

#include "fdw/convert/swar.h"

/* Any number of this many digits fits in a uint64. */
#define MAX_FAST_DIGITS 19

static const uint64 powers_of_ten[MAX_FAST_DIGITS + 1] = {
	UINT64CONST(1),
	UINT64CONST(10),
	UINT64CONST(100),
	UINT64CONST(1000),
	UINT64CONST(10000),
	UINT64CONST(100000),
	UINT64CONST(1000000),
	UINT64CONST(10000000),
	UINT64CONST(100000000),
	UINT64CONST(1000000000),
	UINT64CONST(10000000000),
	UINT64CONST(100000000000),
	UINT64CONST(1000000000000),
	UINT64CONST(10000000000000),
	UINT64CONST(100000000000000),
	UINT64CONST(1000000000000000),
	UINT64CONST(10000000000000000),
	UINT64CONST(100000000000000000),
	UINT64CONST(1000000000000000000),
	UINT64CONST(10000000000000000000)};

/* Parses a text that consists of 1 to MAX_FAST_DIGITS digits. */
static pg_attribute_always_inline bool
try_parse_digits(const char *text, uint32 length, uint64 *value)
{
	uint32 head = (length - 1) % 8 + 1;

	if (likely(length >= 1 && length <= 8))
		return swar_parse_digits(text, length, value);
	if (length == 0 || length > MAX_FAST_DIGITS ||
		!swar_parse_digits(text, head, value))
		return false;
	for (uint32 done = head; done < length; done += 8)
	{
		uint64 eight;

		if (!swar_parse_digits(text + done, 8, &eight))
			return false;
		*value = *value * powers_of_ten[8] + eight;
	}
	return true;
}

/* Parses an integer whose absolute value is at most "maximum". */
static pg_attribute_always_inline bool
try_parse_integer(const char *text, uint32 length, uint64 maximum,
				  int64 *value)
{
	uint64 magnitude;

	if (likely(try_parse_digits(text, length, &magnitude)))
		*value = (int64) magnitude;
	else if (length > 0 && text[0] == '-' &&
			 try_parse_digits(text + 1, length - 1, &magnitude))
		*value = (int64) -magnitude;
	else
		return false;
	return magnitude <= maximum;
}

/* A number such as -12.50 */
typedef struct ParsedDecimal
{
	bool negative;
	uint64 whole;
	uint64 fraction;
	uint32 scale; /* digits after the point */
} ParsedDecimal;

/* Parses an optional minus sign, digits, and an optional fraction. */
static pg_attribute_always_inline bool
try_parse_decimal(const char *text, uint32 length, char separator,
				  ParsedDecimal *decimal)
{
	uint32 point = 0;

	decimal->negative = length > 0 && text[0] == '-';
	text += decimal->negative;
	length -= decimal->negative;

	while (point < length && text[point] != separator)
		point++;
	decimal->fraction = 0;
	decimal->scale = point < length ? length - point - 1 : 0;
	return try_parse_digits(text, point, &decimal->whole) &&
		   (point == length ||
			try_parse_digits(text + point + 1, decimal->scale,
							 &decimal->fraction));
}

/*
 * Parses a decimal to the nearest double or, if "single" is true, to a double
 * that rounds to the nearest float.
 */
static pg_attribute_always_inline bool
try_parse_float(const char *text, uint32 length, char separator, bool single,
				double *value)
{
#if defined(HAVE_INT128) && FLT_EVAL_METHOD == 0
	ParsedDecimal decimal;
	uint64 divisor;
	uint64 dividend;

	if (!try_parse_decimal(text, length, separator, &decimal) ||
		decimal.whole >= powers_of_ten[MAX_FAST_DIGITS - decimal.scale])
		return false;
	divisor = powers_of_ten[decimal.scale];
	dividend = decimal.whole * divisor + decimal.fraction;

	/* Dividing two exact numbers rounds once, and so correctly. */
	if (dividend == 0)
		*value = 0;
	else if (single && (dividend | divisor) >> FLT_MANT_DIG == 0)
		*value = (float) dividend / (float) divisor;
	else if (!single && (dividend | divisor) >> DBL_MANT_DIG == 0)
		*value = (double) dividend / (double) divisor;
	else
	{
		/*
		 * Compute 63 or 64 bits of the quotient.  A nonzero remainder sets the
		 * lowest bit, which is sufficient for correct rounding.
		 */
		int shift = 63 + pg_leftmost_one_pos64(divisor) -
					pg_leftmost_one_pos64(dividend);
		uint128 scaled = (uint128) dividend << shift;
		uint64 quotient = (uint64) (scaled / divisor);

		quotient |= (uint128) quotient * divisor != scaled;
		*value = ldexp(single ? (float) quotient : (double) quotient, -shift);
	}
	*value = decimal.negative ? -*value : *value;
	return true;
#else
	return false;
#endif
}

/*
 * This layout is private to numeric.c, but is an on-disk format and so cannot
 * change; sql/fdw_types.sql compares the bytes.  The short form is a 16-bit
 * header and base-10000 digits, without leading or trailing zeros.
 */
#define NUMERIC_BASE 10000
#define NUMERIC_BASE_DIGITS 4
#define NUMERIC_SHORT 0x8000
#define NUMERIC_SHORT_NEGATIVE 0x2000
#define NUMERIC_SHORT_SCALE_SHIFT 7
#define NUMERIC_SHORT_MAX_SCALE 63
#define NUMERIC_SHORT_WEIGHT_MASK 0x007F

/* The header, five digits before the point and four after */
#define FAST_NUMERIC_WORDS 10
#define FAST_NUMERIC_MAX_SCALE 16

/*
 * Builds a numeric without its varlena header inside "words", an array of
 * FAST_NUMERIC_WORDS, and sets *start and *size to its location.  Declines a
 * value that needs rounding.
 */
static pg_attribute_always_inline bool
try_parse_numeric(const char *text, uint32 length, char separator,
				  int32 typmod, uint16 *words, uint16 **start, uint32 *size)
{
	uint16 *end = words + FAST_NUMERIC_WORDS;
	uint16 *first = end;
	ParsedDecimal decimal;
	uint32 scale;
	uint32 groups;
	int weight = -1;

	if (!try_parse_decimal(text, length, separator, &decimal) ||
		decimal.scale > FAST_NUMERIC_MAX_SCALE)
		return false;

	scale = decimal.scale;
	if (typmod >= VARHDRSZ)
	{
		uint32 precision = (uint32) (typmod - VARHDRSZ) >> 16;

		/* A negative scale decodes as a large one, and is declined. */
		scale = (typmod - VARHDRSZ) & 0xFFFF;
		if (scale < decimal.scale ||
			scale > Min(precision, NUMERIC_SHORT_MAX_SCALE) ||
			decimal.whole >=
				powers_of_ten[Min(precision - scale, MAX_FAST_DIGITS)])
			return false;
	}

	groups = (decimal.scale + NUMERIC_BASE_DIGITS - 1) / NUMERIC_BASE_DIGITS;
	decimal.fraction *=
		powers_of_ten[groups * NUMERIC_BASE_DIGITS - decimal.scale];
	for (; groups > 0; groups--, decimal.fraction /= NUMERIC_BASE)
		*--first = decimal.fraction % NUMERIC_BASE;
	for (; decimal.whole > 0; weight++, decimal.whole /= NUMERIC_BASE)
		*--first = decimal.whole % NUMERIC_BASE;

	while (first < end && end[-1] == 0)
		end--;
	for (; first < end && *first == 0; first++)
		weight--;
	if (first == end)
	{
		weight = 0;
		decimal.negative = false;
	}

	*--first = NUMERIC_SHORT |
			   (decimal.negative ? NUMERIC_SHORT_NEGATIVE : 0) |
			   (scale << NUMERIC_SHORT_SCALE_SHIFT) |
			   (weight & NUMERIC_SHORT_WEIGHT_MASK);
	*start = first;
	*size = (end - first) * sizeof(uint16);
	return true;
}

#endif /* ROWNUM_CONVERT_FAST_NUMBERS_H */
