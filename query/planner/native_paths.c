/*
 * native_paths.c
 *	  Decides whether PostgreSQL's own paths for a window or DISTINCT ON are
 *	  preferable to the plan node.
 */
#include "postgres.h"

#include "base/compat.h"
#include "query/planner/native_paths.h"
#include "query/planner/path_properties.h"

/* A fast-start path's startup cost is below this fraction of its total. */
#define EARLY_STARTUP_FRACTION 0.25

/* Returns the first path below the WindowAgg and Unique paths of "path". */
static const Path *
get_native_input(const Path *path)
{
	for (;;)
	{
		if (IsA(path, WindowAggPath))
			path = ((const WindowAggPath *) path)->subpath;
		else if (IsA(path, UpperUniquePath))
			path = ((const UpperUniquePath *) path)->subpath;
		else
			return path;
	}
}

bool
is_native_path_streaming(const RelOptInfo *output_rel, List *steps,
						 bool is_file_input)
{
	const RankingStep *step = linitial(steps);
	const Path *input = get_native_input(linitial(output_rel->pathlist));

	if (is_file_input && reorders_input(input))
		return false;
	if (input->pathkeys == NIL)
		return !is_file_input || !contains_gather(input);
	if (list_length(steps) == 1 && step->partition == NIL &&
		step->order == NIL)
		return true;
	return is_ordered_by_index(input);
}

bool
is_native_top_cheaper(const Path *native, const Path *top_path,
					  double input_rows)
{
	Cost run_cost = native->total_cost - native->startup_cost;

	return count_disabled_nodes(native) == 0 &&
		   native->startup_cost + run_cost * top_path->rows / input_rows <
			   top_path->total_cost;
}

bool
may_parent_stop_early(const PlannerInfo *root)
{
	while ((root = root->parent_root) != NULL)
	{
		const Query *query = root->parse;

		if (bms_membership(root->all_baserels) == BMS_MULTIPLE)
			return true;
		if (query->hasAggs && query->groupClause == NIL)
			return false;
		if (root->tuple_fraction > 0 || query->limitCount != NULL)
			return true;
	}
	return false;
}

bool
has_fast_start_path(const RelOptInfo *rel)
{
	ListCell *cell;

	foreach(cell, rel->pathlist)
	{
		const Path *path = lfirst(cell);

		if (count_disabled_nodes(path) == 0 &&
			path->startup_cost < EARLY_STARTUP_FRACTION * path->total_cost)
			return true;
	}
	return false;
}

void
remove_native_paths(RelOptInfo *rel)
{
	ListCell *cell;

	foreach(cell, rel->pathlist)
		if (!IsA(lfirst(cell), CustomPath) && !IsA(lfirst(cell), ForeignPath))
			rel->pathlist = foreach_delete_current(rel->pathlist, cell);
}
