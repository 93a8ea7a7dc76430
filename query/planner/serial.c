/*
 * serial.c
 *	  Finds or rebuilds a path over files that has no Gather.
 *
 * Gather interleaves its workers' rows, so ties above it would not keep input
 * order.  The planner may have discarded the serial path for a cheaper Gather,
 * and appends only the cheapest path of each child.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"

#include "base/compat.h"
#include "query/planner/path_properties.h"
#include "query/planner/serial.h"
#include "query/planner/step.h"

static Path *find_serial_path(PlannerInfo *root, RelOptInfo *rel);
static Path *remove_gather(PlannerInfo *root, Path *path);

/* Appends serial paths of the children of "rel", which produce "target". */
static Path *
make_serial_append(PlannerInfo *root, RelOptInfo *rel, PathTarget *target)
{
	List *inputs = NIL;
	Path *path;
	ListCell *cell;

	foreach(cell, root->append_rel_list)
	{
		const AppendRelInfo *append_info = lfirst(cell);
		RelOptInfo *child = root->simple_rel_array[append_info->child_relid];

		if (append_info->parent_relid == rel->relid && child != NULL &&
			!IS_DUMMY_REL(child))
			inputs = lappend(inputs, get_serial_path(root, child));
	}
	path = (Path *) create_append_path(root, rel, inputs, NIL, NIL, NULL, 0,
									   false, -1);
	path->pathtarget = target;
	return path;
}

static Path *
make_serial_subquery_scan(PlannerInfo *root, const SubqueryScanPath *scan)
{
	RelOptInfo *rel = scan->path.parent;
	RelOptInfo *final_rel =
		fetch_upper_rel(rel->subroot, UPPERREL_FINAL, NULL);
	Path *input = find_serial_path(rel->subroot, final_rel);

	if (input == NULL)
		return NULL;
	return (Path *) create_plain_subqueryscan_path(root, rel, input, NIL);
}

/* A partial scan differs from a serial one only in sharing its files. */
static Path *
make_serial_scan(const ForeignPath *scan)
{
	ForeignPath *copy = makeNode(ForeignPath);

	*copy = *scan;
	copy->path.parallel_aware = false;
	copy->path.parallel_workers = 0;
	copy->path.rows = scan->path.parent->rows;
	return &copy->path;
}

static Path *
make_serial_limit(PlannerInfo *root, const LimitPath *limit)
{
	Path *input = remove_gather(root, limit->subpath);
	LimitPath *copy;

	if (input == NULL)
		return NULL;
	copy = makeNode(LimitPath);
	*copy = *limit;
	copy->subpath = input;
	return &copy->path;
}

/*
 * Returns true if an ORDER BY might rely on the order of "path".  Below a
 * window or DISTINCT ON it cannot, and a step's serial variant has the step's
 * order.
 */
static bool
is_order_required(const PlannerInfo *root, const Path *path)
{
	const Query *query = root->parse;

	if (path->pathkeys == NIL)
		return false;
	if (IS_UPPER_REL(path->parent))
		return IsA(path, SortPath) || IsA(path, IncrementalSortPath);
	return !query->hasWindowFuncs && !query->hasDistinctOn &&
		   query->sortClause != NIL;
}

/*
 * Returns an equivalent of "path" with no Gather, or NULL if it contains a
 * path type that cannot be rebuilt.
 */
static Path *
remove_gather(PlannerInfo *root, Path *path)
{
	RelOptInfo *rel = path->parent;
	Path *input = NULL;

	check_stack_depth();
	if (is_order_required(root, path))
		return NULL;

	/* Partitions, unlike other children, compute the query level's target. */
	if (IS_PARTITIONED_REL(rel))
		input = make_serial_append(root, rel, rel->reltarget);
	else if (IsA(path, GatherPath) || IsA(path, GatherMergePath))
		input = remove_gather(root, get_gather_input(path));
	else if (IsA(path, SortPath) || IsA(path, IncrementalSortPath))
		input = remove_gather(root, ((SortPath *) path)->subpath);
	else if (IsA(path, CustomPath) && is_ranking_path(path))
		input = ((RankingPath *) path)->serial_variant;
	else if (IsA(path, ProjectionPath))
		input = remove_gather(root, ((ProjectionPath *) path)->subpath);
	else if (IsA(path, LimitPath))
		input = make_serial_limit(root, (LimitPath *) path);
	else if (IsA(path, SubqueryScanPath) && path->param_info == NULL)
		input = make_serial_subquery_scan(root, (SubqueryScanPath *) path);
	else if (IsA(path, AppendPath) && IS_SIMPLE_REL(rel))
		input = make_serial_append(root, rel, path->pathtarget);
	else if (IsA(path, ForeignPath))
		input = make_serial_scan((ForeignPath *) path);

	if (input == NULL || input->pathtarget == path->pathtarget)
		return input;
	return (Path *) create_projection_path(root, path->parent, input,
										   path->pathtarget);
}

/* Returns NULL if "rel" has no serial path and none can be rebuilt. */
static Path *
find_serial_path(PlannerInfo *root, RelOptInfo *rel)
{
	ListCell *cell;

	foreach(cell, rel->pathlist)
		if (!contains_gather(lfirst(cell)))
			return lfirst(cell);
	return remove_gather(root, rel->cheapest_total_path);
}

Path *
get_serial_path(PlannerInfo *root, RelOptInfo *rel)
{
	Path *path = find_serial_path(root, rel);

	return path != NULL ? path : rel->cheapest_total_path;
}
