/*
 * counts.h
 *	  The row counts that upsert() and ingest() return.
 */
#ifndef ROWNUM_APPLY_COUNTS_H
#define ROWNUM_APPLY_COUNTS_H

/* The outcomes of batch rows, in the order of the result columns */
typedef enum MergeCounter
{
	MERGE_COUNT_READ, /* the sum of the others */
	MERGE_COUNT_SUPERSEDED,
	MERGE_COUNT_INSERTED,
	MERGE_COUNT_UPDATED,
	MERGE_COUNT_UNCHANGED,
	MERGE_COUNT_DELETED,
	MERGE_COUNT_STALE,
	NUM_MERGE_COUNTERS
} MergeCounter;

typedef struct MergeCounts
{
	int64 of[NUM_MERGE_COUNTERS];
} MergeCounts;

#endif /* ROWNUM_APPLY_COUNTS_H */
