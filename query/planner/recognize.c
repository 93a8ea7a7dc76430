/*
 * recognize.c
 *	  Finds the windows and DISTINCT ON clauses that the engine can run.
 */
#include "postgres.h"

#include "optimizer/clauses.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "base/compat.h"
#include "query/planner/recognize.h"

/*
 * Returns the run conditions of all windows.  PostgreSQL turns an outer filter
 * such as "n <= 3" into a run condition, and may drop the filter.
 *
 * This relies on PostgreSQL's internals: the conditions are read from its own
 * path, which must consist of WindowAggPaths and sorts.
 * sql/planner_internals.sql tests that.
 */
static List *
find_run_conditions(const RelOptInfo *window_rel)
{
	const Path *path = linitial(window_rel->pathlist);
	List *conditions = NIL;

	while (path->parent == window_rel)
	{
		if (IsA(path, WindowAggPath))
		{
			const WindowAggPath *window = (const WindowAggPath *) path;

			conditions = list_concat(conditions, get_run_conditions(window));
			path = window->subpath;
		}
		else
		{
			Assert(IsA(path, SortPath) || IsA(path, IncrementalSortPath));
			path = ((const SortPath *) path)->subpath;
		}
	}
	return conditions;
}

/*
 * If "condition" is an upper bound on a function of "step", sets *bound and
 * *offset and returns the function's ranking.  Otherwise returns NUM_RANKINGS.
 */
static Ranking
match_bound(const RankingStep *step, const OpExpr *condition, Expr **bound,
			int *offset)
{
	bool commuted = !list_member(step->functions, linitial(condition->args));
	Node *function = list_nth(condition->args, commuted ? 1 : 0);

	if (!list_member(step->functions, function))
		return NUM_RANKINGS;
	*bound = list_nth(condition->args, commuted ? 0 : 1);
	switch (get_opcode(commuted ? get_commutator(condition->opno)
								: condition->opno))
	{
		case F_INT8LT:
		case F_INT84LT:
		case F_INT82LT:
			*offset = -1;
			return get_function_ranking((WindowFunc *) function);
		case F_INT8LE:
		case F_INT84LE:
		case F_INT82LE:
		case F_INT8EQ:
		case F_INT84EQ:
		case F_INT82EQ:
			*offset = 0;
			return get_function_ranking((WindowFunc *) function);
		default:
			return NUM_RANKINGS;
	}
}

/*
 * Sets the bounds of "step" from "conditions", and returns true if there are
 * any.  The engine limits only one ranking, so this chooses the first bounded
 * one of row_number, rank and dense_rank, which keeps the fewest rows.
 */
static bool
find_bounds(RankingStep *step, List *conditions)
{
	for (Ranking ranking = 0; ranking < NUM_RANKINGS; ranking++)
	{
		ListCell *cell;

		foreach(cell, conditions)
		{
			Expr *bound = NULL;
			int offset = 0;

			if (match_bound(step, lfirst_node(OpExpr, cell), &bound,
							&offset) != ranking)
				continue;
			step->top_by = ranking;
			step->bounds = lappend(step->bounds, bound);
			step->bound_offsets = lappend_int(step->bound_offsets, offset);
		}
		if (step->bounds != NIL)
			return true;
	}
	return false;
}

/* Returns the member of "steps" that has the keys of "window", or NULL. */
static RankingStep *
find_step(List *steps, const WindowClause *window)
{
	ListCell *cell;

	foreach(cell, steps)
	{
		RankingStep *step = lfirst(cell);

		if (equal(step->partition, window->partitionClause) &&
			equal(step->order, window->orderClause))
			return step;
	}
	return NULL;
}

static List *
find_window_steps(PlannerInfo *root, const RelOptInfo *window_rel)
{
	List *windows = root->parse->windowClause;
	WindowFuncLists *found = find_window_functions(
		(Node *) root->processed_tlist, list_length(windows));
	List *steps = NIL;
	List *conditions;
	ListCell *cell;

	foreach(cell, windows)
	{
		const WindowClause *window = lfirst(cell);
		List *functions = found->windowFuncs[window->winref];
		RankingStep *step = find_step(steps, window);
		ListCell *function;

		if (functions == NIL)
			continue;

		/*
		 * Ranking ignores the frame, but an invalid offset must raise an
		 * error.
		 */
		if (window->startOffset != NULL || window->endOffset != NULL)
			return NIL;
		foreach(function, functions)
			if (get_function_ranking(lfirst(function)) == NUM_RANKINGS)
				return NIL;
		if (step == NULL)
		{
			step = palloc0(sizeof(RankingStep));
			step->partition = window->partitionClause;
			step->order = window->orderClause;
			steps = lappend(steps, step);
		}
		step->functions = list_concat(step->functions, functions);
	}

	/* Every window must see every row, so one with a bound goes last. */
	conditions = find_run_conditions(window_rel);
	foreach(cell, steps)
	{
		RankingStep *step = lfirst(cell);

		if (find_bounds(step, conditions))
		{
			steps = lappend(list_delete_cell(steps, cell), step);
			break;
		}
	}
	((RankingStep *) llast(steps))->conditions = conditions;
	return steps;
}

static List *
find_distinct_steps(const Query *query)
{
	RankingStep *step = palloc0(sizeof(RankingStep));

	step->distinct = true;
	step->partition = query->distinctClause;
	step->order = list_difference(query->sortClause, query->distinctClause);
	return list_make1(step);
}

/* Returns true if find_run_conditions() can read the relation's first path. */
static bool
has_native_windows(const RelOptInfo *window_rel)
{
	return IsA(linitial(window_rel->pathlist), WindowAggPath);
}

List *
find_ranking_steps(PlannerInfo *root, UpperRelationKind stage,
				   const RelOptInfo *output_rel)
{
	/*
	 * The node finds its input columns by their expressions, which grouping
	 * sets make ambiguous.
	 */
	if (root->parse->hasTargetSRFs || root->parse->groupingSets != NIL)
		return NIL;
	if (stage == UPPERREL_WINDOW && has_native_windows(output_rel))
		return find_window_steps(root, output_rel);
	if (stage == UPPERREL_DISTINCT && root->parse->hasDistinctOn)
		return find_distinct_steps(root->parse);
	return NIL;
}
