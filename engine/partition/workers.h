/*
 * workers.h
 *	  Runs an engine on its own workers, for callers outside a parallel
 *	  plan.
 */
#ifndef ROWNUM_PARTITION_WORKERS_H
#define ROWNUM_PARTITION_WORKERS_H

#include "base/workers.h"
#include "engine/partition/engine.h"

/*
 * Input that the leader and the workers read together.  The area and the
 * leader's callbacks are as in ParallelJob.  No callback ends the input.
 */
typedef struct EngineParallelInput
{
	Size area_size;
	void (*initialize_area)(void *area, void *argument);

	/* Appends the leader's part of the input to "engine". */
	void (*append_in_leader)(Engine *engine, void *argument);

	/* Appends a worker's part.  Needs REGISTER_WORKER_FUNCTION. */
	void (*append_in_worker)(Engine *engine, void *area);

	void (*collect_results)(void *area, void *argument);
	void *argument;
} EngineParallelInput;

/*
 * Replaces engine_end_input() after engine_share().  Append the rows that
 * only the leader can read first, outside parallel mode; "input" is NULL
 * if there are no others.  On return, the workers have exited, parallel
 * mode has ended, and engine_next_row() returns every group to the leader.
 */
extern void engine_run_workers(Engine *engine,
							   const EngineParallelInput *input);

/*
 * Replaces engine_share() for input that only the leader reads and whose
 * size is uncertain.  Call it before appending any row.
 */
extern void engine_defer_workers(Engine *engine, int max_workers);

/*
 * Replaces engine_run_workers() after engine_defer_workers().  Launches up
 * to "max_workers" workers if the size of the appended rows justifies
 * them.
 */
extern void engine_end_deferred_input(Engine *engine);

#endif /* ROWNUM_PARTITION_WORKERS_H */
