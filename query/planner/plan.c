/*
 * plan.c
 *	  Creates the plan node from a RankingPath.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "query/exec/exec.h"
#include "query/exec/plan_data.h"
#include "query/planner/plan.h"
#include "query/planner/step.h"

static EngineKey *
make_engine_keys(const RankingStep *step, const PathTarget *input)
{
	List *clauses = list_concat_copy(step->partition, step->order);
	EngineKey *keys = palloc(list_length(clauses) * sizeof(EngineKey));
	ListCell *cell;

	foreach(cell, clauses)
	{
		const SortGroupClause *clause = lfirst(cell);
		int column = find_sort_column(input, clause);

		Assert(column >= 0);
		keys[foreach_current_index(cell)] = (EngineKey){
			.column = column,
			.sortop = clause->sortop,
			.collation = exprCollation(list_nth(input->exprs, column)),
			.nulls_first = clause->nulls_first};
	}
	return keys;
}

static List *
append_column(List *columns, void *expression)
{
	AttrNumber resno = (AttrNumber) (list_length(columns) + 1);

	return lappend(columns, makeTargetEntry(expression, resno, NULL, false));
}

/*
 * setrefs.c matches the target list to the scan tuple by expression, so
 * custom_scan_tlist must hold the input's expressions and the WindowFuncs.
 * EXPLAIN can deparse those only in the nodes that compute them, so
 * explain_columns has references to the outer plan and plain function calls
 * instead.
 */
static Plan *
rownumPlanCustomPath(PlannerInfo *root, RelOptInfo *rel, CustomPath *path,
					 List *tlist, List *clauses, List *children)
{
	const RankingPath *ranking_path = (RankingPath *) path;
	const RankingStep *step = ranking_path->step;
	const Path *input_path = linitial(path->custom_paths);
	Plan *input = linitial(children);
	CustomScan *scan = makeNode(CustomScan);
	List *columns = NIL;
	RownumPlanData data = {
		.keys = make_engine_keys(step, input_path->pathtarget),
		.partition_key_count = list_length(step->partition),
		.order_key_count = list_length(step->order),
		.top_by = step->top_by,
		.bound_offsets = step->bound_offsets,
		.is_distinct = step->distinct,
		.is_sorted = ranking_path->sorted,
		.defines_order = ranking_path->defines_order,
		.is_fused = ranking_path->is_fused,
		.is_input_parallel_safe = ranking_path->is_input_parallel_safe};
	ListCell *cell;

	foreach(cell, input->targetlist)
	{
		TargetEntry *entry = lfirst(cell);

		columns = append_column(columns, copyObject(entry->expr));
		data.explain_columns = append_column(
			data.explain_columns, makeVarFromTargetEntry(OUTER_VAR, entry));
	}
	foreach(cell, step->functions)
	{
		WindowFunc *function = lfirst(cell);

		columns = append_column(columns, function);
		data.explain_columns = append_column(
			data.explain_columns,
			makeFuncExpr(function->winfnoid, function->wintype, NIL,
						 InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL));
		data.rankings =
			lappend_int(data.rankings, (int) get_function_ranking(function));
	}

	scan->custom_private = pack_rownum_plan_data(&data);
	scan->custom_scan_tlist = columns;
	scan->custom_exprs = step->bounds;
	scan->flags = path->flags;
	scan->methods = &rownum_scan_methods;
	scan->scan.plan.targetlist = tlist;
	scan->scan.plan.qual = step->conditions;
	outerPlan(scan) = input;
	return &scan->scan.plan;
}

const CustomPathMethods ranking_path_methods = {
	.CustomName = ROWNUM_NODE_NAME, .PlanCustomPath = rownumPlanCustomPath};
