/*
 * numbers.c
 *	  Applies the options "decimal" and "thousands" before an input function.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "base/compat.h"
#include "fdw/convert/normalize.h"
#include "fdw/convert/numbers.h"

static bool
is_integer_type(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID;
}

/* Returns the length of "text" before a fraction of zeros, or "length". */
static uint32
find_zero_fraction(const char *text, uint32 length, char decimal)
{
	uint32 start = length > 0 && (text[0] == '-' || text[0] == '+');
	uint32 end = start + count_digits(text + start, text + length);

	if (end == start || end + 1 >= length || text[end] != decimal)
		return length;
	for (uint32 i = end + 1; i < length; i++)
		if (text[i] != '0')
			return length;
	return end;
}

/* Returns true if the separator at text[index] could separate thousands. */
static bool
is_ambiguous_separator(const char *text, uint32 length, uint32 index)
{
	uint32 start = !is_digit(text[0]);

	return length - index == strlen(".000") && index - start <= 3 &&
		   text[start] != '0';
}

uint32
trim_zero_fraction(const char *text, uint32 length, Oid type, char decimal,
				   const char *thousands)
{
	uint32 end;

	if (!is_integer_type(type))
		return length;
	end = find_zero_fraction(text, length, decimal);
	if (end < length && thousands[0] == '\0' &&
		is_ambiguous_separator(text, length, end))
		return length;
	return end;
}

/* Like normalize_number(), for an integer type and a text with "decimal". */
static char *
normalize_integer(char *text, const char *number, Oid type, char decimal,
				  const char *thousands, Node *escontext)
{
	uint32 length = strlen(number);
	uint32 integer_length;

	trim_blanks(&number, &length);
	integer_length =
		trim_zero_fraction(number, length, type, decimal, thousands);
	if (integer_length < length)
		return pnstrdup(number, integer_length);
	if (find_zero_fraction(number, length, decimal) < length)
		ereturn(
			escontext, nullptr, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
			errmsg("invalid input syntax for type %s: \"%s\"",
				   format_type_be(type), text),
			errhint(
				"The separator could mean decimals or thousands. Set both table options \"decimal\" and \"thousands\"."));

	/* The input function rejects it, and should quote the original text. */
	return text;
}

char *
normalize_number(char *text, Oid type, char decimal, const char *thousands,
				 Node *escontext)
{
	const char *trimmed = text;
	uint32 length = strlen(text);
	char *number = palloc0(length + 1);
	char *separator;

	trim_blanks(&trimmed, &length);
	if (remove_thousands_separators(trimmed, length, thousands, number) == 0)
		number = text;

	separator = strchr(number, decimal);
	if (strchr(number, decimal == '.' ? ',' : '.') != NULL ||
		(separator != NULL && strchr(separator + 1, decimal) != NULL))
		ereturn(escontext, nullptr,
				errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("invalid input syntax for type %s: \"%s\"",
					   format_type_be(type), text),
				errhint("The table options \"decimal\" and \"thousands\" set "
						"the separators in numbers."));

	if (separator != NULL && is_integer_type(type))
		return normalize_integer(text, number, type, decimal, thousands,
								 escontext);
	if (separator != NULL)
		*separator = '.';
	return number;
}
