/*
 * row_iterator.c
 *	  Iterates over the result rows of numbered(), latest() or merged().
 *
 * Rows come from an engine that query/pipeline/ has loaded.  For output order
 * 'input', a second engine sorts them by position.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "base/workers.h"
#include "engine/partition/workers.h"
#include "functions/row_iterator.h"

RowIterator *
row_iterator_create(Size size, RelationInput *input,
					const Bitmapset *requested)
{
	RowIterator *iterator = palloc0(size);
	TupleDesc columns = RelationGetDescr(input->relation);

	iterator->columns = CreateTupleDescCopy(columns);
	iterator->requested = palloc(columns->natts * sizeof(AttrNumber));
	iterator->input_indexes = palloc(columns->natts * sizeof(int));
	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(columns, i);

		if (attribute->attisdropped)
			continue;
		relation_input_require_privilege(input, attribute->attnum);
		if (bms_is_member(ALL_COLUMNS, requested) ||
			bms_is_member(attribute->attnum, requested))
			iterator->requested[iterator->requested_count++] =
				attribute->attnum;
	}

	/*
	 * The expanded record's arrays hold the current row.  Callers get only a
	 * read-only pointer, so the record never frees or modifies the values.
	 */
	iterator->record = make_expanded_record_from_typeid(columns->tdtypeid, -1,
														CurrentMemoryContext);
	deconstruct_expanded_record(iterator->record);
	iterator->values = iterator->record->dvalues;
	iterator->nulls = iterator->record->dnulls;
	iterator->row_memory = AllocSetContextCreate(
		CurrentMemoryContext, "rownum row", ALLOCSET_DEFAULT_SIZES);
	return iterator;
}

void
row_iterator_add_columns(RowIterator *iterator, RelationInput *input,
						 int flags)
{
	for (int i = 0; i < iterator->requested_count; i++)
		iterator->input_indexes[i] =
			relation_input_add_column(input, iterator->requested[i], flags);
}

void
row_iterator_get_stats(const RowIterator *iterator, EngineStats *stats)
{
	engine_get_stats(iterator->engine, stats);
	stats->peak_memory += iterator->stats.peak_memory;
	stats->workers = Max(stats->workers, iterator->stats.workers);
	stats->spilled += iterator->stats.spilled;
}

/* Reads the second engine: the requested columns, then the row number. */
static bool
fetch_next_by_position(RowIterator *iterator)
{
	const EngineRow *row = engine_next_row(iterator->engine);

	if (row == NULL)
		return false;
	for (int i = 0; i < iterator->requested_count; i++)
	{
		iterator->values[iterator->requested[i] - 1] = row->values[i];
		iterator->nulls[iterator->requested[i] - 1] = row->nulls[i];
	}
	iterator->number = DatumGetInt64(row->values[iterator->requested_count]);
	return true;
}

static void
append_all_rows(RowIterator *iterator, Engine *engine, Batch *batch)
{
	while (iterator->fetch_next(iterator))
	{
		int row = batch->nrows++;

		for (int i = 0; i < iterator->requested_count; i++)
			batch_store_value(batch, i, row,
							  iterator->values[iterator->requested[i] - 1],
							  iterator->nulls[iterator->requested[i] - 1]);
		batch_store_value(batch, iterator->requested_count, row,
						  Int64GetDatum(iterator->number), false);
		batch->positions[row] = iterator->position;
		if (batch_is_full(batch))
		{
			CHECK_FOR_INTERRUPTS();
			engine_append(engine, batch);
			batch_reset(batch);
		}
	}
	if (batch->nrows > 0)
		engine_append(engine, batch);
}

/* Moves the rows to an engine with no keys, which sorts them by position. */
static void
restore_input_order(RowIterator *iterator, double expected_bytes)
{
	EngineSpec spec = {
		.columns = CreateTemplateTupleDesc(iterator->requested_count + 1),
		.top = ENGINE_KEEP_ALL,
		.expected_bytes = expected_bytes,
		.half_memory = true};
	EngineStats stats;
	Engine *engine;
	int worker_count;

	for (int i = 0; i < iterator->requested_count; i++)
		TupleDescCopyEntry(spec.columns, (AttrNumber) (i + 1),
						   iterator->columns, iterator->requested[i]);
	TupleDescInitEntry(spec.columns,
					   (AttrNumber) (iterator->requested_count + 1), NULL,
					   INT8OID, -1, 0);
	engine = engine_create(&spec);
	worker_count = choose_worker_count(spec.expected_bytes);
	if (worker_count > 0)
		engine_share(engine, worker_count);
	append_all_rows(iterator, engine, batch_create(spec.columns));

	row_iterator_get_stats(iterator, &stats);
	iterator->stats = stats;
	engine_destroy(iterator->engine);
	iterator->engine = engine;
	iterator->fetch_next = fetch_next_by_position;
	if (worker_count > 0)
		engine_run_workers(engine, NULL);
	else
		engine_end_input(engine);
}

void
row_iterator_load(RowIterator *iterator, List *inputs, EngineSpec *spec,
				  OutputOrder output)
{
	Assert(iterator->fetch_next != NULL && iterator->engine == NULL);
	spec->sorted = output == OUTPUT_SORTED;
	spec->half_memory = output == OUTPUT_INPUT;
	iterator->inputs = inputs;
	iterator->engine = load_relation_inputs(inputs, spec);
	if (output == OUTPUT_INPUT)
		restore_input_order(iterator, spec->expected_bytes);
}

void
row_iterator_close(RowIterator *iterator)
{
	ListCell *cell;

	engine_destroy(iterator->engine);
	foreach(cell, iterator->inputs)
		relation_input_close(lfirst(cell));
}
