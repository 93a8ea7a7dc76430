/*
 * shared.h
 *	  The shared memory and synchronization of a parallel engine.
 */
#ifndef ROWNUM_PARTITION_SHARED_H
#define ROWNUM_PARTITION_SHARED_H

#include "engine/partition/state.h"

/* Creates and joins a segment for the leader and "nworkers" workers. */
extern dsm_handle create_engine_segment(Engine *engine, int nworkers);

/*
 * Maps the segment of "handle", and sets *spec and *types to the leader's.
 * Their arrays point into the segment.
 */
extern dsm_segment *map_engine_segment(dsm_handle handle, EngineSpec *spec,
									   const Oid **types);

/* Assigns "engine" the next process number of "segment". */
extern void join_engine_segment(Engine *engine, dsm_segment *segment);

/* Attaches to the input barrier.  Returns false if the input has ended. */
extern bool join_shared_input(Engine *engine);

/*
 * Returns true if other processes take part in the unfinished input phase.
 */
extern bool has_concurrent_input(Engine *engine);

/* Waits until hash partitions can be claimed, and leaves the barrier. */
extern void engine_wait_for_input(Engine *engine);

/*
 * Claims a hash partition.  Returns its index, or their count if none is
 * left.
 */
extern int engine_claim_partition(Engine *engine);

/* Points engine->results at the array that all processes share. */
extern void engine_share_results(Engine *engine);

/* Adds a finished worker's "stats" to the shared totals. */
extern void publish_worker_stats(Engine *engine, const EngineStats *stats);

/* Adds the shared totals of the finished workers to "stats". */
extern void engine_add_worker_stats(const Engine *engine, EngineStats *stats);

#endif /* ROWNUM_PARTITION_SHARED_H */
