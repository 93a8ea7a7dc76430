/*
 * pipeline.c
 *	  Loads the rows of relations into an engine.
 *
 * This file chooses the engine's columns and the worker count.  Workers read
 * the rownum foreign tables for which that is safe.  The leader alone reads
 * any other input, of which the workers share only the sorting.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "base/workers.h"
#include "query/pipeline/parallel_load.h"
#include "query/pipeline/pipeline.h"
#include "query/pipeline/relation_pipeline.h"

void
engine_spec_add_key(EngineSpec *spec, int column, const SortColumn *order,
					bool is_partition_key)
{
	int key_count = spec->npartition_keys + spec->norder_keys;
	EngineKey *keys = (EngineKey *) spec->keys;
	Size size = (key_count + 1) * sizeof(EngineKey);

	/* A repeated key cannot break the ties of its first occurrence. */
	for (int i = 0; i < key_count; i++)
		if (keys[i].column == column && keys[i].collation == order->collation)
			return;

	keys = key_count == 0 ? palloc(size) : repalloc(keys, size);
	keys[key_count] = (EngineKey){.column = column,
								  .sortop = order->sortop,
								  .collation = order->collation,
								  .nulls_first = order->nulls_first};
	spec->keys = keys;
	Assert(!is_partition_key || spec->norder_keys == 0);
	if (is_partition_key)
		spec->npartition_keys++;
	else
		spec->norder_keys++;
}

/*
 * Assigns each column of "input" the first engine column of its type that
 * "input" does not use yet, so that inputs share engine columns.  "types" has
 * the types of the engine columns; returns it with any new ones appended.
 */
static List *
assign_engine_columns(RelationInput *input, List *types)
{
	Bitmapset *used = NULL;

	for (int i = 0; i < input->ncolumns; i++)
	{
		InputColumn *column = &input->columns[i];
		Oid type = column->deferred ? TEXTOID : column->type;
		int index = 0;

		while (
			index < list_length(types) &&
			(list_nth_oid(types, index) != type || bms_is_member(index, used)))
			index++;
		if (index == list_length(types))
			types = lappend_oid(types, type);
		used = bms_add_member(used, index);
		column->engine_column = index;
	}
	return types;
}

Engine *
load_relation_inputs(List *inputs, EngineSpec *spec)
{
	List *types = NIL;
	List *parallel_pipelines = NIL;
	Engine *engine;
	int worker_count;
	ListCell *cell;

	foreach(cell, inputs)
	{
		RelationInput *input = lfirst(cell);

		relation_input_open(input);
		types = assign_engine_columns(input, types);
		spec->expected_bytes += relation_input_estimate_bytes(input);
	}
	spec->columns = make_engine_layout(types);

	engine = engine_create(spec);
	worker_count = choose_worker_count(spec->expected_bytes);
	if (worker_count > 0)
		engine_share(engine, worker_count);
	foreach(cell, inputs)
	{
		RelationInput *input = lfirst(cell);

		if (worker_count > 0 && can_workers_read_input(input))
			parallel_pipelines = lappend(
				parallel_pipelines,
				create_relation_pipeline(input, spec->columns, engine));
		else
			run_relation_pipeline(input, spec->columns, engine);
	}
	if (worker_count > 0)
		load_engine_in_parallel(engine, parallel_pipelines);
	else
		engine_end_input(engine);
	return engine;
}
