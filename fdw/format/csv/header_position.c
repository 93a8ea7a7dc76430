/*
 * header_position.c
 *	  Binds a table's columns by position, and skips a header if there is one.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "fdw/format/csv/comments.h"
#include "fdw/format/csv/header_line.h"
#include "fdw/format/csv/header_position.h"
#include "fdw/format/csv/record_errors.h"
#include "fdw/format/csv/titles.h"

/* As in COPY, a stored generated column takes no field. */
static void
exclude_generated_columns(FileLayout *layout)
{
	layout->generated_count = 0;
	for (int i = 0; i < layout->table->natts; i++)
	{
		if (layout->fields[i] == FIELD_EXTERNAL ||
			!TupleDescAttr(layout->table, i)->attgenerated)
			continue;
		layout->fields[i] = FIELD_EXTERNAL;
		layout->generated_count++;
	}
}

static void
bind_by_position(FileLayout *layout, const CsvIndex *first_line)
{
	layout->nfields = 0;
	for (int i = 0; i < layout->table->natts; i++)
		if (layout->fields[i] != FIELD_EXTERNAL)
			layout->fields[i] = (int) layout->nfields++;

	/* With a generated column, an extra empty field could be a NULL. */
	layout->has_trailing_delimiter =
		layout->generated_count == 0 &&
		layout->options->format != FORMAT_TEXT && first_line->nrecords == 1 &&
		first_line->nfields == layout->nfields + 1 &&
		ends_with_empty_field(first_line);
	layout->nfields += layout->has_trailing_delimiter;
}

/* Tests the well-formed record of "index" against the bound positions. */
static bool
is_title_by_position(const FileLayout *layout, const CsvIndex *index)
{
	return layout->nfields - layout->has_trailing_delimiter > 1 &&
		   (index->nfields == 1 || is_probable_title(index));
}

/*
 * For header 'skip'.  Raises an error if the line at rows_start, which
 * input->index has, looks like a title: the next line could then be either the
 * header or a row.
 */
static void
reject_title_as_header(const FileLayout *layout, InputBuffer *input)
{
	const CsvIndex *index = &input->index;
	FileLayout next = *layout;

	if (layout->options->format == FORMAT_TEXT ||
		!is_title_by_position(layout, index))
		return;
	for (int i = 0; i < MAX_HEADER_LINES; i++)
	{
		advance_past_line(&next, index);
		if (input_at_end(input, next.rows_start) ||
			!tokenize_header(&next, input, layout->options->delimiter))
			break;
		if (!csv_is_blank(index, 0) && !is_title_by_position(layout, index))
			ereport(
				ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("line to skip as the header could be a title"),
				errhint(
					"If the header is on line %llu, set the option \"skip_lines\" to '%llu'. Otherwise set \"header\" to 'false', and \"skip_lines\" to '%llu'.",
					(unsigned long long) next.rows_line,
					(unsigned long long) next.rows_line - 1,
					(unsigned long long) layout->rows_line),
				errcontext_file(input->path, layout->rows_line, nullptr));
	}
	tokenize_header(layout, input, layout->options->delimiter);
}

/*
 * Advances past the comment at rows_start.  Returns false instead if it could
 * be a row, which the scan then rejects.
 */
static bool
skip_leading_comment(FileLayout *layout, const InputBuffer *input)
{
	if (!is_ambiguous_comment(layout, input, 0))
	{
		advance_past_line(layout, &input->index);
		return true;
	}

	/* If it is the header, "on_error" must not skip a row in its stead. */
	if (layout->options->header == HEADER_SKIP)
		report_record_error(input, layout, 0, layout->rows_line);
	return false;
}

/*
 * Binds the columns by position, and advances past the line at rows_start
 * unless it is a row.  Returns false if the line was blank.
 */
static bool
bind_line_by_position(FileLayout *layout, InputBuffer *input)
{
	const TableOptions *options = layout->options;
	const CsvIndex *index = &input->index;
	bool is_header = options->header == HEADER_SKIP;
	bool is_well_formed = tokenize_header(layout, input, options->delimiter);

	/* A line of bare delimiters counts as the header to skip. */
	bool blank = is_well_formed &&
				 (is_header ? options->format != FORMAT_TEXT &&
								  index->nfields == 1 && csv_is_blank(index, 0)
							: is_skipped_blank(options, index, 0));

	bind_by_position(layout, index);
	if (is_at_end_marker(index))
		return true;
	if (is_well_formed && csv_is_comment(index, 0))
		return !skip_leading_comment(layout, input);
	if (is_header && !is_well_formed)
		report_invalid_header(layout, input);
	if (is_header && !blank)
		reject_title_as_header(layout, input);
	if (blank ||
		(is_header && (index->nfields == 1 || csv_is_blank(index, 0))))
		advance_past_line(layout, index);
	else if (is_header)
		accept_header(layout, index);
	return !blank;
}

void
read_header_by_position(FileLayout *layout, InputBuffer *input)
{
	Assert(layout->options->header != HEADER_MATCH);
	exclude_generated_columns(layout);
	while (!input_at_end(input, layout->rows_start) &&
		   !bind_line_by_position(layout, input))
		CHECK_FOR_INTERRUPTS();
}
