/*
 * run_merge.h
 *	  Merges sorted runs from temporary files.
 */
#ifndef ROWNUM_PARTITION_RUN_MERGE_H
#define ROWNUM_PARTITION_RUN_MERGE_H

#include "engine/partition/spill.h"
#include "engine/window/window.h"

typedef struct RunMerge RunMerge;

/*
 * Starts merging "runs", which are in sort_rows_by_group() order, with
 * about "memory" bytes of buffers.  "disjoint" means that no group spans
 * runs.  Overwrites "runs".
 */
extern RunMerge *run_merge_begin(const WindowKeys *window, SpillFiles *spill,
								 SortedRun *runs, int nruns, bool disjoint,
								 Size memory);

/* Returns the next marked row, valid until the next call, or NULL. */
extern PackedRow *run_merge_next(RunMerge *merge);

/* Frees "merge". */
extern void run_merge_end(RunMerge *merge);

#endif /* ROWNUM_PARTITION_RUN_MERGE_H */
