/*
 * path_properties.c
 *	  Classifies paths.
 */
#include "postgres.h"

#include "query/planner/path_properties.h"
#include "query/planner/plan.h"
#include "query/planner/step.h"

const Path *
skip_projections(const Path *path)
{
	for (;;)
	{
		if (IsA(path, ProjectionPath))
			path = ((const ProjectionPath *) path)->subpath;
		else if (IsA(path, SubqueryScanPath))
			path = ((const SubqueryScanPath *) path)->subpath;
		else
			return path;
	}
}

bool
is_gather(const Path *path)
{
	path = skip_projections(path);
	return IsA(path, GatherPath) || IsA(path, GatherMergePath);
}

Path *
get_gather_input(const Path *path)
{
	if (IsA(path, GatherPath))
		return ((const GatherPath *) path)->subpath;
	Assert(IsA(path, GatherMergePath));
	return ((const GatherMergePath *) path)->subpath;
}

bool
is_ranking_path(const Path *path)
{
	path = skip_projections(path);
	return IsA(path, CustomPath) &&
		   ((const CustomPath *) path)->methods == &ranking_path_methods;
}

bool
reorders_input(const Path *path)
{
	return is_ranking_path(path) &&
		   !((const RankingPath *) skip_projections(path))->defines_order;
}

/* Returns NIL unless "path" is an Append or Merge Append. */
static List *
get_append_inputs(const Path *path)
{
	if (IsA(path, AppendPath))
		return ((const AppendPath *) path)->subpaths;
	if (IsA(path, MergeAppendPath))
		return ((const MergeAppendPath *) path)->subpaths;
	return NIL;
}

bool
contains_gather(const Path *path)
{
	ListCell *cell;

	path = skip_projections(path);
	if (IsA(path, LimitPath))
		return contains_gather(((const LimitPath *) path)->subpath);
	foreach(cell, get_append_inputs(path))
		if (contains_gather(lfirst(cell)))
			return true;
	return is_gather(path);
}

bool
is_ordered_by_index(const Path *path)
{
	List *inputs;
	ListCell *cell;

	path = skip_projections(path);
	if (path->pathkeys == NIL)
		return false;
	if (is_gather(path))
		return is_ordered_by_index(get_gather_input(path));
	inputs = get_append_inputs(path);
	foreach(cell, inputs)
		if (!is_ordered_by_index(lfirst(cell)))
			return false;
	return inputs != NIL || IsA(path, IndexPath);
}

bool
is_driven_by_index(const Path *path)
{
	List *inputs;
	ListCell *cell;

	path = skip_projections(path);
	if (IsA(path, IndexPath))
		return ((const IndexPath *) path)->indexclauses != NIL;
	if (IsA(path, NestPath) || IsA(path, HashPath) || IsA(path, MergePath))
		inputs = list_make2(((const JoinPath *) path)->outerjoinpath,
							((const JoinPath *) path)->innerjoinpath);
	else
		inputs = get_append_inputs(path);
	foreach(cell, inputs)
		if (is_driven_by_index(lfirst(cell)))
			return true;
	return IsA(path, BitmapHeapPath);
}
