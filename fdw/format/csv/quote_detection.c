/*
 * quote_detection.c
 *	  Detects tab-delimited files in which quotes are data.
 *
 * A damaged or truncated file with quoted fields may also be well-formed
 * without quoting, but its values would then keep their quotes.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "fdw/format/csv/line_classes.h"
#include "fdw/format/csv/line_groups.h"
#include "fdw/format/csv/quote_detection.h"

static bool
is_enclosed(const char *field)
{
	size_t length = strlen(field);

	return length > 1 && field[0] == '"' && field[length - 1] == '"';
}

static bool
has_escaped_quote(const char *field)
{
	return is_enclosed(field) && strlen(field) > 2 &&
		   (strstr(field, "\"\"") != nullptr ||
			strstr(field, "\\\"") != nullptr);
}

static bool
has_text_after_quotes(const char *field)
{
	return field[0] == '"' && strchr(field + 1, '"') != nullptr &&
		   !is_enclosed(field);
}

static int
count_sample_matches(LineSample *sample, bool (*predicate)(const char *))
{
	int count = 0;

	for (int i = 0; i < sample->count; i++)
		count += count_matching_fields(sample, i, predicate);
	return count;
}

/* Returns true if a column's first line, or most of its lines, are quoted. */
static bool
has_quoted_column(LineGroup group)
{
	int row_count = count_group_lines(group.sample, group.first) - 1;

	for (int i = 0; i < group.field_count; i++)
		if (2 * count_column_matches(group.sample, group.first, i,
									 is_enclosed) >
			row_count)
			return true;
	return count_matching_fields(group.sample, group.first, is_enclosed) > 0;
}

/* Tests the open file.  "options" has no quote character. */
static bool
is_unquoted_tsv(InputBuffer *input, const TableOptions *options)
{
	LineGroup group = detect_line_group(
		input, options,
		options->header == HEADER_MATCH ? options->delimiter : "");

	if (group.sample->count == 0)
		return true;
	if (group.score == 0 || strcmp(group.sample->delimiter, "\t") != 0 ||
		has_quoted_column(group) ||
		count_sample_matches(group.sample, has_escaped_quote) > 0)
		return false;

	/* Without a final newline, an unclosed quote may be a truncation. */
	return count_sample_matches(group.sample, has_text_after_quotes) > 0 ||
		   input_ends_with_newline(input);
}

bool
may_be_unquoted_tsv(const TableOptions *options, const FileList *files)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "rownum quote detection",
							  ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	TableOptions unquoted = *options;
	bool result = true;

	unquoted.quote = unquoted.escape = '\0';
	for (int file = 0; result && file < files->nfiles; file++)
	{
		InputBuffer *input = input_create(&unquoted);

		CHECK_FOR_INTERRUPTS();
		input_open(input, files, file);
		result = is_unquoted_tsv(input, &unquoted);
		MemoryContextReset(memory);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
	return result;
}
