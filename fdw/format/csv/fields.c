/*
 * fields.c
 *	  Extracts the text of one column from a chunk's records.
 *
 * These loops run for every value, so rare cases have a separate pass.  They
 * work on local copies, which their stores cannot alias.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "fdw/format/csv/backslashes.h"
#include "fdw/format/csv/fields.h"

static_assert(BATCH_PADDING >= CSV_UNESCAPE_SLACK,
			  "fields are unescaped into a batch's memory");

/*
 * Points the vector at the fields, and sets nulls[] for the unquoted ones that
 * have the length of the NULL marker.  Stores the rows whose field is quoted
 * in "quoted_rows", and returns their count.  Unless "is_general" is set,
 * exactly one byte must separate the fields.
 */
static pg_attribute_always_inline int
locate_fields(const CsvIndex *chunk, const uint32 *first_fields, int nrows,
			  int field, bool is_last, bool is_general, bool has_quotes,
			  uint32 null_length, ColumnVector *vector, uint16 *quoted_rows)
{
	CsvIndex index = *chunk;
	Datum *values = vector->values;
	uint32 *lengths = vector->lengths;
	bool *nulls = vector->nulls;
	int nquoted = 0;

	index.dialect.spaced &= is_general && field > 0;
	if (!is_general)
	{
		index.dialect.extra_length = 0;
		index.has_spaces_after_quotes = false;
	}
	for (int i = 0; i < nrows; i++)
	{
		CsvSpan span =
			csv_get_field(&index, first_fields[i] + field, false, is_last);
		bool quoted = has_quotes && csv_unquote(&index, &span);

		values[i] = PointerGetDatum(index.data + span.start);
		lengths[i] = span.end - span.start;
		nulls[i] = (span.end - span.start == null_length) & !quoted;
		if (has_quotes)
			quoted_rows[nquoted] = i;
		nquoted += quoted;
	}
	return nquoted;
}

/* Even in a file with quotes, most columns have no quoted field. */
static bool
has_quoted_field(const CsvIndex *index, const uint32 *first_fields, int nrows,
				 int field)
{
	for (int i = 0; i < nrows; i++)
		if (index->data[index->edges[first_fields[i] + field] + 1] ==
			index->dialect.quote)
			return true;
	return false;
}

static inline CsvSpan
get_text_span(const CsvIndex *index, const ColumnVector *vector, int row)
{
	uint32 start = DatumGetPointer(vector->values[row]) - index->data;

	return (CsvSpan){start, start + vector->lengths[row]};
}

/* Filters "rows" without branches first, to avoid mispredictions. */
static void
unescape_texts(const CsvIndex *index, uint16 *rows, int nrows, Batch *batch,
			   ColumnVector *vector)
{
	int escaped_count = 0;
	Size size = 0;
	char *out;

	for (int i = 0; i < nrows; i++)
	{
		int row = rows[i];

		rows[escaped_count] = row;
		escaped_count +=
			csv_may_have_escapes(index, get_text_span(index, vector, row)) ? 1
																		   : 0;
	}
	if (escaped_count == 0)
		return;

	for (int i = 0; i < escaped_count; i++)
		size += vector->lengths[rows[i]];
	out = batch_alloc(batch, size);
	for (int i = 0; i < escaped_count; i++)
	{
		int row = rows[i];
		CsvSpan span = get_text_span(index, vector, row);

		vector->values[row] = PointerGetDatum(out);
		vector->lengths[row] = csv_is_text_format(&index->dialect)
								   ? decode_text_field(index, span, out)
								   : csv_unescape(index, span, out);
		out += vector->lengths[row];
	}
}

static bool
has_text(const ColumnVector *vector, int row, const char *text, uint32 length)
{
	return vector->lengths[row] == length &&
		   memcmp(DatumGetPointer(vector->values[row]), text, length) == 0;
}

static void
trim_text(ColumnVector *vector, int row)
{
	const char *start = DatumGetPointer(vector->values[row]);
	const char *end = start + vector->lengths[row];

	while (start < end && (*start == ' ' || *start == '\t'))
		start++;
	while (start < end && (end[-1] == ' ' || end[-1] == '\t'))
		end--;
	vector->values[row] = PointerGetDatum(start);
	vector->lengths[row] = end - start;
}

/* Trims the texts and recomputes nulls[], for non-default rules. */
static void
apply_rules(const CsvTextRules *rules, const uint16 *quoted_rows, int nquoted,
			ColumnVector *vector, int nrows)
{
	const uint32 null_length = strlen(rules->null);
	const uint32 column_null_length =
		rules->column_null ? strlen(rules->column_null) : 0;
	const uint32 default_length =
		rules->default_marker ? strlen(rules->default_marker) : 0;
	int next_quoted = 0;

	for (int i = 0; i < nrows; i++)
	{
		bool quoted = next_quoted < nquoted && quoted_rows[next_quoted] == i;

		next_quoted += quoted;
		if (rules->trim && !quoted)
			trim_text(vector, i);
		vector->nulls[i] =
			(quoted ? rules->force_null : !rules->force_not_null) &&
			(has_text(vector, i, rules->null, null_length) ||
			 (rules->column_null != NULL &&
			  (vector->lengths[i] == 0 ||
			   has_text(vector, i, rules->column_null, column_null_length))));
		if (rules->default_marker != nullptr && !quoted &&
			has_text(vector, i, rules->default_marker, default_length))
		{
			vector->nulls[i] = true;
			vector->lengths[i] = DEFAULT_MARKER_LENGTH;
		}
	}
}

static const char *
convert_to_utf8(const char *text)
{
	return text == nullptr
			   ? nullptr
			   : pg_server_to_any(text, (int) strlen(text), PG_UTF8);
}

CsvTextRules *
create_text_rules(const TableOptions *options, int attribute)
{
	const ColumnOptions *column = &options->columns[attribute];
	CsvTextRules *rules = palloc(sizeof(CsvTextRules));

	*rules = (CsvTextRules){convert_to_utf8(options->null),
							convert_to_utf8(column->null),
							convert_to_utf8(options->default_marker),
							column->force_null,
							column->force_not_null,
							options->trim};
	return rules;
}

void
gather_texts(const CsvIndex *index, const uint32 *first_fields, int nrows,
			 int field, bool is_last, const CsvTextRules *rules, Batch *batch,
			 ColumnVector *vector)
{
	const uint32 null_length = strlen(rules->null);
	bool is_general = (index->dialect.spaced && field > 0) ||
					  index->dialect.extra_length > 0 ||
					  index->has_spaces_after_quotes;
	uint16 quoted_rows[BATCH_MAX_ROWS];
	int nquoted = 0;

	Assert(field >= 0);

	/* Constant arguments specialize the loop for the common cases. */
	if (is_general)
		nquoted =
			locate_fields(index, first_fields, nrows, field, is_last, true,
						  index->has_quotes, null_length, vector, quoted_rows);
	else if (index->has_quotes &&
			 has_quoted_field(index, first_fields, nrows, field))
		nquoted = locate_fields(index, first_fields, nrows, field, is_last,
								false, true, null_length, vector, quoted_rows);
	else if (is_last)
		locate_fields(index, first_fields, nrows, field, true, false, false,
					  null_length, vector, NULL);
	else
		locate_fields(index, first_fields, nrows, field, false, false, false,
					  null_length, vector, NULL);

	if (rules->trim || rules->column_null != NULL || rules->force_null ||
		rules->force_not_null || rules->default_marker != nullptr)
		apply_rules(rules, quoted_rows, nquoted, vector, nrows);
	else
		for (int i = 0; null_length > 0 && i < nrows; i++)
			if (vector->nulls[i])
				vector->nulls[i] =
					has_text(vector, i, rules->null, null_length);
	if (!index->has_escapes)
		return;

	/* In text format, any field but a NULL marker can have escapes. */
	if (csv_is_text_format(&index->dialect))
		for (int i = 0; i < nrows; i++)
		{
			quoted_rows[nquoted] = i;
			nquoted += !vector->nulls[i];
		}
	unescape_texts(index, quoted_rows, nquoted, batch, vector);
}
