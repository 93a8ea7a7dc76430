/*
 * row_names.c
 *	  Detects a header that has no field for the row names, as R writes it.
 *
 * A header is also one field short if each row ends in a delimiter or has one
 * in a value, or if it omits its last name.  Taking any of those for row names
 * would shift the columns, so a file that could be one of them is not
 * accepted.
 */
#include "postgres.h"

#include "fdw/format/csv/line_classes.h"
#include "fdw/format/csv/row_names.h"

static bool
starts_with_space(const char *field)
{
	return field[0] == ' ';
}

static bool
has_unique_labels(LineSample *sample, int row)
{
	for (; row >= 0; row = find_next_line(sample, row))
		if (!is_nonblank(get_sample_field(sample, row, 0)) ||
			recurs_in_column(sample, row, 0))
			return false;
	return true;
}

/* Returns true if a comma may be inside a value, as in 2,50 or "Eze, Efe". */
static bool
may_have_split_values(LineSample *sample, int row)
{
	int row_count = count_group_lines(sample, row);

	for (int i = 1; i < sample->lines[row].field_count; i++)
		if (count_column_matches(sample, row, i, starts_with_space) > 0 ||
			(count_column_matches(sample, row, i, is_digit_string) ==
				 row_count &&
			 count_column_matches(sample, row, i - 1, is_word) < row_count))
			return true;
	return false;
}

/* Returns true if the header's first name is probably that of the labels. */
static bool
starts_with_label_name(LineSample *sample, int header)
{
	static const char *const names[] = {"id", "key", "name", "no", "row"};

	for (size_t i = 0; i < lengthof(names); i++)
		if (pg_strcasecmp(get_sample_field(sample, header, 0), names[i]) == 0)
			return true;
	return false;
}

static bool
is_name_or_row_number(const char *field)
{
	return !is_value(field) || is_digit_string(field);
}

/* Tests a file without R's quotes, which must meet further conditions. */
static bool
has_unquoted_row_names(LineSample *sample, int header)
{
	int row = header + 1;

	return sample->lines[header].field_count > 1 &&
		   count_group_lines(sample, row) > 1 &&
		   count_matching_fields(sample, header, is_value) == 0 &&
		   count_matching_fields(sample, row, is_value) > 0 &&
		   is_name_or_row_number(get_sample_field(sample, row, 0)) &&
		   !is_clear_header(sample, row) &&
		   !starts_with_label_name(sample, header) &&
		   (strcmp(sample->delimiter, ",") != 0 ||
			!may_have_split_values(sample, row));
}

bool
has_row_names(LineSample *sample, int header)
{
	const SampleLine *lines = sample->lines;
	int field_count = lines[header].field_count;
	int row = header + 1;

	if (row == sample->count || lines[row].follows_blank ||
		lines[row].field_count != field_count + 1 ||
		lines[header].first_byte == COMMENT_PREFIX[0] ||
		count_matching_fields(sample, header, is_nonblank) < field_count ||
		count_column_matches(sample, row, field_count, is_nonblank) == 0 ||
		2 * count_group_lines(sample, row) <= sample->count - row ||
		!has_unique_labels(sample, row))
		return false;

	/* A quoted title above a quoted header has the same form. */
	if (is_fully_quoted(sample, header) &&
		lines[row].first_byte == sample->options->quote)
		return !is_fully_quoted(sample, row) ||
			   (field_count > 1 && !is_clear_header(sample, row)) ||
			   strcmp(get_sample_field(sample, row, 0), "1") == 0;
	return has_unquoted_row_names(sample, header);
}
