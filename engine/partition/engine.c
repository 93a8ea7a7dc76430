/*
 * engine.c
 *	  Groups rows by a key, sorts each group and numbers its rows.
 *
 * PostgreSQL sorts all rows by the partition and order keys together.
 * Grouping needs only equality, so the engine scatters rows by the hash of
 * their partition keys into cache-sized hash partitions
 * (hash_partitions.c) and sorts each separately (group_sort.c).  Hash
 * partitions that exceed the memory limit spill to a temporary file in
 * large sequential writes.  In parallel operation, all processes scatter,
 * and then each claims whole hash partitions (shared.c).
 *
 * If only the top N rows of each group are requested, a filter drops most
 * rows before they are scattered (top_filter.c).
 *
 * A hash partition that does not fit in memory, because of skew, a wrong
 * estimate or hash collisions, is sorted in runs that are then merged
 * (run_merge.c).  Sorted output merges the finished hash partitions.
 *
 * This file implements engine.h on top of input.c, output.c and shared.c.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "engine/partition/engine.h"
#include "engine/partition/input.h"
#include "engine/partition/output.h"
#include "engine/partition/shared.h"
#include "engine/window/numbering.h"

/* Enough for the buffers of a few hash partitions and merge inputs */
#define MIN_MEMORY ((Size) 128 * 1024)

/* Keeps the row count of one sort within 32 bits. */
#define MAX_MEMORY ((Size) 128 * 1024 * 1024 * 1024)

static Size
get_memory_limit(const EngineSpec *spec)
{
	Size limit = get_hash_memory_limit() / (spec->half_memory ? 2 : 1);

	return Min(Max(limit, MIN_MEMORY), MAX_MEMORY);
}

static Engine *
engine_build(const EngineSpec *spec, const Oid *types, int ncolumns,
			 int npartitions)
{
	MemoryContext memory = AllocSetContextCreate(
		CurrentMemoryContext, "rownum engine", ALLOCSET_DEFAULT_SIZES);
	MemoryContext previous = MemoryContextSwitchTo(memory);
	Engine *engine = palloc0(sizeof(Engine));
	int nkeys = spec->npartition_keys + spec->norder_keys;
	EngineKey *keys = palloc(nkeys * sizeof(EngineKey));
	bool *is_key = palloc0(ncolumns * sizeof(bool));
	Size filter_memory = 0;

	engine->memory = memory;
	engine->memory_limit = get_memory_limit(spec);
	engine->types = palloc(ncolumns * sizeof(Oid));
	memcpy(engine->types, types, ncolumns * sizeof(Oid));
	for (int i = 0; i < nkeys; i++)
	{
		keys[i] = spec->keys[i];
		is_key[keys[i].column] = true;
	}
	engine->spec = *spec;
	engine->spec.columns = NULL;
	engine->spec.keys = keys;

	engine->layout = create_row_layout(types, is_key, ncolumns);
	window_init(&engine->window, spec, types, engine->layout);
	if (spec->top <= TOP_FILTER_LIMIT)
	{
		filter_memory = engine->memory_limit / 2;
		engine->top = top_filter_begin(&engine->window, &engine->partitions,
									   filter_memory);
	}
	spill_init(&engine->spill);
	hash_partitions_init(&engine->partitions, npartitions,
						 engine->memory_limit - filter_memory, &engine->spill);
	engine->batch_memory =
		AllocSetContextCreate(memory, "rownum input", ALLOCSET_DEFAULT_SIZES);
	engine->results = palloc0(npartitions * sizeof(SortedRun));
	engine->row.values = palloc(ncolumns * sizeof(Datum));
	engine->row.nulls = palloc(ncolumns * sizeof(bool));

	MemoryContextSwitchTo(previous);
	return engine;
}

Engine *
engine_create(const EngineSpec *spec)
{
	int ncolumns = spec->columns->natts;
	Oid *types = palloc(ncolumns * sizeof(Oid));
	int npartitions = 1;
	Engine *engine;

	for (int i = 0; i < ncolumns; i++)
		types[i] = TupleDescAttr(spec->columns, i)->atttypid;
	if (spec->npartition_keys > 0)
		npartitions = choose_hash_partition_count(spec->expected_bytes,
												  get_memory_limit(spec));
	engine = engine_build(spec, types, ncolumns, npartitions);
	pfree(types);
	return engine;
}

void
engine_append(Engine *engine, const Batch *batch)
{
	engine->stats.rows += batch->nrows;
	if (engine->window.top > 0)
		engine_scatter_batch(engine, batch, 0);
}

void
engine_append_unranked(Engine *engine, const Batch *batch)
{
	engine->stats.rows += batch->nrows;
	engine_scatter_batch(engine, batch, ROW_UNRANKED);
}

void
engine_end_input(Engine *engine)
{
	engine_flush_input(engine);
	hash_partitions_end_input(&engine->partitions);
	if (engine->shared == NULL)
		return;
	if (has_concurrent_input(engine))
		engine_sort_skewed_partition(engine);
	engine_wait_for_input(engine);
}

static void
consume_ranked_batch(BatchSink *sink, const Batch *batch)
{
	engine_append(((EngineSink *) sink)->engine, batch);
}

static void
consume_unranked_batch(BatchSink *sink, const Batch *batch)
{
	engine_append_unranked(((EngineSink *) sink)->engine, batch);
}

static void
end_sink_input(BatchSink *sink)
{
	engine_end_input(((EngineSink *) sink)->engine);
}

BatchSink *
engine_get_sink(Engine *engine)
{
	engine->sink =
		(EngineSink){{consume_ranked_batch, end_sink_input}, engine};
	return &engine->sink.callbacks;
}

BatchSink *
engine_get_unranked_sink(Engine *engine)
{
	engine->unranked_sink =
		(EngineSink){{consume_unranked_batch, end_sink_input}, engine};
	return &engine->unranked_sink.callbacks;
}

void
engine_get_stats(const Engine *engine, EngineStats *stats)
{
	*stats = engine->stats;
	stats->spilled = get_spill_size(&engine->spill);
	if (engine->shared != NULL && engine->spill.self == 0)
		engine_add_worker_stats(engine, stats);
}

const EngineRow *
engine_next_row(Engine *engine)
{
	EngineRow *result = &engine->row;
	const PackedRow *row;

	while (unlikely((row = engine_fetch_current_row(engine)) == NULL))
		if (!engine_load_more_rows(engine))
			return NULL;

	advance_row_numbers(&engine->window, result->numbers, row);
	decode_row(engine->layout, row, result->values, result->nulls);
	result->position = row->position;
	result->starts_group = row_has_flag(row, ROW_STARTS_GROUP);
	result->unranked = row_has_flag(row, ROW_UNRANKED);
	engine->stats.groups += result->starts_group;
	return result;
}

bool
engine_begin_input(Engine *engine)
{
	if (engine->shared == NULL || join_shared_input(engine))
		return true;
	engine_end_input(engine);
	return false;
}

dsm_handle
engine_share(Engine *engine, int nworkers)
{
	Assert(engine->shared == NULL);
	return create_engine_segment(engine, nworkers);
}

Engine *
engine_attach(dsm_handle handle)
{
	EngineSpec spec;
	const Oid *types;
	dsm_segment *segment = map_engine_segment(handle, &spec, &types);
	const EngineShared *shared = dsm_segment_address(segment);
	Engine *engine =
		engine_build(&spec, types, shared->ncolumns, shared->npartitions);

	join_engine_segment(engine, segment);
	return engine;
}

static void
engine_detach(Engine *engine)
{
	if (engine->spill.self > 0)
	{
		EngineStats stats;

		engine_get_stats(engine, &stats);
		stats.workers = 1;
		publish_worker_stats(engine, &stats);
	}
	dsm_detach(engine->segment);
}

void
engine_destroy(Engine *engine)
{
	spill_close(&engine->spill);
	if (engine->shared != NULL)
		engine_detach(engine);
	MemoryContextDelete(engine->memory);
}
