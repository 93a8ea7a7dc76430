/*
 * csv_format.c
 *	  The FormatRoutine for CSV and for COPY's text format.
 *
 * This is the directory's only entry point.  In a scan, header.c binds the
 * columns of each file, chunks.c yields tokenized chunks, rows.c selects a
 * chunk's records for a batch, and fields.c extracts the text of a column.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/memutils.h"

#include "fdw/format/csv/csv_format.h"
#include "fdw/format/csv/fields.h"
#include "fdw/format/csv/file_ending.h"
#include "fdw/format/csv/header.h"
#include "fdw/format/csv/header_detection.h"
#include "fdw/format/csv/header_line.h"
#include "fdw/format/csv/quote_detection.h"
#include "fdw/format/csv/record_checks.h"
#include "fdw/format/csv/record_errors.h"
#include "fdw/format/csv/row_estimate.h"
#include "fdw/format/csv/rows.h"
#include "fdw/format/progress.h"

typedef struct CsvScan
{
	ChunkScan chunks; /* starts with the FormatScan */
	bool in_chunk;	  /* the current chunk may have more records */
	RecordSelection selection;
	CsvTextRules **text_rules; /* by attribute index; built on first use */
	MemoryContextCallback reset_callback;
} CsvScan;

static void
end_progress_on_reset(void *scan)
{
	end_scan_progress(scan);
}

static FormatScan *
csv_create_scan(TupleDesc table, const TableOptions *options, Oid relid)
{
	CsvScan *scan = palloc0(sizeof(CsvScan));
	FileLayout *layout = create_file_layout(table, options);

	scan->chunks = (ChunkScan){
		.base = {.table = table,
				 .options = options,
				 .column_fields = layout->fields},
		.input = input_create(options),
		.layout = layout,
		.relid = relid,
	};
	scan->text_rules = palloc0(table->natts * sizeof(CsvTextRules *));
	scan->reset_callback =
		(MemoryContextCallback){.func = end_progress_on_reset, .arg = scan};
	MemoryContextRegisterResetCallback(CurrentMemoryContext,
									   &scan->reset_callback);
	return &scan->chunks.base;
}

static void
csv_reset_scan(FormatScan *base)
{
	CsvScan *scan = (CsvScan *) base;

	scan->in_chunk = false;
	chunk_scan_reset(&scan->chunks);
}

static ReadRowsResult
csv_read_rows(FormatScan *base, Batch *batch)
{
	CsvScan *scan = (CsvScan *) base;

	for (;;)
	{
		if (scan->in_chunk)
		{
			if (!select_rows(&scan->chunks, &scan->selection, batch))
				return READ_ROWS_INVALID_RECORD;
			if (batch->nrows > 0)
				return READ_ROWS_OK;
		}
		scan->selection.next_record = 0;
		scan->in_chunk = chunk_scan_next(&scan->chunks);
		if (!scan->in_chunk)
			return READ_ROWS_END;
	}
}

static const CsvTextRules *
get_text_rules(CsvScan *scan, int attribute)
{
	if (unlikely(scan->text_rules[attribute] == nullptr))
	{
		MemoryContext caller =
			MemoryContextSwitchTo(GetMemoryChunkContext(scan));

		scan->text_rules[attribute] =
			create_text_rules(scan->chunks.base.options, attribute);
		MemoryContextSwitchTo(caller);
	}
	return scan->text_rules[attribute];
}

/* Moves element i of "vector" to index selected->rows[i]. */
static void
scatter_vector(ColumnVector vector, const SelectionVector *selected)
{
	for (int i = selected->count - 1; i >= 0 && selected->rows[i] > i; i--)
	{
		int row = selected->rows[i];

		vector.values[row] = vector.values[i];
		vector.lengths[row] = vector.lengths[i];
		vector.nulls[row] = vector.nulls[i];
	}
}

static uint32
get_row_field_count(const CsvScan *scan, int row)
{
	const RecordSelection *selection = &scan->selection;

	return scan->chunks.layout->nfields -
		   (selection->has_short_rows ? selection->missing_counts[row] : 0);
}

/*
 * Fills the "selected" rows of "vector".  The field must be the last of each
 * if "is_last", and otherwise precede the last.
 */
static void
fill_selected_rows(CsvScan *scan, int attribute, bool is_last,
				   const SelectionVector *selected, Batch *batch,
				   ColumnVector *vector)
{
	const FileLayout *layout = scan->chunks.layout;
	int field = layout->fields[attribute];
	uint32 first_fields[BATCH_MAX_ROWS];

	for (int i = 0; i < selected->count; i++)
		first_fields[i] = scan->selection.first_fields[selected->rows[i]];
	gather_texts(&scan->chunks.input->index, first_fields, selected->count,
				 field, is_last, get_text_rules(scan, attribute), batch,
				 vector);
	scatter_vector(*vector, selected);
}

static void
set_missing_field(const CsvIndex *index, ColumnVector *vector, int row)
{
	vector->values[row] = PointerGetDatum(index->data);
	vector->lengths[row] = 0;
	vector->nulls[row] = true;
}

/* Fills every row of "vector", with NULL in those that lack the field. */
static void
fill_short_rows(CsvScan *scan, int attribute, Batch *batch,
				ColumnVector *vector)
{
	uint32 field = scan->chunks.layout->fields[attribute];
	Datum values[BATCH_MAX_ROWS];
	uint32 lengths[BATCH_MAX_ROWS];
	bool nulls[BATCH_MAX_ROWS];
	ColumnVector last_fields = {
		.values = values, .lengths = lengths, .nulls = nulls};
	SelectionVector inner_rows;
	SelectionVector last_rows;

	inner_rows.count = last_rows.count = 0;
	for (int row = 0; row < batch->nrows; row++)
	{
		if (field + 1 < get_row_field_count(scan, row))
			inner_rows.rows[inner_rows.count++] = row;
		else if (field + 1 == get_row_field_count(scan, row))
			last_rows.rows[last_rows.count++] = row;
	}
	fill_selected_rows(scan, attribute, false, &inner_rows, batch, vector);
	fill_selected_rows(scan, attribute, true, &last_rows, batch, &last_fields);
	for (int row = 0; row < batch->nrows; row++)
	{
		if (field >= get_row_field_count(scan, row))
			set_missing_field(&scan->chunks.input->index, vector, row);
		else if (field + 1 == get_row_field_count(scan, row))
		{
			vector->values[row] = values[row];
			vector->lengths[row] = lengths[row];
			vector->nulls[row] = nulls[row];
		}
	}
}

static void
csv_fill_column(FormatScan *base, int attribute,
				const SelectionVector *selected, Batch *batch,
				ColumnVector *vector)
{
	CsvScan *scan = (CsvScan *) base;
	const CsvIndex *index = &scan->chunks.input->index;
	const FileLayout *layout = scan->chunks.layout;
	int field = layout->fields[attribute];
	bool is_last = (uint32) field == layout->nfields - 1;

	Assert(field >= 0);
	if (scan->selection.all_null)
	{
		Assert(batch->nrows == 1);
		set_missing_field(index, vector, 0);
	}
	else if (scan->selection.has_short_rows)
		fill_short_rows(scan, attribute, batch, vector);
	else if (selected == nullptr)
		gather_texts(index, scan->selection.first_fields, batch->nrows, field,
					 is_last, get_text_rules(scan, attribute), batch, vector);
	else
		fill_selected_rows(scan, attribute, is_last, selected, batch, vector);
}

static RawRecord
csv_get_raw_record(const FormatScan *base, int row)
{
	const CsvScan *scan = (const CsvScan *) base;
	const CsvIndex *index = &scan->chunks.input->index;
	uint32 first_field = scan->selection.first_fields[row];
	uint32 last_field = first_field + get_row_field_count(scan, row) - 1;
	uint32 start = index->edges[first_field] + 1;

	if (scan->selection.all_null)
		return (RawRecord){index->data, 0};
	return (RawRecord){index->data + start,
					   csv_get_field(index, last_field, true, true).end -
						   start};
}

/* An unfinished record extends over all later rows, so it is only listed. */
static RejectedRow
csv_skip_record(FormatScan *base, bool is_listing)
{
	CsvScan *scan = (CsvScan *) base;
	const ChunkScan *chunks = &scan->chunks;
	const CsvIndex *index = &chunks->input->index;
	uint32 record = scan->selection.next_record;
	bool is_finished = record < index->nrecords;
	uint32 start = csv_get_record_start(index, record);
	uint32 end = index->length;
	const char *text = index->data + start;
	uint32 length;
	RecordError error = {};

	if (!base->options->ignore_errors ||
		!is_record_within_limits(chunks->input, record) ||
		(!is_finished && !is_listing))
		report_record_error(chunks->input, chunks->layout, record,
							chunks->line);

	if (is_finished)
		end = csv_get_field(index, index->records[record + 1].first_field - 1,
							true, true)
				  .end;
	length = end - start;
	if (is_listing && chunks->input->encoding != PG_UTF8)
		text = text_stream_restore_bytes(text, &length);
	if (is_listing || base->options->log_verbosity == VERBOSITY_VERBOSE)
		error = describe_record_error(chunks->input, chunks->layout, record,
									  chunks->line);
	scan->selection.next_record++;
	scan->in_chunk = is_finished;
	return (RejectedRow){.line = chunks->line + index->records[record].line,
						 .column = error.column,
						 .message = error.message,
						 .record = text,
						 .length = length};
}

static void
csv_bind_columns(FormatScan *base, int file, List **field_names)
{
	InputBuffer *input = ((ChunkScan *) base)->input;
	FileLayout *layout = ((ChunkScan *) base)->layout;

	base->file = file;
	input_open(input, base->files, file);
	read_file_header(layout, input, base->files, file);
	if (field_names != nullptr && layout->has_row_names)
		*field_names = lappend(*field_names, pstrdup(""));
	if (field_names != nullptr && layout->header.len > 0)
		for (uint32 i = 0; i < input->index.nfields; i++)
			*field_names =
				lappend(*field_names, get_line_field_text(&input->index, i));
	input_close(input);
}

static bool
has_quote_character(const TableOptions *options, const FileList *files)
{
	return options->quote != '\0';
}

static const OptionFallback *
csv_get_option_fallbacks(const TableOptions *options)
{
	static const OptionFallback fallbacks[] = {
		/* Any other backslash may be an escape, so the user must choose. */
		{.sqlstate = ERRCODE_INVALID_ESCAPE_SEQUENCE,
		 .name = "null",
		 .value = TEXT_FORMAT_NULL,
		 .is_required = true,
		 .forbids_backslashes = true,
		 .notice = "reading unquoted \\N as NULL",
		 .hint = "If it is data, set the option \"format\" to 'csv'."},

		/* Spark escapes a quote with a backslash, possibly in a late row. */
		{.name = "escape", .value = "\\", .is_plausible = has_quote_character},

		{.name = "quote",
		 .value = "",
		 .conflicting_option = "escape",
		 .is_plausible = may_be_unquoted_tsv,
		 .notice = "reading quotes as data",
		 .hint =
			 "If the files have quoted fields, set the option \"quote\" to '\"' to find the malformed one."},

		/* A line that could be a row stays an error, also in later files. */
		{.name = "comment",
		 .value = COMMENT_PREFIX,
		 .enabled_option = "strict_comments",
		 .corrects_header = true,
		 .notice = "skipping the lines that start with \"" COMMENT_PREFIX "\"",
		 .hint = "Such a line is an error if it has as many fields as a row."},
		{}};

	return options->format == FORMAT_TEXT ? nullptr : fallbacks;
}

const FormatRoutine csv_format_routine = {
	.has_typed_vectors = false,
	.get_queue_size = csv_get_queue_size,
	.init_queue = csv_init_queue,
	.get_file_result = csv_get_file_result,
	.create_scan = csv_create_scan,
	.reset_scan = csv_reset_scan,
	.read_rows = csv_read_rows,
	.fill_column = csv_fill_column,
	.get_raw_record = csv_get_raw_record,
	.skip_record = csv_skip_record,
	.bind_columns = csv_bind_columns,
	.estimate_rows = csv_estimate_rows,
	.create_detector = csv_create_detector,
	.detect_schema = csv_detect_schema,
	.get_option_fallbacks = csv_get_option_fallbacks,
	.is_complete = csv_is_complete,
	.find_end_offset = csv_find_end_offset,
	.continues_record = csv_continues_record,
};
