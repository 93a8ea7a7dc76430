/*
 * paths.c
 *	  Adds the paths that run a query level's steps in the engine.
 *
 * There are up to four: serial or partial, each sorted or unsorted.  A partial
 * path returns complete groups, so a join or aggregate above it can run in the
 * workers.  A serial path starts the engine's own workers.
 *
 * For input from files, ties must keep input order.  These paths then replace
 * PostgreSQL's, and read only an input path that has that order.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/tlist.h"

#include "base/workers.h"
#include "query/planner/cost.h"
#include "query/planner/native_paths.h"
#include "query/planner/partial.h"
#include "query/planner/paths.h"
#include "query/planner/plan.h"
#include "query/planner/serial.h"
#include "query/planner/step_input.h"

/*
 * Returns a copy of "step" with its partition keys in the order of the ORDER
 * BY of "query".  Any order of those keys forms the same groups.
 */
static RankingStep *
align_partition_keys(const RankingStep *step, const Query *query)
{
	RankingStep *aligned = palloc(sizeof(RankingStep));
	List *remaining = list_copy(step->partition);
	List *leading = NIL;
	ListCell *cell;

	foreach(cell, query->sortClause)
	{
		SortGroupClause *requested = lfirst(cell);
		SortGroupClause *key = get_sortgroupref_clause_noerr(
			requested->tleSortGroupRef, remaining);

		if (key == NULL || key->eqop != requested->eqop)
			break;
		leading = lappend(leading, requested);
		remaining = list_delete_ptr(remaining, key);
	}
	*aligned = *step;
	aligned->partition = list_concat(leading, remaining);
	return aligned;
}

static PathTarget *
add_functions_to_target(PlannerInfo *root, PathTarget *input, List *functions)
{
	PathTarget *target = copy_pathtarget(input);

	add_new_columns_to_pathtarget(target, functions);
	return set_pathtarget_cost_width(root, target);
}

/*
 * Returns the last of a chain of paths, one for each of "steps".  That path
 * computes "target", in key order if "sorted".
 */
static Path *
make_step_paths(PlannerInfo *root, RelOptInfo *rel, StepInput input,
				List *steps, PathTarget *target, bool sorted)
{
	ListCell *cell;

	foreach(cell, steps)
	{
		const RankingStep *step =
			align_partition_keys(lfirst(cell), root->parse);
		bool is_last = lnext(steps, cell) == NULL;
		RankingPath *ranking_path =
			(RankingPath *) newNode(sizeof(RankingPath), T_CustomPath);
		Path *path = &ranking_path->path.path;

		ranking_path->step = step;
		ranking_path->sorted = is_last && sorted;
		ranking_path->defines_order =
			ranking_path->sorted && root->parse->sortClause != NIL &&
			(step->distinct || root->parse->distinctClause == NIL);
		ranking_path->is_fused = input.is_fused;
		ranking_path->is_input_parallel_safe = input.is_input_parallel_safe;
		ranking_path->path.flags = CUSTOMPATH_SUPPORT_PROJECTION;
		ranking_path->path.custom_paths = list_make1(input.path);
		ranking_path->path.methods = &ranking_path_methods;

		path->pathtype = T_CustomScan;
		path->parent = rel;
		path->pathtarget =
			is_last ? target
					: add_functions_to_target(root, input.path->pathtarget,
											  step->functions);
		if (ranking_path->sorted)
			path->pathkeys = make_pathkeys_for_sortclauses(
				root, list_concat_copy(step->partition, step->order),
				root->processed_tlist);

		/*
		 * Copies of a serial path in several workers could order ties
		 * differently.
		 */
		path->parallel_aware = path->parallel_safe = input.is_partial;
		if (input.is_partial)
			path->parallel_workers = input.cost_path->parallel_workers;
		if (input.is_partial && input.is_fused)
			path->parallel_workers = limit_workers_to_cpus(
				path->parallel_workers, parallel_leader_participation);
		cost_ranking_path(root, ranking_path, input.cost_path, input.rows);

		input.cost_path = input.path = path;
		input.is_fused = input.is_input_parallel_safe = false;
	}
	return input.path;
}

/*
 * Replaces WindowFuncs with constants.  PostgreSQL treats them as parallel
 * restricted because each worker would number its own rows.  A partial step
 * numbers each row once, so only the enclosing expressions matter.
 */
static Node *
hide_window_functions(Node *node, void *context)
{
	if (node != NULL && IsA(node, WindowFunc))
		return (Node *) makeNullConst(exprType(node), -1, InvalidOid);
	return expression_tree_mutator(node, hide_window_functions, context);
}

/*
 * Returns true if workers may evaluate "target" and the conditions of "last".
 */
static bool
is_output_parallel_safe(PlannerInfo *root, const RankingStep *last,
						PathTarget *target)
{
	List *expressions = list_concat_copy(target->exprs, last->conditions);

	return is_parallel_safe(root,
							hide_window_functions((Node *) expressions, NULL));
}

static Path *
make_partial_step_paths(PlannerInfo *root, RelOptInfo *rel,
						const StepInput *serial, const StepInput *partial,
						List *steps, PathTarget *target, bool sorted)
{
	Path *path = make_step_paths(root, rel, *partial, steps, target, sorted);

	((RankingPath *) path)->serial_variant =
		make_step_paths(root, rel, *serial, steps, target, sorted);
	return path;
}

/*
 * Adds the serial path and, unless partial->path is NULL, the partial paths.
 */
static void
add_path_variants(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *rel,
				  const StepInput *serial, const StepInput *partial,
				  List *steps, bool sorted)
{
	PathTarget *target = root->upper_targets[stage];
	Path *path = make_step_paths(root, rel, *serial, steps, target, sorted);
	double rows = path->rows;

	add_path(rel, path);
	if (partial->path == NULL)
		return;

	add_partial_path(get_partial_rel(root, stage),
					 make_partial_step_paths(root, rel, serial, partial, steps,
											 target, sorted));
	if (may_rescan_subquery(root->parent_root, false))
		return;

	/*
	 * add_path() may free a dominated path, so each list needs its own copy.
	 */
	if (rel->consider_parallel)
		add_partial_path(rel,
						 make_partial_step_paths(root, rel, serial, partial,
												 steps, target, sorted));
	path = make_partial_step_paths(root, rel, serial, partial, steps, target,
								   sorted);
	if (path->pathkeys == NIL)
		add_path(rel, (Path *) create_gather_path(root, rel, path, target,
												  NULL, &rows));
	else
		add_path(rel, (Path *) create_gather_merge_path(root, rel, path,
														target, path->pathkeys,
														NULL, &rows));
}

/*
 * Returns true if some query level requests an order that "step" might
 * provide.  Of two paths with similar costs the planner keeps the sorted one,
 * so a sorted path is added only then.
 */
static bool
is_sorted_output_useful(const PlannerInfo *root, const RankingStep *step)
{
	const Query *query = root->parse;
	List *requested =
		query->sortClause ? query->sortClause : query->distinctClause;

	if (query->sortClause != NIL || (requested != NIL && !step->distinct))
		return get_sortgroupref_clause_noerr(
				   linitial_node(SortGroupClause, requested)->tleSortGroupRef,
				   step->partition) != NULL;
	while ((root = root->parent_root) != NULL)
		if (root->query_pathkeys != NIL)
			return true;
	return false;
}

/* Returns true if the costs of the paths of "rel" hide an early stop. */
static bool
should_keep_native_paths(PlannerInfo *root, RelOptInfo *rel,
						 const StepInput *serial, List *steps,
						 PathTarget *target)
{
	const RankingStep *last = llast(steps);

	if (last->partition == NIL && last->bounds != NIL &&
		is_native_top_cheaper(
			linitial(rel->pathlist),
			make_step_paths(root, rel, *serial, steps, target, true),
			serial->rows))
		return true;
	return may_parent_stop_early(root) && has_fast_start_path(rel);
}

void
add_ranking_paths(PlannerInfo *root, UpperRelationKind stage,
				  RelOptInfo *input_rel, RelOptInfo *output_rel, List *steps)
{
	const RankingStep *last = llast(steps);
	PathTarget *target = root->upper_targets[stage];
	bool is_file_input = reads_only_files(root);
	Path *input = is_file_input ? get_serial_path(root, input_rel)
								: input_rel->cheapest_total_path;
	StepInput serial = {
		.path = input, .cost_path = input, .rows = input->rows};
	StepInput partial = {};

	if (!is_supported_input_target(input->pathtarget, steps) ||
		is_native_path_streaming(output_rel, steps, is_file_input))
		return;
	if (is_file_input)
		remove_native_paths(output_rel);
	else if (should_keep_native_paths(root, output_rel, &serial, steps,
									  target))
		return;

	try_fuse_scan(root, input_rel, &serial);
	if (is_output_parallel_safe(root, last, target))
		partial = choose_partial_input(root, input_rel, &serial, steps,
									   is_file_input);

	/* With no partition keys, the output is always sorted. */
	if (last->partition != NIL)
		add_path_variants(root, stage, output_rel, &serial, &partial, steps,
						  false);
	if (last->partition == NIL || is_sorted_output_useful(root, last))
		add_path_variants(root, stage, output_rel, &serial, &partial, steps,
						  true);
}
