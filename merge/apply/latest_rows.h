/*
 * latest_rows.h
 *	  Stages the batch rows whose merge action must be resolved.
 *
 * These are each key's latest row or, in a batch of several files, its latest
 * row in each file.  Each is followed by the superseded rows that provide its
 * absent columns.
 */
#ifndef ROWNUM_APPLY_LATEST_ROWS_H
#define ROWNUM_APPLY_LATEST_ROWS_H

#include "merge/apply/counts.h"
#include "merge/apply/staging_table.h"
#include "merge/rules/rules.h"

/* The columns of the staging table, which is sorted by key and then file */
enum
{
	LATEST_ROW_KEY_NUMBER, /* counted from 1 */
	LATEST_ROW_IS_LAST,	   /* the key's last staged row */
	LATEST_ROW_CONTINUES,  /* the next row belongs to the same change */
	LATEST_ROW_POSITION,
	LATEST_ROW_VALUES
};

typedef struct LatestRows
{
	StagingTable *staging;
	int64 key_count;
	SortSupportData *orders; /* one for each key column */
} LatestRows;

/*
 * Reads "batch" with the "spec" from merge_rules_create(), and stages its
 * latest rows.  Sets the read and superseded counters of "counts".
 */
extern LatestRows find_latest_rows(MergeRules *rules, RelationInput *batch,
								   EngineSpec *spec, MergeCounts *counts);

/* Returns the index in apply_batch()'s "counts" for the row at "position". */
static inline int
get_counts_index(const RelationInput *batch, uint64 position)
{
	return batch->files != NULL ? POSITION_FILE(position) : 0;
}

#endif /* ROWNUM_APPLY_LATEST_ROWS_H */
