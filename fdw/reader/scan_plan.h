/*
 * scan_plan.h
 *	  What the planning and the execution of a foreign scan share.
 */
#ifndef ROWNUM_READER_SCAN_PLAN_H
#define ROWNUM_READER_SCAN_PLAN_H

#include "nodes/plannodes.h"

#include "fdw/reader/reader.h"

/* The contents of a ForeignScan's fdw_private */
typedef struct ForeignScanData
{
	List *attnums; /* the columns to read, in ascending order */
} ForeignScanData;

/* Returns "data" as an fdw_private list, which copyObject() can copy. */
extern List *pack_foreign_scan_data(const ForeignScanData *data);

/* Returns the data in plan->fdw_private.  It points into "plan". */
extern ForeignScanData unpack_foreign_scan_data(const ForeignScan *plan);

/* Returns the attribute numbers of the columns that are not dropped. */
extern List *get_all_attnums(TupleDesc columns);

/*
 * Returns, in ascending order, the attribute numbers of the user columns of
 * "table" that "expressions" reference through Vars with "varno".
 */
extern List *get_used_attnums(List *expressions, Index varno, Relation table);

/* Returns a reader of the columns in "attnums", none of them deferred. */
extern Reader *create_attnums_reader(Relation table, List *attnums);

/*
 * Returns the divisor for the work of a partial path, like the static function
 * get_parallel_divisor() in costsize.c, or 1 if "worker_count" is 0.
 */
extern double compute_parallel_divisor(int worker_count);

#endif /* ROWNUM_READER_SCAN_PLAN_H */
