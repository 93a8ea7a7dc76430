/*
 * shared.c
 *	  The shared memory and synchronization of a parallel engine.
 *
 * Rows pass between processes in temporary files.  Shared memory holds
 * only the engine's spec and the last block of each hash partition.
 *
 * Processes wait only for the end of input, before any of them returns a
 * row, so a full tuple queue cannot cause a deadlock.
 */
#include "postgres.h"

#include "utils/wait_event.h"

#include "engine/partition/shared.h"

/* The barrier's phases */
#define PHASE_INPUT 0
#define PHASE_SCHEDULING 1

/* The arrays that follow the segment's header */
typedef struct SharedArrays
{
	Oid *types;
	EngineKey *keys;
	int *schedule; /* hash partitions, in claim order */
	SortedRun *results;
	SpillChain *chains;
	Size size;
} SharedArrays;

static void *
reserve_array(EngineShared *header, Size *offset, Size size)
{
	void *start = (char *) header + *offset;

	*offset += MAXALIGN(size);
	return start;
}

static SharedArrays
locate_arrays(EngineShared *header)
{
	Size nkeys = header->spec.npartition_keys + header->spec.norder_keys;
	Size npartitions = header->npartitions;
	SharedArrays arrays = {.size = MAXALIGN(sizeof(EngineShared))};

	arrays.types =
		reserve_array(header, &arrays.size, header->ncolumns * sizeof(Oid));
	arrays.keys =
		reserve_array(header, &arrays.size, nkeys * sizeof(EngineKey));
	arrays.schedule =
		reserve_array(header, &arrays.size, npartitions * sizeof(int));
	arrays.results =
		reserve_array(header, &arrays.size, npartitions * sizeof(SortedRun));
	arrays.chains =
		reserve_array(header, &arrays.size,
					  header->nprocesses * npartitions * sizeof(SpillChain));
	return arrays;
}

void
join_engine_segment(Engine *engine, dsm_segment *segment)
{
	EngineShared *shared = dsm_segment_address(segment);
	int self = (int) pg_atomic_fetch_add_u32(&shared->attached, 1);

	if (self >= shared->nprocesses)
		elog(ERROR, "more processes attached to the engine than planned");
	engine->segment = segment;
	engine->shared = shared;
	spill_share(&engine->spill, &shared->fileset.fs, shared->nprocesses, self);
	hash_partitions_share(&engine->partitions, locate_arrays(shared).chains);
}

dsm_handle
create_engine_segment(Engine *engine, int nworkers)
{
	EngineShared header = {.spec = engine->spec,
						   .ncolumns = engine->layout->ncolumns,
						   .npartitions = engine->partitions.count,
						   .nprocesses = nworkers + 1};
	Size size = locate_arrays(&header).size;
	dsm_segment *segment = dsm_create(size, 0);
	EngineShared *shared = memset(dsm_segment_address(segment), 0, size);
	SharedArrays arrays;

	*shared = header;
	arrays = locate_arrays(shared);
	memcpy(arrays.types, engine->types, header.ncolumns * sizeof(Oid));
	memcpy(arrays.keys, header.spec.keys,
		   (header.spec.npartition_keys + header.spec.norder_keys) *
			   sizeof(EngineKey));
	SharedFileSetInit(&shared->fileset, segment);
	BarrierInit(&shared->input, 0);
	pg_atomic_init_u32(&shared->attached, 0);
	pg_atomic_init_u32(&shared->claimed, 0);
	pg_atomic_init_u64(&shared->toasted_keys, 0);
	SpinLockInit(&shared->mutex);

	join_engine_segment(engine, segment);
	return dsm_segment_handle(segment);
}

dsm_segment *
map_engine_segment(dsm_handle handle, EngineSpec *spec, const Oid **types)
{
	dsm_segment *segment = dsm_attach(handle);
	EngineShared *shared;

	if (segment == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("could not map dynamic shared memory segment")));
	shared = dsm_segment_address(segment);
	SharedFileSetAttach(&shared->fileset, segment);
	*spec = shared->spec;
	spec->keys = locate_arrays(shared).keys;
	*types = locate_arrays(shared).types;
	return segment;
}

static uint64
get_total_cost(const HashPartitionSet *partitions, int partition)
{
	uint64 cost =
		get_hash_partition_cost(partitions, partition, SPILL_ANY_OWNER);

	for (int process = 0; process < partitions->spill->nprocesses; process++)
		cost += get_spill_chain(partitions, process, partition)->runs_cost;
	return cost;
}

static int
compare_costs(const void *a, const void *b, void *partitions)
{
	return compare_key_words(get_total_cost(partitions, *(const int *) b),
							 get_total_cost(partitions, *(const int *) a));
}

/* Schedules the largest hash partitions first, to balance the load. */
static void
schedule_partitions(Engine *engine)
{
	int *schedule = locate_arrays(engine->shared).schedule;

	for (int i = 0; i < engine->partitions.count; i++)
		schedule[i] = i;
	qsort_arg(schedule, engine->partitions.count, sizeof(int), compare_costs,
			  &engine->partitions);
}

bool
join_shared_input(Engine *engine)
{
	return BarrierAttach(&engine->shared->input) == PHASE_INPUT;
}

bool
has_concurrent_input(Engine *engine)
{
	Barrier *barrier = &engine->shared->input;

	return BarrierPhase(barrier) == PHASE_INPUT &&
		   BarrierParticipants(barrier) > 1;
}

void
engine_wait_for_input(Engine *engine)
{
	Barrier *barrier = &engine->shared->input;
	pg_atomic_uint64 *toasted_keys = &engine->shared->toasted_keys;

	pg_atomic_fetch_or_u64(toasted_keys, engine->toasted_keys);
	if (BarrierPhase(barrier) == PHASE_INPUT &&
		BarrierArriveAndWait(barrier, PG_WAIT_EXTENSION))
		schedule_partitions(engine);
	if (BarrierPhase(barrier) == PHASE_SCHEDULING)
		BarrierArriveAndWait(barrier, PG_WAIT_EXTENSION);
	BarrierDetach(barrier);
	disable_key_normalization(&engine->window.order,
							  pg_atomic_read_u64(toasted_keys));
}

int
engine_claim_partition(Engine *engine)
{
	int index = (int) pg_atomic_fetch_add_u32(&engine->shared->claimed, 1);

	if (index >= engine->partitions.count)
		return engine->partitions.count;
	return locate_arrays(engine->shared).schedule[index];
}

void
engine_share_results(Engine *engine)
{
	engine->results = locate_arrays(engine->shared).results;
	engine->written = true;
}

static void
add_stats(EngineStats *total, const EngineStats *part)
{
	total->rows += part->rows;
	total->groups += part->groups;
	total->peak_memory = Max(total->peak_memory, part->peak_memory);
	total->spilled += part->spilled;
	total->workers += part->workers;
}

void
engine_add_worker_stats(const Engine *engine, EngineStats *stats)
{
	SpinLockAcquire(&engine->shared->mutex);
	add_stats(stats, &engine->shared->stats);
	SpinLockRelease(&engine->shared->mutex);
}

void
publish_worker_stats(Engine *engine, const EngineStats *stats)
{
	SpinLockAcquire(&engine->shared->mutex);
	add_stats(&engine->shared->stats, stats);
	SpinLockRelease(&engine->shared->mutex);
}
