/*
 * latest_rows.c
 *	  Stages the batch rows whose merge action must be resolved.
 *
 * For one file the engine keeps only the latest rows.  For several, it returns
 * every row of a key, by file and then latest first, and the first of each
 * file is staged.  A row is buffered until the next row determines its flags.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/sortsupport.h"

#include "merge/apply/latest_rows.h"
#include "query/pipeline/pipeline.h"

/* How a staged row relates to the next */
typedef enum NextRow
{
	NEXT_IN_CHANGE,
	NEXT_IN_KEY,
	NEXT_KEY
} NextRow;

static SortSupportData *
prepare_orders(const EngineKey *keys, int key_count)
{
	SortSupportData *orders = palloc0(key_count * sizeof(SortSupportData));

	for (int i = 0; i < key_count; i++)
	{
		orders[i].ssup_cxt = CurrentMemoryContext;
		orders[i].ssup_collation = keys[i].collation;
		orders[i].ssup_nulls_first = keys[i].nulls_first;
		PrepareSortSupportFromOrderingOp(keys[i].sortop, &orders[i]);
	}
	return orders;
}

static StagingTable *
create_staging_table(TupleDesc columns)
{
	StagingTable *staging =
		staging_table_create(LATEST_ROW_VALUES + columns->natts);

	staging_table_define_column(staging, LATEST_ROW_KEY_NUMBER, INT8OID);
	staging_table_define_column(staging, LATEST_ROW_IS_LAST, BOOLOID);
	staging_table_define_column(staging, LATEST_ROW_CONTINUES, BOOLOID);
	staging_table_define_column(staging, LATEST_ROW_POSITION, INT8OID);
	for (int i = 0; i < columns->natts; i++)
		staging_table_copy_column(staging, LATEST_ROW_VALUES + i,
								  TupleDescAttr(columns, i));
	return staging;
}

/* Copies "row" to the staging table's arrays.  Resets "memory" first. */
static void
buffer_row(LatestRows *latest_rows, const EngineRow *row, MemoryContext memory)
{
	StagingTable *staging = latest_rows->staging;
	MemoryContext caller = MemoryContextSwitchTo(memory);

	MemoryContextReset(memory);
	staging->values[LATEST_ROW_KEY_NUMBER] =
		Int64GetDatum(latest_rows->key_count);
	staging->values[LATEST_ROW_POSITION] = UInt64GetDatum(row->position);
	for (int i = LATEST_ROW_VALUES; i < staging->columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(staging->columns, i);

		staging->nulls[i] = row->nulls[i - LATEST_ROW_VALUES];
		if (!staging->nulls[i])
			staging->values[i] = datumCopy(row->values[i - LATEST_ROW_VALUES],
										   column->attbyval, column->attlen);
	}
	MemoryContextSwitchTo(caller);
}

static void
append_buffered_row(LatestRows *latest_rows, NextRow next)
{
	latest_rows->staging->values[LATEST_ROW_IS_LAST] =
		BoolGetDatum(next == NEXT_KEY);
	latest_rows->staging->values[LATEST_ROW_CONTINUES] =
		BoolGetDatum(next == NEXT_IN_CHANGE);
	staging_table_append(latest_rows->staging);
}

static void
load_buffered_change(MergeRules *rules, const StagingTable *staging)
{
	EngineRow row = {.values = staging->values + LATEST_ROW_VALUES,
					 .nulls = staging->nulls + LATEST_ROW_VALUES,
					 .position =
						 DatumGetUInt64(staging->values[LATEST_ROW_POSITION])};

	merge_rules_set_latest_row(rules, &row);
}

/*
 * Stages and counts the engine's rows.  Returns the number of rows that
 * COLUMN_KEEP_NULL_ROWS added to the engine twice.
 */
static int64
stage_rows(LatestRows *latest_rows, MergeRules *rules,
		   const RelationInput *batch, Engine *engine, MergeCounts *counts)
{
	MemoryContext memory = AllocSetContextCreate(
		CurrentMemoryContext, "rownum buffered row", ALLOCSET_DEFAULT_SIZES);
	bool needs_superseded_rows = merge_rules_needs_superseded_rows(rules);
	bool is_change_loaded = false;
	int64 duplicate_count = 0;
	int buffered_file = -1;
	const EngineRow *row;

	while ((row = engine_next_row(engine)) != NULL)
	{
		int file = get_counts_index(batch, row->position);

		duplicate_count += row->unranked;
		counts[file].of[MERGE_COUNT_READ]++;
		if (row->starts_group || file != buffered_file)
		{
			if (buffered_file >= 0)
				append_buffered_row(
					latest_rows, row->starts_group ? NEXT_KEY : NEXT_IN_KEY);
			latest_rows->key_count += row->starts_group;
			buffered_file = file;
			is_change_loaded = false;
		}
		else
		{
			counts[file].of[MERGE_COUNT_SUPERSEDED]++;
			if (!needs_superseded_rows)
				continue;
			if (!is_change_loaded)
				load_buffered_change(rules, latest_rows->staging);
			is_change_loaded = true;
			if (!merge_rules_add_superseded_row(rules, row))
				continue;
			append_buffered_row(latest_rows, NEXT_IN_CHANGE);
		}
		buffer_row(latest_rows, row, memory);
	}
	if (buffered_file >= 0)
		append_buffered_row(latest_rows, NEXT_KEY);
	MemoryContextDelete(memory);
	return duplicate_count;
}

LatestRows
find_latest_rows(MergeRules *rules, RelationInput *batch, EngineSpec *spec,
				 MergeCounts *counts)
{
	LatestRows latest_rows = {
		.orders = prepare_orders(spec->keys, spec->npartition_keys)};
	int64 duplicate_count;
	Engine *engine;

	Assert(spec->npartition_keys > 0);
	spec->sorted = true;
	merge_rules_open_batch(rules);
	engine = load_relation_inputs(list_make1(batch), spec);
	latest_rows.staging = create_staging_table(spec->columns);
	duplicate_count = stage_rows(&latest_rows, rules, batch, engine, counts);

	/* The engine has dropped superseded rows, so only it has their count. */
	if (spec->top != ENGINE_KEEP_ALL)
	{
		EngineStats stats;

		engine_get_stats(engine, &stats);
		counts->of[MERGE_COUNT_READ] = (int64) stats.rows - duplicate_count;
		counts->of[MERGE_COUNT_SUPERSEDED] =
			counts->of[MERGE_COUNT_READ] - latest_rows.key_count;
	}
	engine_destroy(engine);
	return latest_rows;
}
