/*
 * line_sample.c
 *	  Samples the first lines of a file, split at a candidate delimiter.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/batch.h"
#include "fdw/format/csv/line_sample.h"
#include "fdw/format/csv/record_errors.h"

#define MAX_EXCERPT_BYTES 200

static const CsvIndex *
tokenize_sample_line(const LineSample *sample, int line)
{
	CHECK_FOR_INTERRUPTS();
	tokenize_line(sample->input, sample->options, sample->delimiter,
				  sample->lines[line].start);
	return &sample->input->index;
}

LineSample *
sample_lines(InputBuffer *input, const TableOptions *options,
			 CsvFileStart start, const char *delimiter)
{
	const CsvIndex *index = &input->index;
	LineSample *sample = palloc(sizeof(LineSample));
	SampleLine line = {.start = start.offset, .number = start.line};

	sample->input = input;
	sample->options = options;
	sample->delimiter = pstrdup(delimiter);
	sample->count = 0;
	while (sample->count < MAX_SAMPLE_LINES &&
		   !input_at_end(input, line.start))
	{
		CHECK_FOR_INTERRUPTS();
		line.is_well_formed =
			tokenize_line(input, options, delimiter, line.start);
		line.spaced = index->dialect.spaced;

		/* An unfinished line is sampled only if it must be the header. */
		if (index->nrecords == 0)
		{
			line.field_count = 1;
			if (sample->count == 0 && !csv_has_end_marker(index))
				sample->lines[sample->count++] = line;
			break;
		}

		line.end = line.start + csv_get_record_start(index, 1);
		line.field_count = (int) index->nfields;
		line.first_byte = index->data[0];
		if (!csv_is_blank(index, 0))
			sample->lines[sample->count++] = line;
		if (!csv_is_comment(index, 0))
			line.follows_blank = csv_is_blank(index, 0);
		line.start = line.end;
		line.number += index->records[1].line;
	}
	return sample;
}

List *
get_sample_fields(LineSample *sample, int line)
{
	List **fields = &sample->lines[line].fields;
	const CsvIndex *index;

	if (*fields != NIL)
		return *fields;
	index = tokenize_sample_line(sample, line);
	for (uint32 i = 0; i < index->nfields; i++)
	{
		CsvSpan span = get_line_field_span(index, i);
		char *text = palloc0(span.end - span.start + BATCH_PADDING + 1);

		csv_unquote(index, &span);
		text[csv_unescape(index, span, text)] = '\0';
		*fields = lappend(*fields, text);
	}
	return *fields;
}

const char *
get_sample_text(const LineSample *sample, int line)
{
	const CsvIndex *index = tokenize_sample_line(sample, line);
	uint32 length = index->nrecords > 0 ? get_line_length(index) : 0;

	return memcpy(palloc0(length + BATCH_PADDING + 1), index->data, length);
}

bool
is_fully_quoted(const LineSample *sample, int line)
{
	const CsvIndex *index = tokenize_sample_line(sample, line);

	for (uint32 i = 0; i < index->nfields; i++)
	{
		CsvSpan span = get_line_field_span(index, i);

		if (!csv_unquote(index, &span))
			return false;
	}
	return sample->lines[line].is_well_formed;
}

void
check_sample_line(const LineSample *sample, int line, bool check_quotes)
{
	const CsvIndex *index;

	if (sample->lines[line].is_well_formed)
		return;
	index = tokenize_sample_line(sample, line);
	if (check_quotes || index->invalid_byte < csv_get_record_start(index, 1))
		report_record_error(sample->input, NULL, 0,
							sample->lines[line].number);
}

char *
get_sample_excerpt(const LineSample *sample, int line)
{
	return get_line_excerpt(tokenize_sample_line(sample, line),
							MAX_EXCERPT_BYTES);
}
