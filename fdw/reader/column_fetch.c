/*
 * column_fetch.c
 *	  Fills a column's vector from the format, from a Hive directory, or from
 *	  the rows' positions.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "base/catalog.h"
#include "base/position.h"
#include "fdw/convert/field_options.h"
#include "fdw/io/hive_partitions.h"
#include "fdw/reader/column_fetch.h"
#include "fdw/reader/column_set.h"

void
fill_constant_text(Batch *batch, ColumnVector *vector, const char *text)
{
	uint32 length = text == NULL ? 0 : strlen(text);
	char *copy = batch_alloc(batch, length + 1);

	strlcpy(copy, text == NULL ? "" : text, length + 1);
	for (int i = 0; i < batch->nrows; i++)
	{
		vector->values[i] = PointerGetDatum(copy);
		vector->lengths[i] = length;
		vector->nulls[i] = text == NULL;
	}
}

static void
fill_metadata(const FormatScan *scan, MetadataKind kind, Batch *batch,
			  ColumnVector *vector)
{
	const char *path = get_file_path(scan->files, scan->file);

	if (kind == METADATA_FILE)
	{
		pg_verifymbstr(path, (int) strlen(path), false);
		fill_constant_text(batch, vector, path);
		return;
	}
	for (int i = 0; i < batch->nrows; i++)
	{
		vector->values[i] = Int64GetDatum(POSITION_LINE(batch->positions[i]));
		vector->nulls[i] = false;
	}
}

/* The callback of the batch's LateMaterializer */
static void
fill_late_columns(void *argument, const SelectionVector *selected)
{
	const ColumnSet *columns = argument;
	Batch *batch = columns->batch;

	for (int i = 0; i < columns->count; i++)
	{
		const ScanColumn *column = &columns->items[i];

		if (column->is_late &&
			columns->scan->column_fields[column->attribute] >= 0)
			columns->format->fill_column(columns->scan, column->attribute,
										 selected, batch, &batch->columns[i]);
	}
}

bool
fetch_column(ColumnSet *columns, int index)
{
	const ScanColumn *column = &columns->items[index];
	FormatScan *scan = columns->scan;
	Batch *batch = columns->batch;
	ColumnVector *vector = &batch->columns[index];
	int field = scan->column_fields[column->attribute];
	const ColumnOptions *options = &scan->options->columns[column->attribute];
	const char *text = nullptr;

	if (column->metadata != METADATA_NONE)
	{
		fill_metadata(scan, column->metadata, batch, vector);
		return false;
	}
	if (field >= 0 && column->is_late)
	{
		batch->materializer = (LateMaterializer){fill_late_columns, columns};
		return false;
	}
	if (field >= 0)
	{
		columns->format->fill_column(scan, column->attribute, nullptr, batch,
									 vector);
		if (has_field_options(options) && !columns->format->has_typed_vectors)
			apply_field_options(options, batch, vector);
		if (column->column_default != nullptr)
			column_default_find_rows(column->column_default, vector,
									 batch->nrows);
		return !columns->format->has_typed_vectors;
	}
	if (field == FIELD_EXTERNAL &&
		!is_virtual_column(TupleDescAttr(scan->table, column->attribute)))
	{
		MemoryContext caller = MemoryContextSwitchTo(batch->memory);

		get_hive_partition_value(
			scan->files, scan->file,
			get_column_label(scan->table, scan->options, column->attribute),
			&text);
		MemoryContextSwitchTo(caller);
	}
	fill_constant_text(batch, vector, text);
	if (column->column_default != nullptr)
		column_default_find_rows(column->column_default, vector, batch->nrows);
	return true;
}
