/*
 * step_input.c
 *	  Chooses the input path of the first step.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "fdw/fdw.h"
#include "query/planner/partial.h"
#include "query/planner/path_properties.h"
#include "query/planner/step_input.h"

/* A cheaper input does not justify a Gather. */
#define MIN_GATHER_INPUT_COST (10 * parallel_setup_cost)

/* Returns true if "rel" scans a single rownum table. */
static bool
is_file_rel(PlannerInfo *root, const RelOptInfo *rel)
{
	return rel != NULL && IS_SIMPLE_REL(rel) && rel->fdwroutine != NULL &&
		   !planner_rt_fetch(rel->relid, root)->inh &&
		   is_rownum_table(planner_rt_fetch(rel->relid, root)->relid);
}

bool
reads_only_files(PlannerInfo *root)
{
	const Query *query = root->parse;

	if (query->groupClause != NIL || query->groupingSets != NIL ||
		query->hasAggs || root->hasHavingQual ||
		bms_membership(root->all_baserels) != BMS_SINGLETON)
		return false;
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		RelOptInfo *rel = root->simple_rel_array[i];

		/* The children of an append relation have entries of their own. */
		if (rel == NULL || !IS_SIMPLE_REL(rel) || IS_DUMMY_REL(rel) ||
			planner_rt_fetch(i, root)->inh)
			continue;
		if (!is_file_rel(root, rel) &&
			(rel->subroot == NULL || !reads_only_files(rel->subroot)))
			return false;
	}
	return true;
}

static bool
contains_sort_columns(const PathTarget *target, List *clauses)
{
	ListCell *cell;

	foreach(cell, clauses)
		if (find_sort_column(target, lfirst(cell)) < 0)
			return false;
	return true;
}

bool
is_supported_input_target(const PathTarget *target, List *steps)
{
	List *volatiles = NIL;
	ListCell *cell;

	foreach(cell, target->exprs)
	{
		Node *expression = lfirst(cell);

		if (get_typlen(exprType(expression)) < -1)
			return false;

		/*
		 * Columns are matched by expression, so equal volatile ones are
		 * ambiguous.
		 */
		if (list_member(volatiles, expression))
			return false;
		if (contain_volatile_functions(expression))
			volatiles = lappend(volatiles, expression);
	}
	foreach(cell, steps)
	{
		const RankingStep *step = lfirst(cell);

		if (!contains_sort_columns(target, step->partition) ||
			!contains_sort_columns(target, step->order))
			return false;
	}
	return true;
}

void
try_fuse_scan(PlannerInfo *root, RelOptInfo *rel, StepInput *input)
{
	List *expressions;
	Bitmapset *used = NULL;

	if (!is_file_rel(root, rel) ||
		extract_actual_clauses(rel->baserestrictinfo, true) != NIL)
		return;
	expressions =
		list_concat(extract_actual_clauses(rel->baserestrictinfo, false),
					input->path->pathtarget->exprs);
	pull_varattnos((Node *) expressions, rel->relid, &used);
	if (!bms_is_empty(used) &&
		bms_next_member(used, -1) + FirstLowInvalidHeapAttributeNumber < 0)
		return;
	input->is_fused = true;
	input->is_input_parallel_safe =
		is_parallel_safe(root, (Node *) expressions);
}

/*
 * Returns true if "input" is serial and could finish before workers start,
 * should its row estimate be too high.  Gather always starts its workers,
 * whereas a serial step starts them only for a large actual input.
 */
static bool
may_finish_quickly(const Path *input)
{
	if (is_gather(input))
		return false;
	return is_driven_by_index(input) ||
		   input->total_cost < MIN_GATHER_INPUT_COST;
}

StepInput
choose_partial_input(PlannerInfo *root, const RelOptInfo *input_rel,
					 const StepInput *serial, List *steps, bool is_file_input)
{
	StepInput partial = *serial;
	Path *partial_path;

	if (((const RankingStep *) llast(steps))->distinct &&
		root->parse->hasWindowFuncs)
		input_rel = get_partial_rel(root, UPPERREL_WINDOW);

	if (input_rel->partial_pathlist == NIL ||
		(!is_file_input && may_finish_quickly(serial->path)))
		return (StepInput){};
	partial_path = linitial(input_rel->partial_pathlist);
	if (!serial->is_fused &&
		(!is_supported_input_target(partial_path->pathtarget, steps) ||
		 (is_file_input && !is_ranking_path(partial_path))))
		return (StepInput){};
	partial.is_partial = true;
	partial.path = serial->is_fused ? serial->path : partial_path;
	partial.cost_path = partial_path;
	return partial;
}
