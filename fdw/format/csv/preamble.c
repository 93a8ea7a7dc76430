/*
 * preamble.c
 *	  Skips the lines that precede the search for a header.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "fdw/format/csv/preamble.h"
#include "fdw/format/csv/record_checks.h"
#include "fdw/format/csv/record_errors.h"

/* A spreadsheet's first line may name the delimiter, as in "sep=;". */
#define DELIMITER_NOTE "sep="

/* How many bytes of skipped lines are tokenized at a time */
#define SKIP_STEP 4096

/* Makes each line a record of one field, whatever quotes it has. */
static const CsvDialect line_dialect = {.delimiter = "\n"};

static bool
has_prefix_at(InputBuffer *input, uint64 offset, const char *prefix)
{
	size_t length = strlen(prefix);

	return !input_at_end(input, offset + length - 1) &&
		   pg_strncasecmp(input_read(input, offset, offset + length), prefix,
						  length) == 0;
}

static void
advance_lines(CsvFileStart *start, const CsvIndex *index, uint32 line_count)
{
	start->offset += csv_get_record_start(index, line_count);
	start->line += line_count;
}

static void
skip_delimiter_note(InputBuffer *input, const TableOptions *options,
					CsvFileStart *start)
{
	const CsvIndex *index = &input->index;
	const uint32 length = strlen(DELIMITER_NOTE);

	if (options->format == FORMAT_TEXT ||
		!has_prefix_at(input, start->offset, DELIMITER_NOTE))
		return;
	input_tokenize(input, &line_dialect, start->offset, start->offset + 1);
	if (index->nrecords == 0 || !is_record_well_formed(input, 0) ||
		csv_get_field(index, 0, true, true).end != length + 1)
		return;
	if (index->data[length] != options->quote)
		start->delimiter[0] = index->data[length];
	advance_lines(start, index, 1);
}

/* Advances until "line_count" lines of the file precede "start". */
static void
skip_lines(InputBuffer *input, uint64 line_count, CsvFileStart *start)
{
	const CsvIndex *index = &input->index;

	while (start->line <= line_count && !input_at_end(input, start->offset))
	{
		CHECK_FOR_INTERRUPTS();
		input_tokenize(input, &line_dialect, start->offset,
					   start->offset + SKIP_STEP);
		if (index->nrecords == 0)
			report_record_error(input, nullptr, 0, start->line);
		advance_lines(start, index,
					  Min(index->nrecords, line_count - start->line + 1));
	}
}

CsvFileStart
find_file_start(InputBuffer *input, const TableOptions *options)
{
	CsvFileStart start = {.line = 1};

	if (!input_at_end(input, strlen(UTF8_BYTE_ORDER_MARK) - 1) &&
		has_utf8_bom(input_read(input, 0, strlen(UTF8_BYTE_ORDER_MARK)),
					 strlen(UTF8_BYTE_ORDER_MARK)))
		start.offset = strlen(UTF8_BYTE_ORDER_MARK);
	skip_delimiter_note(input, options, &start);
	if (start.line <= (uint64) options->skip_lines)
	{
		skip_lines(input, options->skip_lines, &start);
		skip_delimiter_note(input, options, &start);
	}
	return start;
}
