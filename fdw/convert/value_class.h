/*
 * value_class.h
 *	  Classifies a text by its syntax, independently of the table's options.
 */
#ifndef ROWNUM_CONVERT_VALUE_CLASS_H
#define ROWNUM_CONVERT_VALUE_CLASS_H

typedef enum DecimalSeparator
{
	DECIMAL_NONE,
	DECIMAL_POINT,
	DECIMAL_COMMA,
	NUM_DECIMAL_SEPARATORS
} DecimalSeparator;

typedef enum GroupSeparator
{
	GROUP_NONE,
	GROUP_POINT,
	GROUP_COMMA,
	GROUP_SPACE,
	GROUP_APOSTROPHE,
	GROUP_NO_BREAK_SPACE,
	GROUP_NARROW_SPACE,
	GROUP_CURLY_APOSTROPHE,
	NUM_GROUP_SEPARATORS
} GroupSeparator;

extern const char *const decimal_separators[NUM_DECIMAL_SEPARATORS];
extern const char *const group_separators[NUM_GROUP_SEPARATORS];

/* The class of a number whose separators are unambiguous */
#define NUMBER_VALUE_CLASS(decimal, group)                                    \
	((decimal) * NUM_GROUP_SEPARATORS + (group))

typedef enum ValueClass
{
	VALUE_INTEGER = NUMBER_VALUE_CLASS(DECIMAL_NONE, GROUP_NONE),
	VALUE_AMBIGUOUS_POINT =
		NUMBER_VALUE_CLASS(NUM_DECIMAL_SEPARATORS, 0), /* 1.234 */
	VALUE_AMBIGUOUS_COMMA,							   /* 1,234 */
	VALUE_DOTTED_QUAD, /* 192.168.100.200: a number only among numbers */
	VALUE_NOT_FINITE,  /* NaN: likewise */

	VALUE_DATE,			   /* 2024-01-31, 31 Jan 2024, 0000-00-00 */
	VALUE_DAY_FIRST,	   /* 31/01/2024 */
	VALUE_MONTH_FIRST,	   /* 01/31/2024 */
	VALUE_AMBIGUOUS_ORDER, /* 03/04/2024 */

	VALUE_BOOLEAN,
	VALUE_LETTER_T, /* a boolean only if F occurs too */
	VALUE_LETTER_F,
	VALUE_UUID,
	VALUE_LSN, /* 0/16B3748 */

	VALUE_EMPTY,
	VALUE_MARKER,		 /* NA */
	VALUE_CODE,			 /* 007, ="007" */
	VALUE_AMOUNT,		 /* $5, 12 kg */
	VALUE_AMBIGUOUS_LSN, /* 1/28: a pg_lsn only among others */
	VALUE_OTHER,
	NUM_VALUE_CLASSES
} ValueClass;

/* Other properties of a value that affect its column's type */
#define TRAIT_NOT_BIGINT 0x01 /* too long, or with a fraction or exponent */
#define TRAIT_TIME 0x02
#define TRAIT_ZONE 0x04
#define TRAIT_NO_ZONE 0x08
#define TRAIT_SHORT_YEAR 0x10
#define TRAIT_BACKSLASH 0x20 /* only set where "null" is \N */
#define TRAIT_ROUNDED 0x40	 /* a time with more than six fractional digits */
#define TRAIT_DOTTED_TIME 0x80

/* One flag for each NegativeFormat */
#define TRAIT_NEGATIVE(format) (0x100U << (format))
#define TRAIT_NEGATIVES 0xF00U

#define TRAIT_ZERO_DATE 0x1000
#define TRAIT_STRING_FORMULA 0x2000 /* ="007" */
#define TRAIT_OTHER_FORMULA 0x4000	/* any other text that starts with = */
#define TRAIT_DEFAULT_MARKER 0x8000

/* One flag for each count of thousands separators in a number */
#define TRAIT_SEPARATOR_COUNT(count) (0x10000U << Min(count, 15))
#define TRAIT_SEPARATOR_COUNTS 0xFFFF0000U

/*
 * Returns the class of "text", and adds its TRAIT_ flags to *traits.  The text
 * must be padded like those of a ColumnVector.
 */
extern ValueClass classify_value(const char *text, uint32 length,
								 uint32 *traits);

/*
 * Like classify_value(), but also recognizes the numbers and times that need a
 * column option, which their traits identify.
 */
extern ValueClass classify_column_value(const char *text, uint32 length,
										uint32 *traits);

#endif /* ROWNUM_CONVERT_VALUE_CLASS_H */
