/*
 * normalize.c
 *	  Rewrites numbers and dates in the text formats that the fast paths
 *	  accept.
 *
 * A date is rewritten only if PostgreSQL parses both formats to the same
 * value.
 */
#include "postgres.h"

#include "datatype/timestamp.h"

#include "fdw/convert/normalize.h"

/* PostgreSQL reads a two-digit year from this one on as 19xx. */
#define CENTURY_PIVOT 70

typedef struct TextCursor
{
	const char *next;
	const char *end;
} TextCursor;

/* The year, month or day of a date */
typedef struct DateField
{
	int value;
	int digits; /* 0 for the name of a month */
} DateField;

static inline bool
consume_char(TextCursor *cursor, char expected)
{
	if (cursor->next == cursor->end || *cursor->next != expected)
		return false;
	cursor->next++;
	return true;
}

static inline bool
consume_string(TextCursor *cursor, const char *separator)
{
	TextCursor lookahead = *cursor;

	do
	{
		if (!consume_char(&lookahead, *separator))
			return false;
	} while (*++separator != '\0');
	*cursor = lookahead;
	return true;
}

/* Matches "word", which is in lower case, ignoring the case of the text. */
static inline bool
consume_word(TextCursor *cursor, const char *word, size_t length)
{
	if ((size_t) (cursor->end - cursor->next) < length)
		return false;
	for (size_t i = 0; i < length; i++)
		if ((cursor->next[i] | 0x20) != word[i])
			return false;
	cursor->next += length;
	return true;
}

/* Copies consecutive digits to *out, advances it, and returns their count. */
static inline int
copy_digits(TextCursor *cursor, char **out)
{
	const char *start = cursor->next;

	while (cursor->next < cursor->end && is_digit(*cursor->next))
		*(*out)++ = *cursor->next++;
	return (int) (cursor->next - start);
}

/* Accepts groups as in 1,234,567 or, in the Indian system, 12,34,567. */
uint32
remove_thousands_separators(const char *text, uint32 length,
							const char *thousands, char *out)
{
	TextCursor cursor = {text, text + length};
	char *next = out;
	int first;
	int middle = 0;
	int last = 0;

	if (consume_char(&cursor, '-') || consume_char(&cursor, '+'))
		*next++ = text[0];
	if (thousands[0] == '\0' || consume_char(&cursor, '0'))
		return 0;
	first = copy_digits(&cursor, &next);
	while (consume_string(&cursor, thousands))
	{
		if (middle != 0 && last != middle)
			return 0;
		middle = last;
		last = copy_digits(&cursor, &next);
		if (last != 2 && last != 3)
			return 0;
	}
	if (last != 3 || first == 0 || first > (middle == 2 ? 2 : 3))
		return 0;

	if (consume_char(&cursor, '.') || consume_char(&cursor, ','))
	{
		*next++ = cursor.next[-1];
		copy_digits(&cursor, &next);
	}
	return cursor.next == cursor.end ? next - out : 0;
}

static inline bool
consume_number(TextCursor *cursor, DateField *field)
{
	*field = (DateField){};
	for (; field->digits < 4 && cursor->next < cursor->end &&
		   is_digit(*cursor->next);
		 field->digits++)
		field->value = field->value * 10 + (*cursor->next++ - '0');
	return field->digits > 0;
}

static inline bool
consume_date_field(TextCursor *cursor, DateField *field)
{
	static const char *const names[MONTHS_PER_YEAR] = {
		"january", "february", "march",		"april",   "may",	   "june",
		"july",	   "august",   "september", "october", "november", "december"};

	if (consume_number(cursor, field))
		return true;
	for (int month = 0; month < MONTHS_PER_YEAR; month++)
	{
		const char *rest = names[month] + 3;

		if (!consume_word(cursor, names[month], 3))
			continue;
		if (!consume_word(cursor, rest, strlen(rest)) && rest[0] == 't')
			consume_char(cursor, 't'); /* Sept */
		field->value = month + 1;
		return true;
	}
	return false;
}

static inline bool
has_one_or_two_digits(DateField field)
{
	return field.digits == 1 || field.digits == 2;
}

static inline void
write_two_digits(char *out, int value)
{
	out[0] = (char) ('0' + value / 10);
	out[1] = (char) ('0' + value % 10);
}

static inline bool
write_iso_date(char *out, int year, DateField month, DateField day)
{
	write_two_digits(out, year / 100);
	write_two_digits(out + 2, year % 100);
	write_two_digits(out + 5, month.value);
	write_two_digits(out + 8, day.value);
	out[4] = out[7] = '-';
	return month.digits <= 2 && has_one_or_two_digits(day);
}

/*
 * Writes 2024-01-31 or, if the order of day and month is unknown, 31/01/2024.
 */
static inline bool
normalize_date_part(TextCursor *cursor, char *out, bool *has_short_year)
{
	DateField first;
	DateField second;
	DateField third;
	char separator;
	int year;

	if (!consume_date_field(cursor, &first) || cursor->next == cursor->end)
		return false;
	separator = *cursor->next++;
	if (!consume_date_field(cursor, &second))
		return false;
	if (separator == ' ')
		consume_char(cursor, ',');
	if (!consume_char(cursor, separator) || !consume_number(cursor, &third))
		return false;
	if (separator != '/' && separator != '-' &&
		separator != (first.digits > 0 && second.digits > 0 ? '.' : ' '))
		return false;

	*has_short_year = first.digits != 4 && third.digits == 2;
	if (first.digits == 4)
		return write_iso_date(out, first.value, second, third);
	year = third.value;
	if (*has_short_year)
		year += year < CENTURY_PIVOT ? 2000 : 1900;
	else if (third.digits != 4)
		return false;
	if (first.digits == 0)
		return write_iso_date(out, year, first, second);
	if (second.digits == 0)
		return write_iso_date(out, year, second, first);

	/* 1.2.10 is more likely a version number. */
	if (*has_short_year && separator == '.' &&
		first.digits + second.digits < 4)
		return false;
	write_two_digits(out, first.value);
	write_two_digits(out + 3, second.value);
	write_two_digits(out + 6, year / 100);
	write_two_digits(out + 8, year % 100);
	out[2] = out[5] = '/';
	return has_one_or_two_digits(first) && has_one_or_two_digits(second);
}

/* Writes " 21:05:00" and any fraction and offset.  Returns their end. */
static inline char *
normalize_time_part(TextCursor *cursor, char *out)
{
	char *start = out;
	DateField hour;
	bool is_am;

	if (!consume_number(cursor, &hour) || !has_one_or_two_digits(hour) ||
		!consume_char(cursor, ':'))
		return NULL;
	out += strlen(" 21:");
	if (copy_digits(cursor, &out) != 2)
		return NULL;
	*out++ = ':';
	if (!consume_char(cursor, ':'))
	{
		write_two_digits(out, 0);
		out += 2;
	}
	else if (copy_digits(cursor, &out) != 2)
		return NULL;
	else if (consume_char(cursor, '.'))
	{
		*out++ = '.';

		/* Some programs pad to seven or nine digits. */
		for (int digits = copy_digits(cursor, &out);
			 digits > 1 && out[-1] == '0'; digits--)
			out--;
	}

	consume_char(cursor, ' ');
	is_am = consume_word(cursor, "am", 2);
	if (is_am || consume_word(cursor, "pm", 2))
	{
		if (hour.value > 12)
			return NULL;
		hour.value = hour.value % 12 + (is_am ? 0 : 12);
		if (!consume_char(cursor, ' ') && cursor->next < cursor->end)
			return NULL;
	}
	start[0] = ' ';
	write_two_digits(start + 1, hour.value);
	start[3] = ':';

	if (consume_char(cursor, 'Z') || consume_word(cursor, "utc", 3) ||
		consume_word(cursor, "gmt", 3))
		*out++ = 'Z';
	else if (consume_char(cursor, '+') || consume_char(cursor, '-'))
		for (*out++ = cursor->next[-1]; cursor->next < cursor->end;)
			*out++ = *cursor->next++;
	return out;
}

uint32
normalize_date(const char *text, uint32 length, char *out,
			   bool *has_short_year)
{
	TextCursor cursor = {text, text + length};
	char *end = out + strlen("2024-01-31");

	if (length > MAX_NORMALIZABLE_LENGTH ||
		!normalize_date_part(&cursor, out, has_short_year))
		return 0;
	if (consume_char(&cursor, ' ') || consume_string(&cursor, ", ") ||
		(cursor.next - text == end - out && text[4] == '-' &&
		 is_digit(text[5]) && consume_char(&cursor, 'T')))
		end = normalize_time_part(&cursor, end);
	return end != NULL && cursor.next == cursor.end ? end - out : 0;
}
