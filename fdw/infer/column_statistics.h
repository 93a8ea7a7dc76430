/*
 * column_statistics.h
 *	  Counts a column's values by value class.
 */
#ifndef ROWNUM_INFER_COLUMN_STATISTICS_H
#define ROWNUM_INFER_COLUMN_STATISTICS_H

#include "base/batch.h"
#include "fdw/convert/value_class.h"

/* The number of values of one class, and the first of them in input order */
typedef struct ClassCounter
{
	uint64 count;
	uint64 position;
	char text[48]; /* may be truncated */
} ClassCounter;

/*
 * The statistics of one column.  All zeros is the initial state.  It contains
 * no pointers, so it can be in shared memory.
 */
typedef struct ColumnStatistics
{
	ClassCounter classes[NUM_VALUE_CLASSES];
	uint32 traits;		/* union of the values' TRAIT_ flags */
	bool mixed_markers; /* there are different NULL markers */
} ColumnStatistics;

/* A column with more unclassified values is text, without a warning. */
#define MAX_OUTLIER_COUNT 20

/* Returns true if the column must be text.  Counting then stops. */
static inline bool
column_statistics_is_text(const ColumnStatistics *statistics)
{
	return statistics->classes[VALUE_OTHER].count > MAX_OUTLIER_COUNT;
}

/*
 * Adds "nrows" values.  The inferred types do not depend on how rows are
 * divided among calls and merges.
 */
extern void column_statistics_add(ColumnStatistics *statistics,
								  const ColumnVector *texts,
								  const uint64 *positions, int nrows);

/* Returns the number of values that are neither NULL nor empty. */
extern uint64
column_statistics_count_values(const ColumnStatistics *statistics);

/* Adds the counts of "from" to "into". */
extern void column_statistics_merge(ColumnStatistics *into,
									const ColumnStatistics *from);

#endif /* ROWNUM_INFER_COLUMN_STATISTICS_H */
