/*
 * step.h
 *	  The planner's representation of a pass through the engine.
 */
#ifndef ROWNUM_PLANNER_STEP_H
#define ROWNUM_PLANNER_STEP_H

#include "nodes/pathnodes.h"

#include "engine/partition/engine.h"

/* One pass through the engine: the windows with equal keys, or DISTINCT ON */
typedef struct RankingStep
{
	List *partition; /* SortGroupClauses */
	List *order;	 /* SortGroupClauses */
	List *functions; /* WindowFuncs */
	bool distinct;	 /* DISTINCT ON, which keeps one row of each group */

	/* Only the last step may drop rows, so only it has these. */
	List *conditions; /* run conditions on the functions of any step */
	Ranking top_by;
	List *bounds;		 /* integer expressions that limit ranking top_by */
	List *bound_offsets; /* -1 for each exclusive bound, otherwise 0 */
} RankingStep;

/* A path that runs one step.  The flags are as in RownumPlanData. */
typedef struct RankingPath
{
	CustomPath path;
	const RankingStep *step;
	double rows_per_group; /* estimated, in the output */
	Path *serial_variant;  /* of a partial path; otherwise NULL */
	bool sorted;
	bool defines_order;
	bool is_fused;
	bool is_input_parallel_safe;
} RankingPath;

/* Returns the ranking that "function" computes, or NUM_RANKINGS if none. */
extern Ranking get_function_ranking(const WindowFunc *function);

/* Returns the zero-based index of the key "clause" in "target", or -1. */
extern int find_sort_column(const PathTarget *target,
							const SortGroupClause *clause);

#endif /* ROWNUM_PLANNER_STEP_H */
