/*
 * line_classes.c
 *	  Classifies the fields and lines of a sample as names or values.
 */
#include "postgres.h"

#include "fdw/convert/value_class.h"
#include "fdw/format/csv/line_classes.h"

static ValueClass
classify_field(const char *field)
{
	uint32 traits = 0;

	return classify_value(field, strlen(field), &traits);
}

bool
is_value(const char *field)
{
	ValueClass value_class = classify_field(field);

	if (value_class == VALUE_LETTER_T || value_class == VALUE_LETTER_F ||
		value_class == VALUE_NOT_FINITE)
		return false;
	return value_class < VALUE_EMPTY || value_class == VALUE_CODE;
}

bool
is_word(const char *field)
{
	return classify_field(field) > VALUE_CODE;
}

static bool
is_missing(const char *field)
{
	ValueClass value_class = classify_field(field);

	return value_class == VALUE_EMPTY || value_class == VALUE_MARKER;
}

static bool
is_amount(const char *field)
{
	return classify_field(field) == VALUE_AMOUNT;
}

bool
is_nonblank(const char *field)
{
	return field[strspn(field, " \t")] != '\0';
}

static bool
is_year(const char *field)
{
	return strlen(field) == 4 && strspn(field, "0123456789") == 4 &&
		   strcmp(field, "1900") >= 0 && strcmp(field, "2100") <= 0;
}

int
count_matching_fields(LineSample *sample, int line,
					  bool (*predicate)(const char *))
{
	int count = 0;
	ListCell *cell;

	foreach(cell, get_sample_fields(sample, line))
		count += predicate(lfirst(cell));
	return count;
}

int
find_next_line(const LineSample *sample, int line)
{
	for (int i = line + 1; i < sample->count; i++)
		if (sample->lines[i].field_count == sample->lines[line].field_count)
			return i;
	return -1;
}

/* Counts the fields that satisfy "predicate" and are above a value. */
static int
count_above_values(LineSample *sample, int line,
				   bool (*predicate)(const char *))
{
	int next = find_next_line(sample, line);
	int count = 0;
	ListCell *above;
	ListCell *below;

	if (next < 0)
		return 0;
	forboth(above, get_sample_fields(sample, line), below,
			get_sample_fields(sample, next))
		count += predicate(lfirst(above)) && is_value(lfirst(below));
	return count;
}

bool
is_clear_header(LineSample *sample, int line)
{
	return count_matching_fields(sample, line, is_value) == 0 &&
		   count_above_values(sample, line, is_word) > 0;
}

/* Data frames leave the column of row labels without a name. */
static bool
has_missing_values(LineSample *sample, int line)
{
	int missing = count_above_values(sample, line, is_missing);

	return missing > !is_nonblank(linitial(get_sample_fields(sample, line)));
}

bool
looks_like_data(LineSample *sample, int line)
{
	int values = count_matching_fields(sample, line, is_value);
	int years = count_matching_fields(sample, line, is_year);
	int names = count_above_values(sample, line, is_word);
	int next = find_next_line(sample, line);

	/* Statistical tables often have one column per year. */
	if (years == values && years > 1 && next >= 0 &&
		count_matching_fields(sample, next, is_year) < years)
		return false;

	/* Columns named by numbers or dates come after one of labels. */
	if (names > 0)
		return values > names &&
			   is_value(linitial(get_sample_fields(sample, line)));
	return values > 0 || has_missing_values(sample, line) ||
		   (next >= 0 && count_matching_fields(sample, line, is_amount) > 0 &&
			count_matching_fields(sample, next, is_amount) > 0);
}

bool
is_digit_string(const char *field)
{
	return field[0] != '\0' && field[strspn(field, "0123456789")] == '\0';
}

int
count_column_matches(LineSample *sample, int line, int column,
					 bool (*predicate)(const char *))
{
	int count = 0;

	for (; line >= 0; line = find_next_line(sample, line))
		count += predicate(get_sample_field(sample, line, column));
	return count;
}

int
count_group_lines(const LineSample *sample, int line)
{
	int count = 0;

	for (; line >= 0; line = find_next_line(sample, line))
		count++;
	return count;
}

bool
is_typed_column(LineSample *sample, int line, int column)
{
	int value_count = count_column_matches(sample, line, column, is_value);

	return value_count > 0 &&
		   value_count +
				   count_column_matches(sample, line, column, is_missing) ==
			   count_group_lines(sample, line);
}

bool
recurs_in_column(LineSample *sample, int line, int column)
{
	const char *field = get_sample_field(sample, line, column);

	while ((line = find_next_line(sample, line)) >= 0)
		if (strcmp(field, get_sample_field(sample, line, column)) == 0)
			return true;
	return false;
}
