/*
 * text_format.c
 *	  The escapes, newlines and end-of-data marker of COPY's text format.
 */
#include <string.h>

#include "fdw/format/csv/tokenizer/text_format.h"

#define END_MARKER "\\."
#define END_MARKER_LENGTH (sizeof(END_MARKER) - 1)

static bool
is_escape(const CsvIndex *index, uint32_t offset)
{
	return index->escapes[offset / 64] >> (offset % 64) & 1;
}

static bool
is_end_marker(const CsvIndex *index, uint32_t record)
{
	CsvSpan span;

	if (csv_get_field_count(index, record) != 1)
		return false;
	span =
		csv_get_field(index, index->records[record].first_field, true, true);
	return span.end - span.start == END_MARKER_LENGTH &&
		   memcmp(index->data + span.start, END_MARKER, END_MARKER_LENGTH) ==
			   0;
}

void
csv_stop_at_end_marker(CsvIndex *index, bool is_final)
{
	for (uint32_t record = 0; record < index->nrecords; record++)
	{
		if (!is_end_marker(index, record))
			continue;
		index->stop = is_final ? CSV_END_MARKER : CSV_NEEDS_MORE;
		for (uint32_t at = csv_get_record_start(index, record + 1);
			 at < index->length && index->stop != CSV_EARLY_END_MARKER; at++)
			if ((uint8_t) index->data[at] > ' ')
				index->stop = CSV_EARLY_END_MARKER;
		index->nrecords = record;
		index->nfields = index->records[record].first_field;
	}
}

CsvNewline
csv_get_newline(const CsvIndex *index, uint32_t record)
{
	uint32_t start = csv_get_record_start(index, record);
	uint32_t last = csv_get_record_start(index, record + 1) - 1;

	if (last == index->length)
		return CSV_NEWLINE_NONE;
	if (index->data[last] == '\r')
		return CSV_NEWLINE_CR;
	if (last == start || index->data[last - 1] != '\r' ||
		(last - start > 1 && is_escape(index, last - 2)))
		return CSV_NEWLINE_LF;
	return CSV_NEWLINE_CRLF;
}

CsvSpan
csv_include_escaped_byte(const CsvIndex *index, CsvSpan span)
{
	span.end += span.start < span.end && span.end < index->length &&
				is_escape(index, span.end - 1);
	return span;
}

/* Returns the value of a hexadecimal digit, or 16 for another byte. */
static int
get_digit_value(char byte)
{
	int letter = byte | ' ';

	if (byte >= '0' && byte <= '9')
		return byte - '0';
	return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : 16;
}

/* Consumes up to "max_digits" digits at *next, and returns their low byte. */
static char
parse_byte(const char **next, const char *end, int base, int max_digits)
{
	int value = 0;

	while (max_digits-- > 0 && *next < end && get_digit_value(**next) < base)
		value = value * base + get_digit_value(*(*next)++);
	return (char) value;
}

/* Consumes what follows a backslash at *next, and returns its byte. */
static char
decode_escape(const char **next, const char *end)
{
	static const char controls[UINT8_MAX + 1] = {['b'] = '\b', ['f'] = '\f',
												 ['n'] = '\n', ['r'] = '\r',
												 ['t'] = '\t', ['v'] = '\v'};
	char byte = **next;

	if (get_digit_value(byte) < 8)
		return parse_byte(next, end, 8, 3);
	++*next;
	if (byte == 'x' && *next < end && get_digit_value(**next) < 16)
		return parse_byte(next, end, 16, 2);
	if (controls[(uint8_t) byte] != '\0')
		return controls[(uint8_t) byte];
	return byte;
}

uint32_t
csv_decode_backslashes(const char *text, uint32_t length, char *out)
{
	const char *end = text + length;
	uint32_t out_length = 0;

	while (text < end)
	{
		char byte = *text++;

		if (byte != '\\')
			out[out_length++] = byte;
		else if (text < end)
			out[out_length++] = decode_escape(&text, end);
	}
	return out_length;
}
