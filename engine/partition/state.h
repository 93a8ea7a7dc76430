/*
 * state.h
 *	  The engine's state, private to engine/partition/.
 */
#ifndef ROWNUM_PARTITION_STATE_H
#define ROWNUM_PARTITION_STATE_H

#include "port/atomics.h"
#include "storage/barrier.h"
#include "storage/sharedfileset.h"
#include "utils/memutils.h"

#include "base/batch_sink.h"
#include "engine/partition/run_merge.h"
#include "engine/partition/top_filter.h"

/* The header of the shared segment; shared.c lays out the rest. */
typedef struct EngineShared
{
	EngineSpec spec; /* without its pointers */
	int ncolumns;
	int npartitions;
	int nprocesses;

	SharedFileSet fileset;
	Barrier input;
	pg_atomic_uint32 attached;
	pg_atomic_uint32 claimed;	   /* hash partitions */
	pg_atomic_uint64 toasted_keys; /* the union of the processes' masks */

	slock_t mutex;
	EngineStats stats; /* of the workers that have finished */
} EngineShared;

typedef struct EngineSink
{
	BatchSink callbacks;
	Engine *engine;
} EngineSink;

struct Engine
{
	MemoryContext memory;
	Size memory_limit;
	EngineSpec spec; /* without its columns */
	Oid *types;
	RowLayout *layout;
	WindowKeys window;
	SpillFiles spill;
	HashPartitionSet partitions;
	EngineStats stats;

	/* Input */
	EngineSink sink;
	EngineSink unranked_sink;
	MemoryContext batch_memory;
	char *encoded;
	Size encoded_size;
	TopFilter *top;
	bool is_prefiltered;  /* the top filter left one row per group */
	uint64 encoded_bytes; /* an upper bound on the size of all rows so far */
	uint64 toasted_keys;  /* a mask of the order keys with a toasted value */

	/* Parallel operation */
	int deferred_workers; /* see engine_defer_workers() */
	dsm_segment *segment;
	EngineShared *shared;

	/* Output */
	int claimed;		/* index of the next hash partition */
	SortedRun *results; /* by hash partition; empty if not written */
	bool written;		/* "results" must be returned last */
	int next_result;
	SortEntry *next_entry; /* the current rows, unless "merge" is set */
	SortEntry *end_entry;
	RunMerge *merge;
	EngineRow row;
};

static inline void
engine_update_peak_memory(Engine *engine)
{
	Size allocated = MemoryContextMemAllocated(engine->memory, true);

	engine->stats.peak_memory = Max(engine->stats.peak_memory, allocated);
}

#endif /* ROWNUM_PARTITION_STATE_H */
