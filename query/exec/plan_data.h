/*
 * plan_data.h
 *	  The contents of the plan node, which the planner writes and the executor
 *	  reads.
 *
 * The node is a CustomScan whose input is its outer plan.  Its scan tuple has
 * the input's columns, then one column for each window function.  custom_exprs
 * holds the bounds: integer expressions that limit one ranking.
 */
#ifndef ROWNUM_EXEC_PLAN_DATA_H
#define ROWNUM_EXEC_PLAN_DATA_H

#include "nodes/plannodes.h"

#include "engine/partition/engine.h"

#define ROWNUM_NODE_NAME "Rownum"

/* The contents of custom_private */
typedef struct RownumPlanData
{
	EngineKey *keys; /* the partition keys, then the order keys */
	int partition_key_count;
	int order_key_count;

	List *rankings;		 /* integer list: each window function's Ranking */
	Ranking top_by;		 /* the ranking that the bounds limit */
	List *bound_offsets; /* integer list: -1 if a bound is exclusive, else 0 */

	bool is_distinct;	/* it implements DISTINCT ON */
	bool is_sorted;		/* groups are returned in key order */
	bool defines_order; /* it is sorted for its query level's ORDER BY */
	bool is_fused; /* it reads the files of its outer ForeignScan itself */
	bool is_input_parallel_safe; /* workers may evaluate that scan's
									expressions */

	List *explain_columns; /* the scan tuple's target list, for EXPLAIN */
} RownumPlanData;

/* Returns "data" as a custom_private list, which copyObject() can copy. */
extern List *pack_rownum_plan_data(const RownumPlanData *data);

/* Returns the data in plan->custom_private.  Its lists point into "plan". */
extern RownumPlanData unpack_rownum_plan_data(const CustomScan *plan);

/*
 * Returns the largest number that satisfies a bound, or 0 if none does.
 * "value" has the integer type "type", and "offset" is from bound_offsets.
 */
extern int64 convert_bound_to_top(Datum value, bool isnull, Oid type,
								  int offset);

#endif /* ROWNUM_EXEC_PLAN_DATA_H */
