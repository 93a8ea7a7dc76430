/*
 * row_summary.c
 *	  Collects, during the profile scan, a summary of the rows that may not
 *	  be data: each file's first and last row, and notes.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "base/position.h"
#include "fdw/infer/row_summary.h"
#include "fdw/infer/value_kinds.h"

Size
row_summary_get_size(int file_count)
{
	return MAXALIGN(offsetof(RowSummary, last_rows) +
					file_count * sizeof(LastRow));
}

void
row_summary_init(RowSummary *summary, int file_count)
{
	memset(summary, 0, row_summary_get_size(file_count));
	summary->first_position = NO_POSITION;
	summary->totals_position = NO_POSITION;
	summary->recurrence_position = NO_POSITION;
	summary->notes_file = PG_INT32_MAX;
	summary->file_count = file_count;
}

int
find_label_column(const Batch *batch, int row)
{
	int column = 0;

	while (column < batch->ncolumns - 1 &&
		   (batch->columns[column].nulls[row] ||
			batch->columns[column].lengths[row] == 0))
		column++;
	return column;
}

static bool
is_totals_label(const char *text, uint32 length)
{
	static const char *const labels[] = {
		"total",  "totals", "grand total", "sum",		  "summe",
		"gesamt", "totale", "totaal",	   "gesamtsumme", "total general"};

	return matches_any_word(text,
							length - (length > 0 && text[length - 1] == ':'),
							labels, lengthof(labels));
}

RowLabel
get_row_label(const Batch *batch, int row)
{
	int column = find_label_column(batch, row);
	const ColumnVector *vector = &batch->columns[column];
	const char *text;
	uint32 traits = 0;

	if (vector->nulls[row])
		return LABEL_OTHER;
	text = DatumGetPointer(vector->values[row]);
	if (is_totals_label(text, vector->lengths[row]))
		return LABEL_TOTAL;
	if (column > 0)
		return LABEL_MISSING;
	return get_class_kind(classify_column_value(text, vector->lengths[row],
												&traits)) == KIND_NUMBER
			   ? LABEL_NUMBER
			   : LABEL_OTHER;
}

/*
 * Returns the position of the first row whose first column has a label such as
 * "Total", or NO_POSITION.  This runs on every row, so it has fewer labels.
 */
static uint64
find_totals_row(const Batch *batch)
{
	static const char *const labels[] = {"total", "totals",
										 "total:", "subtotal", "grand total"};
	const ColumnVector *first = &batch->columns[0];

	for (int row = 0; row < batch->nrows; row++)
		for (size_t i = 0; i < lengthof(labels); i++)
			if (first->lengths[row] == strlen(labels[i]) &&
				!first->nulls[row] &&
				(DatumGetPointer(first->values[row])[0] | ' ') ==
					labels[i][0] &&
				pg_strncasecmp(DatumGetPointer(first->values[row]), labels[i],
							   first->lengths[row]) == 0)
				return batch->positions[row];
	return NO_POSITION;
}

void
row_summary_add(RowSummary *summary, const Batch *batch)
{
	int row = batch->nrows - 1;
	uint64 position = batch->positions[row];
	LastRow *last_row = &summary->last_rows[POSITION_FILE(position)];

	Assert(POSITION_FILE(position) < summary->file_count);
	summary->first_position =
		Min(summary->first_position, batch->positions[0]);
	if (batch->positions[0] < summary->totals_position)
	{
		uint64 totals_position = find_totals_row(batch);

		summary->totals_position =
			Min(summary->totals_position, totals_position);
	}
	if (POSITION_LINE(position) > last_row->line)
		*last_row =
			(LastRow){POSITION_LINE(position), get_row_label(batch, row)};
}

void
row_summary_find_recurrence(RowSummary *summary, const Batch *batch,
							int column, const char *header_name)
{
	const ColumnVector *vector = &batch->columns[column];
	uint32 length = strlen(header_name);

	Assert(length > 0);
	if (batch->positions[0] > summary->recurrence_position)
		return;
	for (int row = 0; row < batch->nrows; row++)
	{
		const char *text = DatumGetPointer(vector->values[row]);

		/* Equal lengths alone are common, and their branch unpredictable. */
		if (!vector->nulls[row] &&
			((vector->lengths[row] ^ length) | (text[0] ^ header_name[0])) ==
				0 &&
			memcmp(text, header_name, length) == 0)
			summary->recurrence_position =
				Min(summary->recurrence_position, batch->positions[row]);
	}
}

void
row_summary_add_notes(RowSummary *summary, int file, const char *notes)
{
	if (file >= summary->notes_file)
		return;
	summary->notes_file = file;
	strlcpy(
		summary->notes, notes,
		pg_mbcliplen(notes, (int) strlen(notes), sizeof(summary->notes) - 1) +
			1);
}

void
row_summary_merge(RowSummary *into, const RowSummary *from)
{
	Assert(into->file_count == from->file_count);
	into->first_position = Min(into->first_position, from->first_position);
	into->totals_position = Min(into->totals_position, from->totals_position);
	into->recurrence_position =
		Min(into->recurrence_position, from->recurrence_position);
	row_summary_add_notes(into, from->notes_file, from->notes);
	for (int file = 0; file < into->file_count; file++)
		if (from->last_rows[file].line > into->last_rows[file].line)
			into->last_rows[file] = from->last_rows[file];
}
