/*
 * column_formats.c
 *	  Applies the column options "negative_format" and "time_separator".
 */
#include "postgres.h"

#include "fdw/convert/column_formats.h"
#include "fdw/convert/normalize.h"

bool
rewrite_negative_number(char *text, uint32 *length, NegativeFormat format)
{
	static const struct
	{
		const char *prefix;
		const char *suffix;
	} signs[] = {
		[NEGATIVE_UNSET] = {"-", ""},
		[NEGATIVE_UNICODE_MINUS] = {"\xE2\x88\x92", ""},
		[NEGATIVE_TRAILING_MINUS] = {"", "-"},
		[NEGATIVE_PARENTHESES] = {"(", ")"},
	};
	uint32 prefix_length;
	uint32 suffix_length;
	uint32 number_length;

	prefix_length = strlen(signs[format].prefix);
	suffix_length = strlen(signs[format].suffix);
	if (*length <= prefix_length + suffix_length ||
		memcmp(text, signs[format].prefix, prefix_length) != 0 ||
		memcmp(text + *length - suffix_length, signs[format].suffix,
			   suffix_length) != 0)
		return false;

	/* A second sign or a word is left for the input function to reject. */
	if (!is_digit(text[prefix_length]) && text[prefix_length] != '.' &&
		text[prefix_length] != ',')
		return false;
	number_length = *length - prefix_length - suffix_length;
	memmove(text + 1, text + prefix_length, number_length);
	text[0] = '-';
	*length = 1 + number_length;
	return true;
}

/* Returns true if "text" starts with a dot and exactly two digits. */
static bool
is_dotted_field(const char *text, const char *end)
{
	return text < end && *text == '.' && count_digits(text + 1, end) == 2;
}

bool
rewrite_dotted_time(char *text, uint32 length)
{
	const uint32 date_length = strlen("2024-01-31");
	const char *end = text + length;

	/* The search is backward because the date may have dots too. */
	for (uint32 i = length; i-- > strlen("1/1/24");)
	{
		/* Db2 writes 2024-01-31-17.05.44. */
		bool is_hyphen = text[i] == '-' && i == date_length;
		uint32 hour_length;
		char *minutes;

		if (text[i] != ' ' && text[i] != 'T' && !is_hyphen)
			continue;
		hour_length = count_digits(text + i + 1, end);
		minutes = text + i + 1 + hour_length;
		if (hour_length == 0 || hour_length > 2 ||
			!is_dotted_field(minutes, end) ||
			!is_dotted_field(minutes + 3, end))
			continue;
		minutes[0] = minutes[3] = ':';
		if (is_hyphen)
			text[i] = ' ';
		return true;
	}
	return false;
}
