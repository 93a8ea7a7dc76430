/*
 * types.h
 *	  The types of the engine's interface; see engine/partition/engine.h.
 */
#ifndef ROWNUM_CORE_TYPES_H
#define ROWNUM_CORE_TYPES_H

#include "access/tupdesc.h"

typedef struct Engine Engine;

typedef struct EngineKey
{
	int column; /* zero-based */
	Oid sortop; /* a btree "<" or ">", which also implies the equality */
	Oid collation;
	bool nulls_first;
} EngineKey;

typedef enum Ranking
{
	RANKING_ROW_NUMBER,
	RANKING_RANK,
	RANKING_DENSE_RANK
} Ranking;

#define NUM_RANKINGS (RANKING_DENSE_RANK + 1)

#define ENGINE_KEEP_ALL PG_INT64_MAX

/* Bytes per row besides its values, for estimating the input size */
#define ROW_OVERHEAD 24

typedef struct EngineSpec
{
	TupleDesc columns; /* no dropped columns, and no cstrings */

	/*
	 * The partition keys, then the order keys.  With no keys, rows are
	 * returned in position order.
	 */
	const EngineKey *keys;
	int npartition_keys;
	int norder_keys;

	bool later_first; /* ties sort by descending position */
	bool sorted;	  /* return groups in key order */
	bool find_peers;  /* compute rank and dense rank */

	int64 top;		/* the highest number to keep, or ENGINE_KEEP_ALL */
	Ranking top_by; /* the numbering that "top" limits */

	bool half_memory;	   /* shares the memory limit with another engine */
	double expected_bytes; /* input size estimate; affects only speed */
} EngineSpec;

/* A row of output, valid until the next call of engine_next_row() */
typedef struct EngineRow
{
	Datum *values;
	bool *nulls;
	uint64 position;
	int64 numbers[NUM_RANKINGS];
	bool starts_group;
	bool unranked;
} EngineRow;

typedef struct EngineStats
{
	uint64 rows; /* input rows */
	uint64 groups;
	uint64 peak_memory; /* bytes; the maximum over the processes */
	uint64 spilled;		/* bytes written to temporary files */
	int workers;
} EngineStats;

#endif /* ROWNUM_CORE_TYPES_H */
