/*
 * comments.c
 *	  Recognizes comment lines that could be rows.
 *
 * A comment prefix that was inferred from one file may start a value in the
 * next, as in "#ff0000,red".  Skipping that line would lose a row.
 */
#include "postgres.h"

#include "fdw/format/csv/comments.h"

/* "line" is the index of one line, tokenized without comments. */
static bool
has_row_field_count(const FileLayout *layout, const CsvIndex *line)
{
	CsvSpan last;

	if (line->stop == CSV_UNCLOSED_QUOTE)
		return line->nfields < layout->nfields;
	if (line->nrecords == 0)
		return false;
	if (line->nfields < layout->nfields)
		return layout->options->fill_missing_fields;

	/* The row may have a trailing delimiter. */
	last = csv_get_field(line, line->nfields - 1, false, true);
	return line->nfields == layout->nfields ||
		   (line->nfields == layout->nfields + 1 && last.start == last.end);
}

bool
is_ambiguous_comment(const FileLayout *layout, const InputBuffer *input,
					 uint32 record)
{
	const CsvIndex *index = &input->index;
	CsvDialect dialect = index->dialect;
	CsvSpan span;
	CsvText text;
	CsvIndex line;
	void *memory;
	bool is_ambiguous;

	if (!layout->options->strict_comments || !csv_is_comment(index, record))
		return false;
	span =
		csv_get_field(index, index->records[record].first_field, true, true);
	text = (CsvText){index->data + span.start, span.end - span.start, 1, true};
	memory = palloc(csv_get_index_size(&text));
	dialect.comment_length = 0;
	csv_tokenize(input->kernel, &dialect, &text, memory, &line);
	is_ambiguous = has_row_field_count(layout, &line);
	pfree(memory);
	return is_ambiguous;
}
