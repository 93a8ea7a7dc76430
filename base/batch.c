/*
 * batch.c
 *	  Column batches, the form in which rows pass from producers to
 *	  sinks.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/memutils.h"

#include "base/batch.h"

/* These limits keep a batch within the CPU cache, for any row width. */
#define BATCH_MAX_VALUES 8192
#define BATCH_MAX_BYTES ((Size) 128 * 1024)

#define ARENA_BLOCK_SIZE ((Size) 4096)

Batch *
batch_create(TupleDesc columns)
{
	Batch *batch = palloc0(sizeof(Batch));
	int capacity = BATCH_MAX_VALUES / Max(columns->natts, 1);

	batch->capacity = Min(capacity, BATCH_MAX_ROWS);
	batch->ncolumns = columns->natts;
	batch->columns = palloc0(columns->natts * sizeof(ColumnVector));
	batch->positions = palloc(batch->capacity * sizeof(uint64));
	batch->memory = AllocSetContextCreate(CurrentMemoryContext, "rownum batch",
										  ALLOCSET_DEFAULT_SIZES);
	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(columns, i);
		ColumnVector *vector = &batch->columns[i];

		vector->values = palloc(batch->capacity * sizeof(Datum));
		vector->lengths = palloc(batch->capacity * sizeof(uint32));
		vector->nulls = palloc0(batch->capacity * sizeof(bool));
		vector->typlen = attribute->attlen;
		vector->typbyval = attribute->attbyval;
	}
	return batch;
}

void
batch_reset(Batch *batch)
{
	MemoryContextReset(batch->memory);
	batch->nrows = 0;
	batch->materializer = (LateMaterializer){};
	batch->free = batch->free_end = NULL;
	batch->bytes = 0;
}

char *
batch_alloc(Batch *batch, Size size)
{
	char *space;

	size = MAXALIGN(Max(size, 1));
	if (size > (Size) (batch->free_end - batch->free))
	{
		Size block_size = Max(size, ARENA_BLOCK_SIZE - BATCH_PADDING);

		batch->free =
			MemoryContextAllocHuge(batch->memory, block_size + BATCH_PADDING);
		batch->free_end = batch->free + block_size;
	}
	space = batch->free;
	batch->free += size;
	batch->bytes += size;
	return space;
}

static inline void
store_bytes(Batch *batch, ColumnVector *vector, int row, const char *bytes,
			Size length)
{
	vector->lengths[row] = length;
	vector->values[row] =
		PointerGetDatum(memcpy(batch_alloc(batch, length), bytes, length));
}

static void
store_toasted(Batch *batch, ColumnVector *vector, int row,
			  struct varlena *value)
{
	if (vector->keeps_toast &&
		(VARATT_IS_EXTERNAL_ONDISK(value) || VARATT_IS_COMPRESSED(value)))
	{
		store_bytes(batch, vector, row, (char *) value, VARSIZE_ANY(value));
		vector->lengths[row] |= LENGTH_TOASTED;
		return;
	}
	value = pg_detoast_datum_packed(value);
	store_bytes(batch, vector, row, VARDATA_ANY(value),
				VARSIZE_ANY_EXHDR(value));
	pfree(value);
}

static inline void
store_value(Batch *batch, ColumnVector *vector, int row, Datum value,
			bool isnull)
{
	char *bytes = DatumGetPointer(value);

	vector->nulls[row] = isnull;
	vector->values[row] = value;
	if (isnull || vector->typbyval)
		return;
	if (vector->typlen > 0)
		store_bytes(batch, vector, row, bytes, vector->typlen);
	else if (unlikely(VARATT_IS_EXTERNAL(bytes) ||
					  VARATT_IS_COMPRESSED(bytes)))
		store_toasted(batch, vector, row, (struct varlena *) bytes);
	else
		store_bytes(batch, vector, row, VARDATA_ANY(bytes),
					VARSIZE_ANY_EXHDR(bytes));
}

void
batch_store_value(Batch *batch, int column, int row, Datum value, bool isnull)
{
	store_value(batch, &batch->columns[column], row, value, isnull);
}

void
batch_append_row(Batch *batch, const Datum *values, const bool *nulls,
				 uint64 position)
{
	int row = batch->nrows++;

	Assert(row < batch->capacity);
	batch->positions[row] = position;
	for (int i = 0; i < batch->ncolumns; i++)
		store_value(batch, &batch->columns[i], row, values[i], nulls[i]);
}

bool
batch_is_full(const Batch *batch)
{
	return batch->nrows == batch->capacity || batch->bytes >= BATCH_MAX_BYTES;
}

void
batch_select_all(const Batch *batch, SelectionVector *selected)
{
	selected->count = batch->nrows;
	for (int i = 0; i < selected->count; i++)
		selected->rows[i] = i;
}

void
batch_materialize(Batch *batch)
{
	SelectionVector selected;

	if (batch->materializer.complete == NULL)
		return;
	batch_select_all(batch, &selected);
	batch->materializer.complete(batch->materializer.argument, &selected);
	batch->materializer = (LateMaterializer){};
}

Datum
batch_get_varlena(Batch *batch, const ColumnVector *vector, int row)
{
	Size length = vector->lengths[row];
	char *varlena = batch_alloc(batch, VARHDRSZ + length);

	SET_VARSIZE(varlena, VARHDRSZ + length);
	memcpy(VARDATA(varlena), DatumGetPointer(vector->values[row]), length);
	return PointerGetDatum(varlena);
}
