/*
 * header_line.c
 *	  Tokenizes single lines at the start of a file, as possible headers.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "fdw/format/csv/header_line.h"
#include "fdw/format/csv/record_checks.h"
#include "fdw/format/csv/record_errors.h"
#include "fdw/format/csv/repeated_header.h"

static_assert(MAX_TOKEN_LENGTH <= CSV_MAX_TOKEN_LENGTH);

const char *const candidate_delimiters[] = {",", ";", "\t", "|", nullptr};

CsvSpan
get_line_field_span(const CsvIndex *index, uint32 field)
{
	return csv_get_field(index, field, field == 0,
						 field == index->nfields - 1);
}

char *
get_line_field_text(const CsvIndex *index, uint32 field)
{
	CsvSpan span = get_line_field_span(index, field);
	char *text = palloc(span.end - span.start + CSV_UNESCAPE_SLACK);
	uint32 length;

	csv_unquote(index, &span);
	length = csv_unescape(index, span, text);
	text[length] = '\0';
	return pg_any_to_server(text, (int) length, PG_UTF8);
}

uint32
get_line_length(const CsvIndex *index)
{
	return get_line_field_span(index, index->nfields - 1).end;
}

bool
ends_with_empty_field(const CsvIndex *index)
{
	CsvSpan span = get_line_field_span(index, index->nfields - 1);

	return span.start == span.end;
}

static bool
has_space_after_delimiters(const CsvIndex *index)
{
	uint32 count = index->nfields - ends_with_empty_field(index);

	for (uint32 i = 1; i < count; i++)
		if (index->data[index->edges[i] + 1] != ' ')
			return false;
	return count > 1;
}

bool
tokenize_line(InputBuffer *input, const TableOptions *options,
			  const char *delimiter, uint64 start)
{
	CsvDialect dialect = csv_make_dialect(delimiter, options->quote,
										  options->escape, options->comment);

	if (options->header != HEADER_NONE && options->format != FORMAT_TEXT &&
		strchr(delimiter, ' ') == nullptr)
	{
		dialect.spaced = true;
		input_tokenize(input, &dialect, start, start + 1);
		dialect.spaced = input->index.nrecords == 1 &&
						 has_space_after_delimiters(&input->index);
	}
	if (!dialect.spaced)
		input_tokenize(input, &dialect, start, start + 1);
	return input->index.nrecords == 1 && is_record_well_formed(input, 0);
}

bool
tokenize_header(const FileLayout *layout, InputBuffer *input,
				const char *delimiter)
{
	return tokenize_line(input, layout->options, delimiter,
						 layout->rows_start) &&
		   get_line_length(&input->index) <= MAX_HEADER_BYTES;
}

void
report_invalid_header(const FileLayout *layout, const InputBuffer *input)
{
	if (input->index.nrecords == 1 && is_record_well_formed(input, 0))
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("header is longer than %d kB", MAX_HEADER_BYTES / 1024),
			errhint(
				"If the file has no header, set the option \"header\" to 'false'."),
			errcontext_file(input->path, layout->rows_line, NULL));
	report_record_error(input, NULL, 0, layout->rows_line);
}

void
reject_wide_line(InputBuffer *input, const TableOptions *options,
				 const char *const *delimiters, uint64 start, uint64 line)
{
	for (const char *const *at = delimiters; *at != nullptr; at++)
		if (**at != options->quote &&
			!tokenize_line(input, options, *at, start) &&
			has_too_many_fields(&input->index, 0))
			report_record_error(input, nullptr, 0, line);
}

void
advance_past_line(FileLayout *layout, const CsvIndex *index)
{
	layout->rows_start += csv_get_record_start(index, 1);
	layout->rows_line += index->records[1].line;
}

void
accept_header(FileLayout *layout, const CsvIndex *index)
{
	appendBinaryStringInfo(&layout->header, index->data,
						   (int) get_line_length(index));
	layout->header_start = layout->rows_start;
	init_header_matcher(layout, index);
	advance_past_line(layout, index);
}

char *
get_record_excerpt(const CsvIndex *index, uint32 record, int max_bytes)
{
	CsvSpan span = get_record_span(index, record);
	const char *text = index->data + span.start;
	int record_length = (int) (span.end - span.start);
	int length =
		pg_encoding_mbcliplen(PG_UTF8, text, record_length, max_bytes);

	return psprintf("%s%s",
					pg_any_to_server(pnstrdup(text, length), length, PG_UTF8),
					length < record_length ? "..." : "");
}

char *
get_line_excerpt(const CsvIndex *index, int max_bytes)
{
	return get_record_excerpt(index, 0, max_bytes);
}
