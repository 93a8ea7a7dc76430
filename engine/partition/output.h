/*
 * output.h
 *	  Sorts the engine's hash partitions and supplies their rows.
 */
#ifndef ROWNUM_PARTITION_OUTPUT_H
#define ROWNUM_PARTITION_OUTPUT_H

#include "miscadmin.h"

#include "engine/partition/state.h"

#define OUTPUT_PREFETCH_DISTANCE 8

/*
 * If one hash partition has most of this process's rows, sorts those into
 * runs, so that the process that claims it only has to merge.
 */
extern void engine_sort_skewed_partition(Engine *engine);

/*
 * Claims hash partitions until none is left, and writes each as a sorted
 * run in engine->results.
 */
extern void engine_write_results(Engine *engine);

/*
 * Makes the next hash partition or result runs current.  Returns false at
 * the end of the output.
 */
extern bool engine_load_more_rows(Engine *engine);

/* Returns the next of the current rows, or NULL after the last. */
static inline PackedRow *
engine_fetch_current_row(Engine *engine)
{
	PackedRow *row;

	CHECK_FOR_INTERRUPTS();
	if (engine->next_entry < engine->end_entry)
	{
		if (engine->end_entry - engine->next_entry > OUTPUT_PREFETCH_DISTANCE)
			__builtin_prefetch(
				engine->next_entry[OUTPUT_PREFETCH_DISTANCE].row);
		return engine->next_entry++->row;
	}
	if (engine->merge == NULL)
		return NULL;
	row = run_merge_next(engine->merge);
	if (row == NULL)
	{
		run_merge_end(engine->merge);
		engine->merge = NULL;
	}
	return row;
}

#endif /* ROWNUM_PARTITION_OUTPUT_H */
