/*
 * output.c
 *	  Sorts the engine's hash partitions and supplies their rows.
 *
 * Normally each hash partition is sorted when its rows are requested.  For
 * sorted output, or if workers sort for their leader, sorted hash
 * partitions are first written to a temporary file as result runs.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "engine/partition/group_sort.h"
#include "engine/partition/output.h"
#include "engine/partition/shared.h"

/* Beyond the cache size, a larger sort costs more than merging. */
#define MAX_SLICE_COST ((Size) 8 * 1024 * 1024)

#define MIN_SKEWED_COST ((Size) 256 * 1024)

typedef struct RunList
{
	SortedRun *runs;
	int count;
	int capacity;
} RunList;

static void
sort_loaded_rows(Engine *engine, LoadedRows load)
{
	Size count = sort_rows_by_group(&engine->window, load.entries, load.count);

	engine->next_entry = load.entries;
	engine->end_entry = load.entries + count;
	engine_update_peak_memory(engine);
}

static void
start_merge(Engine *engine, SortedRun *runs, int nruns, bool disjoint)
{
	hash_partitions_unload(&engine->partitions);
	engine->merge = run_merge_begin(&engine->window, &engine->spill, runs,
									nruns, disjoint, engine->memory_limit);
	engine_update_peak_memory(engine);
}

static SortedRun
write_current_rows(Engine *engine)
{
	SortedRun run = begin_sorted_run(&engine->spill);
	PackedRow *row;

	while ((row = engine_fetch_current_row(engine)) != NULL)
		append_to_sorted_run(&engine->spill, &run, row);
	return run;
}

static void
load_slice(Engine *engine, int partition, int owner, Size memory)
{
	sort_loaded_rows(engine, hash_partitions_load(&engine->partitions,
												  partition, owner, memory));
}

/* Extends "list" by "count" runs, and returns the first new one. */
static SortedRun *
add_runs(RunList *list, int count)
{
	list->count += count;
	if (list->count > list->capacity)
	{
		Size size = (list->capacity = 2 * list->count) * sizeof(SortedRun);

		list->runs = list->runs == NULL
						 ? MemoryContextAllocHuge(CurrentMemoryContext, size)
						 : repalloc_huge(list->runs, size);
	}
	return list->runs + list->count - count;
}

static void
write_slices(Engine *engine, int partition, int owner, RunList *list)
{
	while (get_hash_partition_cost(&engine->partitions, partition, owner) > 0)
	{
		load_slice(engine, partition, owner,
				   Min(engine->memory_limit, MAX_SLICE_COST));
		*add_runs(list, 1) = write_current_rows(engine);
	}
}

void
engine_sort_skewed_partition(Engine *engine)
{
	SpillFiles *spill = &engine->spill;

	for (int i = 0; i < engine->partitions.count; i++)
	{
		SpillChain *chain =
			get_spill_chain(&engine->partitions, spill->self, i);
		RunList list = {};

		if (chain->cost < MIN_SKEWED_COST ||
			chain->cost < get_spill_size(spill))
			continue;
		chain->runs_cost = chain->cost;
		write_slices(engine, i, spill->self, &list);
		chain->runs_offset = get_spill_size(spill);
		chain->nruns = list.count;
		spill_append(spill, list.runs, list.count * sizeof(SortedRun));
		spill_flush(spill);
		pfree(list.runs);
		return;
	}
}

/* Sorts a spilled hash partition, by merging runs if it exceeds memory. */
static void
load_spilled_partition(Engine *engine, int partition)
{
	HashPartitionSet *partitions = &engine->partitions;
	RunList list = {};

	for (int process = 0; process < engine->spill.nprocesses; process++)
	{
		const SpillChain *chain =
			get_spill_chain(partitions, process, partition);

		if (chain->nruns > 0)
			spill_read(&engine->spill, process, chain->runs_offset,
					   add_runs(&list, chain->nruns),
					   chain->nruns * sizeof(SortedRun));
	}
	if (list.count == 0 &&
		get_hash_partition_cost(partitions, partition, SPILL_ANY_OWNER) <=
			engine->memory_limit)
	{
		load_slice(engine, partition, SPILL_ANY_OWNER, engine->memory_limit);
		return;
	}
	write_slices(engine, partition, SPILL_ANY_OWNER, &list);
	start_merge(engine, list.runs, list.count, false);
	pfree(list.runs);
}

/* Claims and sorts a hash partition.  Returns its index, or -1. */
static int
load_next_partition(Engine *engine)
{
	HashPartitionSet *partitions = &engine->partitions;
	int partition;

	if (engine->claimed >= partitions->count)
		return -1;
	partition = engine->claimed++;
	if (engine->shared != NULL)
	{
		engine->claimed = partition = engine_claim_partition(engine);
		if (partition == partitions->count)
			return -1;
	}

	if (partitions->spilling)
		load_spilled_partition(engine, partition);
	else
	{
		/* With everything in memory, sorted output needs no merge. */
		if (engine->window.sorted)
			engine->claimed = partitions->count;
		sort_loaded_rows(engine,
						 hash_partitions_view(partitions, partition,
											  engine->claimed - partition));
	}
	return partition;
}

void
engine_write_results(Engine *engine)
{
	int partition;

	while ((partition = load_next_partition(engine)) >= 0)
		engine->results[partition] = write_current_rows(engine);
	spill_flush(&engine->spill);
	engine->written = true;
}

static bool
load_next_results(Engine *engine)
{
	SortedRun *runs = engine->results + engine->next_result;
	int nruns = 0;

	while (engine->next_result < engine->partitions.count &&
		   (nruns == 0 || engine->window.sorted))
	{
		SortedRun run = engine->results[engine->next_result++];

		if (run.end > run.start)
			runs[nruns++] = run;
	}
	if (nruns > 0)
		start_merge(engine, runs, nruns, true);
	return nruns > 0;
}

bool
engine_load_more_rows(Engine *engine)
{
	MemoryContext previous = MemoryContextSwitchTo(engine->batch_memory);
	bool found;

	MemoryContextReset(engine->batch_memory);
	if (!engine->written && engine->window.sorted &&
		engine->partitions.spilling && engine->partitions.count > 1)
		engine_write_results(engine);
	found = load_next_partition(engine) >= 0 ||
			(engine->written && load_next_results(engine));
	MemoryContextSwitchTo(previous);
	return found;
}
