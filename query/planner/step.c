/*
 * step.c
 *	  Looks up the functions and keys of a step.
 */
#include "postgres.h"

#include "utils/fmgroids.h"

#include "query/planner/step.h"

Ranking
get_function_ranking(const WindowFunc *function)
{
	switch (function->winfnoid)
	{
		case F_ROW_NUMBER:
			return RANKING_ROW_NUMBER;
		case F_RANK_:
			return RANKING_RANK;
		case F_DENSE_RANK_:
			return RANKING_DENSE_RANK;
		default:
			return NUM_RANKINGS;
	}
}

int
find_sort_column(const PathTarget *target, const SortGroupClause *clause)
{
	for (int i = 0; i < list_length(target->exprs); i++)
		if (get_pathtarget_sortgroupref(target, i) == clause->tleSortGroupRef)
			return i;
	return -1;
}
