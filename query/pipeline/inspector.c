/*
 * inspector.c
 *	  Implements FileInspector with the reader and the executor.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/rel.h"

#include "base/catalog.h"
#include "base/file_inspector.h"
#include "fdw/fdw.h"
#include "fdw/io/zip_listing.h"
#include "fdw/reader/reader.h"
#include "query/pipeline/field_origins.h"
#include "query/pipeline/select.h"

static List *
list_paths(Oid relid)
{
	const TableOptions *options = get_table_options(relid);
	const FileList *files = expand_zip_archives(
		list_files_unopened(options), options->file_order, ZIP_LISTING_QUIET);
	List *paths = NIL;

	for (int file = 0; file < files->nfiles; file++)
		paths = lappend(paths, pstrdup(get_file_path(files, file)));
	return paths;
}

typedef struct ScanWriter
{
	BatchSink sink;
	StoredScan *scan;
	MemoryContext memory; /* of "scan" */
	List *optional_attnums;
	OriginResolver *resolver;

	/* Buffers for one row */
	Datum *values;
	bool *nulls;
	Datum *absent_attnums;
} ScanWriter;

static void
start_scan_writer(EState *estate, void *arg)
{
	((ScanWriter *) arg)->resolver = create_origin_resolver(estate);
}

/*
 * Returns the row's "absent_attnums", in the batch's memory, and adds them to
 * the scan's.  "origins" are the field origins of the optional columns.
 */
static Datum
collect_absent_columns(ScanWriter *writer, const Batch *batch,
					   const ColumnVector *origins, int row)
{
	MemoryContext old = MemoryContextSwitchTo(writer->memory);
	int count = 0;
	ArrayType *array;
	ListCell *cell;

	foreach(cell, writer->optional_attnums)
	{
		if (!origins->nulls[row] &&
			has_absent_field(writer->resolver,
							 DatumGetPointer(origins->values[row]),
							 origins->lengths[row]))
		{
			writer->absent_attnums[count++] = Int32GetDatum(lfirst_int(cell));
			writer->scan->absent_attnums =
				bms_add_member(writer->scan->absent_attnums, lfirst_int(cell));
		}
		origins++;
	}
	MemoryContextSwitchTo(batch->memory);
	array = construct_array(writer->absent_attnums, count, INT4OID,
							sizeof(int32), true, TYPALIGN_INT);
	MemoryContextSwitchTo(old);
	return PointerGetDatum(array);
}

static void
store_batch(BatchSink *sink, const Batch *batch)
{
	ScanWriter *writer = (ScanWriter *) sink;
	int value_count = batch->ncolumns - list_length(writer->optional_attnums);

	for (int row = 0; row < batch->nrows; row++)
	{
		for (int i = 0; i < value_count; i++)
		{
			writer->nulls[i] = batch->columns[i].nulls[row];
			if (!writer->nulls[i])
				writer->values[i] =
					batch_get_datum(unconstify(Batch *, batch), i, row);
		}
		writer->values[value_count] =
			Int64GetDatum((int64) batch->positions[row]);
		writer->values[value_count + 1] = collect_absent_columns(
			writer, batch, batch->columns + value_count, row);
		tuplestore_putvalues(writer->scan->rows, writer->scan->descriptor,
							 writer->values, writer->nulls);
	}
}

static TupleDesc
make_scan_descriptor(Relation relation, List *attnums)
{
	TupleDesc descriptor = CreateTemplateTupleDesc(list_length(attnums) + 2);
	AttrNumber count = 0;
	ListCell *cell;

	foreach(cell, attnums)
	{
		Form_pg_attribute column =
			get_relation_attribute(relation, lfirst_int(cell));

		TupleDescInitEntry(descriptor, ++count,
						   psprintf("a%d", column->attnum), column->atttypid,
						   column->atttypmod, 0);
		TupleDescInitEntryCollation(descriptor, count, column->attcollation);
	}
	TupleDescInitEntry(descriptor, ++count, "input_row", INT8OID, -1, 0);
	TupleDescInitEntry(descriptor, ++count, "absent_attnums", INT4ARRAYOID, -1,
					   0);
	return descriptor;
}

static StoredScan *
store_scan(Relation relation, List *attnums)
{
	ScanWriter writer = {.sink = {.consume_batch = store_batch},
						 .memory = CurrentMemoryContext,
						 .optional_attnums = list_intersection_int(
							 find_optional_columns(relation), attnums)};
	StoredScan *scan;

	if (writer.optional_attnums == NIL)
		return NULL;
	scan = writer.scan = palloc0(sizeof(StoredScan));
	scan->descriptor = make_scan_descriptor(relation, attnums);
	scan->rows = tuplestore_begin_heap(false, false, work_mem);
	writer.values = palloc0(scan->descriptor->natts * sizeof(Datum));
	writer.nulls = palloc0(scan->descriptor->natts * sizeof(bool));
	writer.absent_attnums = palloc(list_length(attnums) * sizeof(Datum));
	select_execute(select_plan(relation, attnums, writer.optional_attnums),
				   start_scan_writer, &writer, &writer.sink);
	return scan;
}

static char *
describe_row(Relation table, int64 row_number)
{
	Reader *reader = reader_create(table, NULL, 0);
	int64 index = row_number - 1;
	const Batch *batch;
	char *description;

	while ((batch = reader_next_batch(reader)) != NULL &&
		   index >= batch->nrows)
	{
		CHECK_FOR_INTERRUPTS();
		index -= batch->nrows;
	}
	if (batch == NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("files of foreign table \"%s\" changed during the call",
					   RelationGetRelationName(table)));
	description = psprintf("file \"%s\", line %lld",
						   reader_get_path(reader, batch->positions[index]),
						   (long long) POSITION_LINE(batch->positions[index]));
	reader_end(reader);
	return description;
}

const FileInspector file_inspector = {.is_file_table = is_rownum_table,
									  .list_paths = list_paths,
									  .store_scan = store_scan,
									  .describe_row = describe_row};
