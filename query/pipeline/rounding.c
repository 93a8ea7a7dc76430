/*
 * rounding.c
 *	  Detects what an input function drops from a text without an error.
 */
#include "postgres.h"

#include <float.h>

#include "catalog/pg_type.h"
#include "common/shortest_dec.h"
#include "utils/builtins.h"
#include "utils/datetime.h"

#include "query/pipeline/rounding.h"

#define DIGITS "0123456789"

/* More digits than this make a fraction inexact in any unit of time. */
#define MAX_FRACTION_DIGITS 12

/*
 * Returns the digits of "text" without the exponent, and without leading and
 * trailing zeros.
 */
static char *
extract_significant_digits(const char *text)
{
	char *digits = palloc(strlen(text) + 1);
	size_t count = 0;

	for (const char *next = text; *next != '\0'; next++)
	{
		if (count > 0 && (*next == 'e' || *next == 'E'))
			break;
		if (isdigit((unsigned char) *next) && (count > 0 || *next != '0'))
			digits[count++] = *next;
	}
	while (count > 0 && digits[count - 1] == '0')
		count--;
	digits[count] = '\0';
	return digits;
}

static bool
has_same_digits(const char *left, const char *right)
{
	return strcmp(extract_significant_digits(left),
				  extract_significant_digits(right)) == 0;
}

/*
 * A text is exact if it is the decimal that PostgreSQL prints for the float,
 * as 0.1 is, or the float's binary value to "min_digits" or more digits, which
 * identify any float of its type: 0.10000000000000001, or 1073741824.
 */
static bool
is_exact_float(const char *text, const char *shortest, double value,
			   int min_digits)
{
	int digit_count;

	if (has_same_digits(text, shortest))
		return true;
	digit_count = (int) strlen(extract_significant_digits(text));
	return has_same_digits(
		text, psprintf("%.*e", Max(digit_count, min_digits) - 1, value));
}

static bool
is_exact_float4(const char *text, Datum value)
{
	return is_exact_float(text,
						  float_to_shortest_decimal(DatumGetFloat4(value)),
						  DatumGetFloat4(value), FLT_DECIMAL_DIG);
}

static bool
is_exact_float8(const char *text, Datum value)
{
	return is_exact_float(text,
						  double_to_shortest_decimal(DatumGetFloat8(value)),
						  DatumGetFloat8(value), DBL_DECIMAL_DIG);
}

static bool
is_exact_money(const char *text, Datum value)
{
	return has_same_digits(
		text, DatumGetCString(DirectFunctionCall1(cash_out, value)));
}

/* Returns true if the fraction in "digits" times "scale" is an integer. */
static bool
is_whole_multiple(const char *digits, int64 scale)
{
	size_t count = strspn(digits, DIGITS);
	int64 numerator = 0;
	int64 denominator = 1;

	while (count > 0 && digits[count - 1] == '0')
		count--;
	if (count > MAX_FRACTION_DIGITS)
		return false;
	for (size_t i = 0; i < count; i++)
	{
		numerator = numerator * 10 + (digits[i] - '0');
		denominator *= 10;
	}
	return numerator * (scale % denominator) % denominator == 0;
}

static bool
has_whole_microseconds(const char *text, Datum value)
{
	for (const char *point = strchr(text, '.'); point != NULL;
		 point = strchr(point + 1, '.'))
		if (!is_whole_multiple(point + 1, USECS_PER_SEC))
			return false;
	return true;
}

/*
 * Returns how many of an interval's stored units, months or microseconds, make
 * the unit that "text" starts with.  Other units count as seconds.
 */
static int64
get_interval_unit_scale(const char *text)
{
	char name[TOKMAXLEN + 1] = {};
	int unit = DTK_SECOND;

	text += strspn(text, " ");
	for (int i = 0; i < TOKMAXLEN && isalpha((unsigned char) text[i]); i++)
		name[i] = (char) pg_ascii_tolower((unsigned char) text[i]);
	if (DecodeUnits(0, name, &unit) != UNITS)
		return USECS_PER_SEC;
	switch (unit)
	{
		case DTK_MICROSEC:
			return 1;
		case DTK_MILLISEC:
			return 1000;
		case DTK_YEAR:
			return MONTHS_PER_YEAR;
		case DTK_DECADE:
			return INT64CONST(10) * MONTHS_PER_YEAR;
		case DTK_CENTURY:
			return INT64CONST(100) * MONTHS_PER_YEAR;
		case DTK_MILLENNIUM:
			return INT64CONST(1000) * MONTHS_PER_YEAR;
		default:
			return USECS_PER_SEC;
	}
}

static bool
is_exact_interval(const char *text, Datum value)
{
	for (const char *point = strchr(text, '.'); point != NULL;
		 point = strchr(point + 1, '.'))
		if (!is_whole_multiple(point + 1,
							   get_interval_unit_scale(
								   point + 1 + strspn(point + 1, DIGITS))))
			return false;
	return true;
}

/* The input functions of time and timetz accept a date, and ignore it. */
static bool
is_exact_time(const char *text, Datum value)
{
	char buffer[MAXDATELEN + MAXDATEFIELDS];
	char *fields[MAXDATEFIELDS];
	int kinds[MAXDATEFIELDS];
	int field_count;

	return has_whole_microseconds(text, value) &&
		   ParseDateTime(text, buffer, sizeof(buffer), fields, kinds,
						 MAXDATEFIELDS, &field_count) == 0 &&
		   (field_count < 2 || kinds[0] != DTK_DATE);
}

InputCheck
find_input_check(Oid type)
{
	switch (type)
	{
		case FLOAT4OID:
			return is_exact_float4;
		case FLOAT8OID:
			return is_exact_float8;
		case MONEYOID:
			return is_exact_money;
		case DATEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return has_whole_microseconds;
		case TIMEOID:
		case TIMETZOID:
			return is_exact_time;
		case INTERVALOID:
			return is_exact_interval;
		default:
			return NULL;
	}
}
