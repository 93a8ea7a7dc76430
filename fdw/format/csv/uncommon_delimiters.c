/*
 * uncommon_delimiters.c
 *	  Detects the delimiters that a scan does not try.
 *
 * Spaces, colons and symbols also occur in the values of a single column.  So
 * one of them is the delimiter only if it gives all rows the same field count,
 * and the resulting fields look like a table.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "fdw/format/csv/line_classes.h"
#include "fdw/format/csv/row_names.h"
#include "fdw/format/csv/uncommon_delimiters.h"

constexpr int MAX_TITLE_LINES = 10;

/* Single bytes, and the ASCII characters of longer delimiters */
#define SYMBOL_DELIMITERS "\x01\x1f~^"
#define DELIMITER_SYMBOLS SYMBOL_DELIMITERS "|:;@#!$%*=+&\t"

/* Returns the length of the delimiter symbol at "text", or 0 if it is none. */
static int
get_symbol_length(const char *text)
{
	static const char *const symbols[] = {"\u00a6", "\u00a7", "\u00ac",
										  "\u2016", "\u2502", "\u241f"};

	for (size_t i = 0; i < lengthof(symbols); i++)
		if (strncmp(text, symbols[i], strlen(symbols[i])) == 0)
			return (int) strlen(symbols[i]);
	return text[0] != '\0' && strchr(DELIMITER_SYMBOLS, text[0]) != nullptr;
}

/*
 * Tests a run of symbols.  ";;" is an empty field, and "|$" is a delimiter and
 * the start of a value, so a run of ASCII must end as it starts.
 */
static bool
is_possible_delimiter(const char *run, int length)
{
	if (length == 1)
		return strchr(SYMBOL_DELIMITERS, run[0]) != nullptr;
	if (length == 0 || length > MAX_TOKEN_LENGTH ||
		(int) strspn(run, ";") == length || (int) strspn(run, "\t") == length)
		return false;
	return IS_HIGHBIT_SET(run[0]) ? length == get_symbol_length(run)
								  : run[0] == run[length - 1];
}

/* Returns the shortest possible delimiter in "text", or nullptr. */
static const char *
find_symbol_delimiter(const char *text)
{
	const char *shortest = nullptr;

	while (*text != '\0')
	{
		int length = 0;

		while (get_symbol_length(text + length) > 0)
			length += get_symbol_length(text + length);
		if (is_possible_delimiter(text, length) &&
			(shortest == nullptr || length < (int) strlen(shortest)))
			shortest = pnstrdup(text, length);
		text += Max(length, 1);
	}
	return shortest;
}

static bool
is_comment(const LineSample *sample, int line)
{
	return sample->lines[line].first_byte == COMMENT_PREFIX[0];
}

/*
 * Returns true if the lines from "first" on have its field count.  Comments,
 * and the notes after a blank line, are exempt.
 */
static bool
has_uniform_rows(const LineSample *sample, int first)
{
	const SampleLine *lines = sample->lines;

	for (int i = first; i < sample->count; i++)
		if (!is_comment(sample, i) &&
			(lines[i].field_count != lines[first].field_count ||
			 !lines[i].is_well_formed))
			return lines[i].follows_blank &&
				   count_group_lines(sample, first) > sample->count - i &&
				   find_next_line(sample, i - 1) < 0;
	return lines[first].field_count > 1;
}

static bool
is_plain_name(const char *field)
{
	return is_word(field) &&
		   (isalpha((unsigned char) field[0]) || field[0] == '_' ||
			IS_HIGHBIT_SET(field[0])) &&
		   strpbrk(field, "/\\@") == nullptr;
}

/* Returns true if the line has only names, which no row repeats. */
static bool
has_plain_names(LineSample *sample, int line)
{
	for (int i = 0; i < sample->lines[line].field_count; i++)
		if (!is_plain_name(get_sample_field(sample, line, i)) ||
			recurs_in_column(sample, line, i))
			return false;
	return true;
}

static int
count_typed_columns(LineSample *sample, int row)
{
	int count = 0;

	for (int i = 0; i < sample->lines[row].field_count; i++)
		count += is_typed_column(sample, row, i);
	return count;
}

/* Returns true if the first column counts several rows from 1. */
static bool
has_row_numbers(LineSample *sample, int row)
{
	int number = 0;

	for (; row >= 0; row = find_next_line(sample, row))
		if (strcmp(get_sample_field(sample, row, 0),
				   psprintf("%d", ++number)) != 0)
			return false;
	return number > 1;
}

/* Returns true if each row is one value, such as a timestamp, when unsplit. */
static bool
has_unsplit_values(LineSample *sample, int row)
{
	for (; row >= 0; row = find_next_line(sample, row))
		if (!is_value(get_sample_text(sample, row)))
			return false;
	return true;
}

/* Returns true if the rows are like phone numbers: digits in fixed groups. */
static bool
has_digit_groups(LineSample *sample, int first)
{
	size_t length = strlen(get_sample_text(sample, first));

	for (int row = first; row >= 0; row = find_next_line(sample, row))
	{
		const char *text = get_sample_text(sample, row);

		if (strlen(text) != length || strspn(text, "0123456789 +-") != length)
			return false;
	}
	return length >= 3 * (size_t) sample->lines[first].field_count;
}

/* "row" is the first row, and "header" is -1 if there is none. */
static bool
is_space_delimited(LineSample *sample, int header, int row)
{
	int field_count = sample->lines[row].field_count;
	int typed_count = count_typed_columns(sample, row);

	if (header >= 0 && is_fully_quoted(sample, header))
		return true;
	if (has_unsplit_values(sample, row))
		return false;
	if (has_row_numbers(sample, row))
		return header >= 0 || typed_count > 1;
	if (has_digit_groups(sample, row))
		return false;
	if (header < 0)
		return typed_count == field_count;

	/* A street address has one number, at its start. */
	return typed_count > 1 || (typed_count == 1 && field_count > 2 &&
							   !is_typed_column(sample, row, 0));
}

/* Matches the later fields of a time or a MAC address. */
static bool
is_digit_pair(const char *field)
{
	return strlen(field) == 2 && strspn(field, "0123456789abcdefABCDEF") == 2;
}

static bool
has_digit_pairs(LineSample *sample, int row)
{
	for (; row >= 0; row = find_next_line(sample, row))
		if (strlen(get_sample_field(sample, row, 0)) > 2 ||
			count_matching_fields(sample, row, is_digit_pair) -
					is_digit_pair(get_sample_field(sample, row, 0)) <
				sample->lines[row].field_count - 1)
			return false;
	return true;
}

static bool
is_colon_delimited(LineSample *sample, int header, int row)
{
	if (sample->lines[row].spaced || has_unsplit_values(sample, row) ||
		has_digit_pairs(sample, row))
		return false;
	if (header < 0)
		return sample->lines[row].field_count > 2 &&
			   has_row_numbers(sample, row);

	/* A label such as "Note: text" is no pair of names. */
	return !sample->lines[header].spaced;
}

/* Returns true if a table starts at line "first". */
static bool
is_table_start(LineSample *sample, int first)
{
	int next = find_next_line(sample, first);
	int header;
	int row;

	if (next < 0 || !has_uniform_rows(sample, first))
		return false;
	header = has_plain_names(sample, first) ? first : -1;
	row = header >= 0 ? next : first;
	if (strcmp(sample->delimiter, " ") == 0)
		return is_space_delimited(sample, header, row);
	if (strcmp(sample->delimiter, ":") == 0)
		return is_colon_delimited(sample, header, row);
	return header >= 0 || sample->lines[first].field_count > 2 ||
		   count_typed_columns(sample, next) > 0;
}

/* Returns true if a field of the line contains the delimiter of "common". */
static bool
contains_common_delimiter(LineSample *sample, int line, LineGroup common)
{
	for (int i = 0; common.score > 0 && i < sample->lines[line].field_count;
		 i++)
		if (strstr(get_sample_field(sample, line, i),
				   common.sample->delimiter) != nullptr)
			return true;
	return false;
}

/* Tries "delimiter" for a table that starts at "line" of common.sample. */
static LineGroup
try_delimiter(LineGroup common, CsvFileStart start, int line,
			  const char *delimiter)
{
	const TableOptions *options = common.sample->options;
	uint64 offset = common.sample->lines[line].start;
	LineSample *sample;

	if (delimiter == nullptr ||
		(options->quote != '\0' &&
		 strchr(delimiter, options->quote) != nullptr) ||
		strstr(get_sample_text(common.sample, line), delimiter) == nullptr)
		return common;
	sample = sample_lines(common.sample->input, options, start, delimiter);
	if (line + 1 >= sample->count || sample->lines[line].start != offset ||
		contains_common_delimiter(sample, line, common))
		return common;
	if (is_fully_quoted(sample, line) && has_row_names(sample, line) &&
		has_uniform_rows(sample, line + 1))
		line++;
	else if (!is_table_start(sample, line))
		return common;
	return (LineGroup){.sample = sample,
					   .first = line,
					   .field_count = sample->lines[line].field_count,
					   .score = count_group_lines(sample, line),
					   .is_uncommon = true};
}

/* Tries the delimiters that occur in "line" of common.sample. */
static LineGroup
try_line_delimiters(LineGroup common, CsvFileStart start, int line)
{
	const char *delimiters[] = {
		find_symbol_delimiter(get_sample_text(common.sample, line)), ":", " "};
	bool has_common_header =
		common.score > 0 && is_clear_header(common.sample, common.first);
	LineGroup group = common;

	/* "||" also splits at "|", so only a symbol can overrule a clear header.
	 */
	for (size_t i = 0; i < (has_common_header ? 1 : lengthof(delimiters)) &&
					   !group.is_uncommon;
		 i++)
		group = try_delimiter(common, start, line, delimiters[i]);
	return group;
}

LineGroup
try_uncommon_delimiters(LineGroup common, CsvFileStart start)
{
	const LineSample *sample = common.sample;
	LineGroup group;
	int line = 0;

	while (line < sample->count && is_comment(sample, line))
		line++;
	if (line + 1 >= sample->count)
		return common;
	group = try_line_delimiters(common, start, line);

	/* Titles are recognized only by the blank line after them. */
	while (!group.is_uncommon && ++line < Min(sample->count, MAX_TITLE_LINES))
		if (sample->lines[line].follows_blank)
			return try_line_delimiters(common, start, line);
	return group;
}
