/*
 * reader.c
 *	  Reads a rownum foreign table's files into batches, in any format.
 *
 * The table's FormatRoutine selects the rows of each batch, and
 * column_conversion.c fills its columns.  This file drives both, handles
 * rejected rows, and owns the scan area: the RejectCounter followed by the
 * format's queue, in private memory or, in a parallel scan, in shared memory.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "fdw/reader/column_conversion.h"
#include "fdw/reader/estimate.h"
#include "fdw/reader/format_registry.h"
#include "fdw/reader/reader.h"
#include "fdw/reader/reject_counter.h"

struct Reader
{
	MemoryContext memory;
	const TableOptions *options;
	const FormatRoutine *format;
	FormatScan *scan; /* its files and queue are nullptr until needed */
	ColumnSet *columns;
	Batch *batch;
	void *private_area; /* the scan area, unless that is shared */

	RejectCounter *counter;
	bool is_attached; /* to the counter */
	bool has_ended;	  /* a pass has ended, and reported its rejected rows */
	uint64 rejected_count; /* by this process */
	RejectSink sink;
	void *sink_argument;

	/* For reader_is_column_missing() */
	FormatScan *header_scan;
	Bitmapset **missing_attnums; /* by file; nullptr until known */
};

static Reader *
create_reader(Oid relid, TupleDesc table, const TableOptions *options,
			  const ReaderColumn *columns, int ncolumns)
{
	MemoryContext memory = AllocSetContextCreate(
		CurrentMemoryContext, "rownum reader", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	Reader *reader = palloc0(sizeof(Reader));

	reader->memory = memory;
	reader->options = options;
	reader->format = get_format_routine(options);
	reader->scan = reader->format->create_scan(
		CreateTupleDescCopyConstr(table), options, relid);
	reader->columns =
		columns_create(reader->format, reader->scan, relid, columns, ncolumns);
	reader->batch = columns_get_batch(reader->columns);

	MemoryContextSwitchTo(caller);
	return reader;
}

Reader *
reader_create(Relation table, const ReaderColumn *columns, int ncolumns)
{
	Oid relid = RelationGetRelid(table);

	return create_reader(relid, RelationGetDescr(table),
						 get_table_options(relid), columns, ncolumns);
}

Reader *
reader_create_from_options(TupleDesc table, const TableOptions *options,
						   const ReaderColumn *columns, int ncolumns)
{
	return create_reader(InvalidOid, table, options, columns, ncolumns);
}

TupleDesc
reader_get_columns(const Reader *reader)
{
	return columns_get_descriptor(reader->columns);
}

bool
reader_is_deferred(const Reader *reader, int column)
{
	return columns_is_deferred(reader->columns, column);
}

static const FileList *
get_files(Reader *reader)
{
	if (reader->scan->files == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(reader->memory);

		reader->scan->files = list_files(reader->options, false);
		MemoryContextSwitchTo(caller);
	}
	return reader->scan->files;
}

const char *
reader_get_path(Reader *reader, uint64 position)
{
	return get_file_path(get_files(reader), POSITION_FILE(position));
}

uint64
reader_estimate_bytes(Reader *reader)
{
	return (uint64) estimate_contents(get_files(reader), NULL).bytes;
}

Datum
reader_convert_deferred(Reader *reader, int column, Datum text, bool isnull,
						uint64 position)
{
	return columns_convert_deferred(reader->columns, get_files(reader), column,
									text, isnull, position);
}

bool
reader_is_parallel_safe(const Reader *reader)
{
	return columns_are_parallel_safe(reader->columns);
}

static Size
get_counter_size(const FileList *files)
{
	return MAXALIGN(reject_counter_get_size(files->nfiles));
}

static Size
get_scan_area_size(const Reader *reader, const FileList *files)
{
	return add_size(get_counter_size(files),
					reader->format->get_queue_size(files));
}

static void
set_scan_area(Reader *reader, char *area)
{
	reader->counter = (RejectCounter *) area;
	reader->scan->queue = area + get_counter_size(reader->scan->files);
}

static bool
should_report_total(const Reader *reader)
{
	return !reader->has_ended &&
		   reader->options->log_verbosity != VERBOSITY_SILENT;
}

static void
init_scan_area(Reader *reader)
{
	const FileList *files = reader->scan->files;

	reject_counter_init(reader->counter, files->nfiles,
						!should_report_total(reader));
	reader->format->init_queue(reader->scan->queue, files);
}

static void
create_private_area(Reader *reader)
{
	reader->private_area = MemoryContextAlloc(
		reader->memory, get_scan_area_size(reader, get_files(reader)));
	set_scan_area(reader, reader->private_area);
	init_scan_area(reader);
}

static void
release_scan_area(Reader *reader)
{
	if (reader->private_area != nullptr)
		pfree(reader->private_area);
	reader->private_area = nullptr;
	reader->counter = nullptr;
	reader->scan->queue = nullptr;
}

void
reader_set_files(Reader *reader, const FileList *files)
{
	release_scan_area(reader);
	reader->scan->files = files;
	reader_rescan(reader);
}

void
reader_get_file_results(Reader *reader, FileReadResult *results)
{
	Assert(reader->scan->queue != nullptr);
	for (int i = 0; i < reader->scan->files->nfiles; i++)
	{
		results[i] = reader->format->get_file_result(reader->scan->queue, i);
		results[i].rejected_count =
			reject_counter_get_file_count(reader->counter, i);
	}
}

/*
 * Returns the columns that take no field of a file, and also
 * InvalidAttrNumber.  Reads its header if columns bind by name.
 */
static Bitmapset *
find_missing_attnums(Reader *reader, int file)
{
	FormatScan *scan = reader->header_scan;
	Bitmapset *attnums = bms_make_singleton(InvalidAttrNumber);
	bool binds_by_name = reader->options->header == HEADER_MATCH;

	scan->files = get_files(reader);
	if (binds_by_name)
		reader->format->bind_columns(scan, file, nullptr);
	else
		init_column_fields(scan->table, scan->options, scan->files, file,
						   scan->column_fields);
	for (int i = 0; i < scan->table->natts; i++)
		if (scan->column_fields[i] == FIELD_MISSING &&
			(binds_by_name || TupleDescAttr(scan->table, i)->attgenerated))
			attnums = bms_add_member(attnums, i + 1);
	return attnums;
}

/* Another process may have read the file, so this reads its header again. */
bool
reader_is_column_missing(Reader *reader, uint64 position, AttrNumber attnum)
{
	const FileList *files = get_files(reader);
	int file = POSITION_FILE(position);
	MemoryContext caller;

	if (!reader->options->columns[attnum - 1].optional)
		return false;

	caller = MemoryContextSwitchTo(reader->memory);
	if (reader->header_scan == nullptr)
	{
		reader->missing_attnums = palloc0(files->nfiles * sizeof(Bitmapset *));
		reader->header_scan = reader->format->create_scan(
			reader->scan->table, reader->options, InvalidOid);
	}
	if (reader->missing_attnums[file] == nullptr)
		reader->missing_attnums[file] = find_missing_attnums(reader, file);
	MemoryContextSwitchTo(caller);
	return bms_is_member(attnum, reader->missing_attnums[file]);
}

/* Returns true if columns bind by name, and the file has no header or row. */
static bool
is_file_blank(Reader *reader, int file)
{
	MemoryContext caller;
	List *names = NIL;
	bool is_blank;

	if (reader->options->header != HEADER_MATCH)
		return false;
	caller = MemoryContextSwitchTo(reader->memory);
	reader->format->bind_columns(reader->header_scan, file, &names);
	is_blank = names == NIL;
	MemoryContextSwitchTo(caller);
	return is_blank;
}

const char *
reader_find_file_without_column(Reader *reader, AttrNumber attnum)
{
	const FileList *files = get_files(reader);

	for (int file = 0; file < files->nfiles; file++)
	{
		CHECK_FOR_INTERRUPTS();
		if (reader_is_column_missing(reader, POSITION_MAKE(file, 0), attnum) &&
			!is_file_blank(reader, file))
			return get_file_path(files, file);
	}
	return nullptr;
}

/* Passes a row of the current file to the sink, or else counts it. */
static void
reject_row(Reader *reader, RejectedRow *reject)
{
	const FormatScan *scan = reader->scan;

	reject->path = get_file_path(scan->files, scan->file);
	if (reader->sink != nullptr)
	{
		MemoryContext caller = MemoryContextSwitchTo(reader->batch->memory);

		reader->sink(reject, reader->sink_argument);
		MemoryContextSwitchTo(caller);
		return;
	}
	if (reader->options->log_verbosity == VERBOSITY_VERBOSE)
		report_rejected_row(reject);
	reader->rejected_count++;
	reject_counter_add(reader->counter, scan->file, reject,
					   reader->options->reject_limit);
}

/* Handles READ_ROWS_INVALID_RECORD. */
static void
reject_record(Reader *reader)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->batch->memory);
	RejectedRow reject =
		reader->format->skip_record(reader->scan, reader->sink != nullptr);

	MemoryContextSwitchTo(caller);
	reject_row(reader, &reject);
}

/* Fills the batch's columns, and removes the rows with an invalid value. */
static void
fill_valid_rows(Reader *reader)
{
	const Batch *batch = reader->batch;
	RowErrors errors;

	columns_fill_soft(reader->columns, &errors);
	for (int row = 0; row < batch->nrows; row++)
	{
		RawRecord record;

		if (errors.messages[row] == nullptr)
			continue;
		record = reader->format->get_raw_record(reader->scan, row);
		reject_row(reader,
				   &(RejectedRow){.line = POSITION_LINE(batch->positions[row]),
								  .column = errors.columns[row],
								  .message = errors.messages[row],
								  .is_hidden = errors.is_hidden[row],
								  .record = record.data,
								  .length = record.length});
	}
	columns_remove_invalid_rows(reader->columns, &errors);
}

Batch *
reader_next_batch(Reader *reader)
{
	if (reader->scan->queue == nullptr)
		create_private_area(reader);
	if (!reader->is_attached)
		reject_counter_attach(reader->counter);
	reader->is_attached = true;

	do
	{
		CHECK_FOR_INTERRUPTS();
		batch_reset(reader->batch);
		switch (reader->format->read_rows(reader->scan, reader->batch))
		{
			case READ_ROWS_OK:
				if (reader->options->ignore_errors)
					fill_valid_rows(reader);
				else
					columns_fill(reader->columns);
				break;
			case READ_ROWS_INVALID_RECORD:
				Assert(reader->batch->nrows == 0);
				reject_record(reader);
				break;
			case READ_ROWS_END:
				reader->is_attached = false;
				reader->has_ended = true;
				reject_counter_detach(reader->counter);
				return nullptr;
		}
	} while (reader->batch->nrows == 0);
	return reader->batch;
}

RawRecord
reader_get_raw_record(const Reader *reader, int row)
{
	Assert(row >= 0 && row < reader->batch->nrows);
	return reader->format->get_raw_record(reader->scan, row);
}

void
reader_list_rejects(Reader *reader, RejectSink sink, void *argument)
{
	Assert(reader->options->ignore_errors);
	reader->sink = sink;
	reader->sink_argument = argument;
	while (reader_next_batch(reader) != nullptr)
		continue;
}

void
reader_collect_notes(Reader *reader)
{
	reader->scan->collects_notes = true;
}

const char *
reader_get_notes(const Reader *reader, int *file)
{
	*file = reader->scan->notes_file;
	return reader->scan->notes;
}

void
reader_rescan(Reader *reader)
{
	reader->is_attached = false;
	reader->rejected_count = 0;
	reader->format->reset_scan(reader->scan);
	if (reader->private_area != nullptr)
		init_scan_area(reader);
}

void
reader_end(Reader *reader)
{
	/* The scan ended early, and a shared counter may be unmapped already. */
	if (reader->is_attached && should_report_total(reader) &&
		!IsParallelWorker())
		report_rejected_rows(reader->rejected_count);
	MemoryContextDelete(reader->memory);
}

/* The shared area has a copy of the file list, followed by the scan area. */
Size
reader_get_shared_size(Reader *reader)
{
	const FileList *files = get_files(reader);

	return add_size(MAXALIGN(files->size), get_scan_area_size(reader, files));
}

static void
use_shared_area(Reader *reader, char *area)
{
	release_scan_area(reader);
	set_scan_area(reader, area + MAXALIGN(reader->scan->files->size));
	reader_rescan(reader);
}

void
reader_share(Reader *reader, void *area)
{
	const FileList *files = get_files(reader);

	memcpy(area, files, files->size);
	use_shared_area(reader, area);
	init_scan_area(reader);
}

void
reader_attach(Reader *reader, void *area)
{
	Size size = ((const FileList *) area)->size;

	/* Error messages need the paths after the area is unmapped. */
	reader->scan->files =
		memcpy(MemoryContextAllocHuge(reader->memory, size), area, size);
	use_shared_area(reader, area);
}
