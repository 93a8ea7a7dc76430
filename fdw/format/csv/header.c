/*
 * header.c
 *	  Reads the start of a file to bind a table's columns to its fields.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "fdw/format/csv/backslashes.h"
#include "fdw/format/csv/header.h"
#include "fdw/format/csv/header_line.h"
#include "fdw/format/csv/header_position.h"
#include "fdw/format/csv/header_search.h"
#include "fdw/format/csv/preamble.h"
#include "fdw/format/csv/repeated_header.h"
#include "fdw/format/csv/skipped_lines.h"
#include "fdw/format/csv/trailing_delimiter.h"

/*
 * Adapts the layout to the lines around the accepted header.  input->index has
 * only that header, before and after.
 */
static void
inspect_adjacent_lines(FileLayout *layout, InputBuffer *input)
{
	uint32 field_count = get_alternative_field_count(layout, &input->index);
	bool is_adjusted;

	init_skipped_lines(layout, input);
	is_adjusted = detect_trailing_delimiter(layout, input, field_count);
	input_tokenize(input, &layout->dialect, layout->header_start,
				   layout->header_start + 1);
	if (layout->has_row_names || is_adjusted)
		realign_header_matcher(layout, &input->index);
}

void
read_file_header(FileLayout *layout, InputBuffer *input, const FileList *files,
				 int file)
{
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "rownum header", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	const TableOptions *options = layout->options;
	CsvFileStart start = find_file_start(input, options);
	const char *specified[] = {
		options->delimiter[0] != '\0' ? options->delimiter : start.delimiter,
		nullptr};

	init_column_fields(layout->table, options, files, file, layout->fields);
	resetStringInfo(&layout->header);
	MemoryContextReset(layout->file_context);
	layout->matcher =
		MemoryContextAllocZero(layout->file_context, sizeof(HeaderMatcher));
	layout->has_row_names = false;
	layout->rows_start = start.offset;
	layout->rows_line = start.line;

	/* An empty file would otherwise leave the previous file's index. */
	input->index.nrecords = 0;

	if (options->header == HEADER_MATCH)
		read_header_by_name(layout, input,
							specified[0][0] != '\0' ? specified
													: candidate_delimiters);
	else
		read_header_by_position(layout, input);
	layout->dialect = input->index.dialect;
	if (layout->header.len > 0)
		inspect_adjacent_lines(layout, input);
	else
		init_skipped_lines(layout, input);
	init_byte_order_mark_check(layout);
	init_backslash_checks(layout, &input->index);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}
