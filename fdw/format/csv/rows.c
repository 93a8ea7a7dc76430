/*
 * rows.c
 *	  Selects the records of a tokenized chunk that form the next batch.
 *
 * append_plain_rows() runs for every row, so it only detects that a record is
 * unusual and leaves it to classify_record().  It works on local copies, which
 * its stores cannot alias.
 */
#include "postgres.h"

#include "base/position.h"
#include "fdw/format/csv/comments.h"
#include "fdw/format/csv/record_checks.h"
#include "fdw/format/csv/record_errors.h"
#include "fdw/format/csv/repeated_header.h"
#include "fdw/format/csv/rows.h"
#include "fdw/format/csv/skipped_lines.h"

typedef enum RecordKind
{
	RECORD_ROW,
	RECORD_SHORT, /* a row whose missing fields are NULL */
	RECORD_NULLS, /* a blank line that is kept as a row of NULLs */
	RECORD_SKIPPED,
	RECORD_INVALID,
	RECORD_FATAL /* an error regardless of "on_error" */
} RecordKind;

/* Classifies a record whose field count differs from the layout's. */
static RecordKind
classify_field_count(const FileLayout *layout, const CsvIndex *index,
					 uint32 record)
{
	uint32 field_count = csv_get_field_count(index, record);

	if (layout->options->format != FORMAT_TEXT && csv_is_blank(index, record))
		return RECORD_NULLS;
	if (has_generated_fields(layout, field_count))
		return RECORD_FATAL;

	/* A short row with no newline may be truncated. */
	if (layout->options->fill_missing_fields &&
		field_count < layout->nfields &&
		csv_get_newline(index, record) != CSV_NEWLINE_NONE)
		return RECORD_SHORT;
	return RECORD_INVALID;
}

static pg_noinline RecordKind
classify_record(const ChunkScan *scan, uint32 record)
{
	const CsvIndex *index = &scan->input->index;
	const FileLayout *layout = scan->layout;

	if (!is_record_well_formed(scan->input, record) ||
		has_misplaced_byte_order_mark(layout, index, record))
		return RECORD_INVALID;

	if (csv_is_comment(index, record))
		return is_ambiguous_comment(layout, scan->input, record)
				   ? RECORD_INVALID
				   : RECORD_SKIPPED;

	switch (match_repeated_header(layout, index, record))
	{
		case HEADER_REPEAT_NONE:
			break;
		case HEADER_REPEAT_SAME:
			return RECORD_SKIPPED;
		case HEADER_REPEAT_AMBIGUOUS:
			return RECORD_INVALID;
		case HEADER_REPEAT_DIFFERENT:
			return RECORD_FATAL;
	}
	if (is_skipped_blank(layout->options, index, record) ||
		is_skipped_line(layout, index, record))
		return RECORD_SKIPPED;
	if (csv_get_field_count(index, record) != layout->nfields)
		return classify_field_count(layout, index, record);
	if (layout->has_trailing_delimiter)
	{
		CsvSpan last = csv_get_field(
			index, index->records[record + 1].first_field - 1, false, true);

		if (last.start < last.end)
			return RECORD_INVALID;
	}
	return RECORD_ROW;
}

/* Returns the kind of the record that a BackslashCheck points at. */
static RecordKind
classify_backslash_error(BackslashError error)
{
	return error == BACKSLASH_NULL_IN_CSV || error == BACKSLASH_MIXED_NEWLINE
			   ? RECORD_FATAL
			   : RECORD_INVALID;
}

/* Returns how many of the chunk's records precede the next backslash error. */
static uint32
check_backslashes(const ChunkScan *scan, RecordSelection *selection)
{
	if (selection->next_record == 0 ||
		selection->next_record > selection->backslash_check.record)
		selection->backslash_check = find_backslash_error(
			scan->layout, &scan->input->index, selection->next_record);
	return selection->backslash_check.record;
}

/* Returns false if the chunk ends in an unfinished record. */
static bool
finish_chunk(const ChunkScan *scan)
{
	const CsvIndex *index = &scan->input->index;

	if (index->stop == CSV_EARLY_END_MARKER)
		ereport(
			WARNING,
			errmsg(
				"skipping data after the end-of-data marker in file \"%s\", line %llu",
				scan->input->path,
				(unsigned long long) scan->line +
					index->records[index->nrecords].line),
			errhint("If rows follow the line \\., remove that line."));
	return index->stop == CSV_DONE || csv_has_end_marker(index);
}

/*
 * Appends records from "record" on to the batch while they need no further
 * checks, and returns the first that it did not append.  The entries of that
 * record are filled too, if it precedes "end_record".
 */
static pg_attribute_always_inline uint32
append_plain_rows(const ChunkScan *scan, uint32 record, uint32 end_record,
				  bool has_quotes, uint32 *first_fields, uint64 *positions)
{
	const CsvIndex index = scan->input->index;
	const uint32 nfields = scan->layout->nfields;
	const uint64 first_position = POSITION_MAKE(scan->base.file, scan->line);

	/* A record within these bounds is neither blank nor too long. */
	const uint32 shortest = (nfields - 1) * (1 + index.dialect.extra_length +
											 index.dialect.spaced) +
							strlen("\r\n") + 1;
	const uint32 longest = scan->layout->has_trailing_delimiter
							   ? 0
							   : scan->input->max_record_size;
	const uint32 length_range = longest > shortest ? longest - shortest : 0;
	const uint32 error_offset = csv_get_first_error(&index);

	/* The probe field rules out a repeated header. */
	const HeaderMatcher *matcher = scan->layout->matcher;
	const uint32 *probe_edges = index.edges + matcher->probe_field;

	uint32 field = index.records[record].first_field;
	uint32 start = csv_get_record_start(&index, record);

	for (; record < end_record; record++)
	{
		uint32 next_field = index.records[record + 1].first_field;
		uint32 end = index.edges[next_field] + 1;
		const char *probe;

		*first_fields++ = field;
		*positions++ = first_position + index.records[record].line;
		if (unlikely(next_field - field != nfields ||
					 end - start - shortest >= length_range ||
					 end > error_offset ||
					 (nfields == 1 &&
					  ((uint8) index.data[start] <= ' ' ||
					   index.data[start] == index.dialect.comment[0]))))
			break;
		probe = index.data + (probe_edges[field] + 1);
		probe += has_quotes && *probe == index.dialect.quote;
		if (unlikely(has_header_prefix(matcher, probe)))
			break;
		field = next_field;
		start = end;
	}
	return record;
}

static void
mark_short_row(RecordSelection *selection, int row, uint32 missing_count)
{
	if (!selection->has_short_rows)
		memset(selection->missing_counts, 0,
			   sizeof(selection->missing_counts));
	selection->has_short_rows = true;
	selection->missing_counts[row] = missing_count;
}

bool
select_rows(const ChunkScan *scan, RecordSelection *selection, Batch *batch)
{
	const CsvIndex *index = &scan->input->index;
	const uint32 end_record = check_backslashes(scan, selection);
	uint32 record = selection->next_record;
	RecordKind kind = RECORD_ROW;
	int nrows = 0;

	selection->has_short_rows = false;
	while (record < end_record && nrows < batch->capacity)
	{
		uint32 limit = Min(end_record, record + (batch->capacity - nrows));
		uint32 *first_fields = selection->first_fields + nrows;
		uint64 *positions = batch->positions + nrows;
		uint32 next = index->has_quotes
						  ? append_plain_rows(scan, record, limit, true,
											  first_fields, positions)
						  : append_plain_rows(scan, record, limit, false,
											  first_fields, positions);

		nrows += (int) (next - record);
		record = next;
		if (record == limit)
			break;
		kind = classify_record(scan, record);
		if (kind == RECORD_SHORT)
			mark_short_row(selection, nrows,
						   scan->layout->nfields -
							   csv_get_field_count(index, record));
		else if (kind != RECORD_ROW && kind != RECORD_SKIPPED)
			break;
		nrows += kind != RECORD_SKIPPED;
		record++;
	}

	if (record == end_record && record < index->nrecords)
		kind = classify_backslash_error(selection->backslash_check.error);
	if (nrows == 0 && kind == RECORD_FATAL)
		report_record_error(scan->input, scan->layout, record, scan->line);

	selection->all_null = nrows == 0 && kind == RECORD_NULLS;
	selection->next_record = record + selection->all_null;
	batch->nrows = nrows + selection->all_null;
	return batch->nrows > 0 || (kind != RECORD_INVALID && finish_chunk(scan));
}
