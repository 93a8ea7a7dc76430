/*
 * node.c
 *	  Creates and destroys the plan node's engine.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "query/exec/node.h"

/* Returns the smallest limit that the bounds impose, or ENGINE_KEEP_ALL. */
static int64
evaluate_top(RownumScanState *node)
{
	List *offsets = node->data.bound_offsets;
	int64 top = node->data.is_distinct ? 1 : ENGINE_KEEP_ALL;
	ListCell *cell;
	ListCell *offset;

	forboth(cell, node->bounds, offset, offsets)
	{
		ExprState *bound = lfirst(cell);
		bool isnull;
		Datum value;
		int64 limit;

		/*
		 * setrefs.c replaces an expression that is also a column with a Var,
		 * which has no value yet.  The node's qual enforces that bound.
		 */
		if (contain_var_clause((Node *) bound->expr))
			continue;
		value = ExecEvalExprSwitchContext(
			bound, node->scan.ss.ps.ps_ExprContext, &isnull);
		limit = convert_bound_to_top(
			value, isnull, exprType((Node *) bound->expr), lfirst_int(offset));
		top = Min(top, limit);
	}
	return top;
}

void
create_node_engine(RownumScanState *node, int process_count)
{
	const Plan *input = outerPlanState(node)->plan;
	double row_count = process_count * input->plan_rows;

	/* The previous scan's row count is more accurate than the estimate. */
	if (node->previous_input_rows >= 0 &&
		!node->scan.ss.ps.plan->parallel_aware)
		row_count = node->previous_input_rows;
	Assert(node->engine == NULL);
	node->spec.top = evaluate_top(node);
	node->spec.expected_bytes =
		node->pipeline != NULL
			? (double) reader_estimate_bytes(
				  file_selection_get_reader(node->pipeline->file_selection))
			: row_count * (input->plan_width + ROW_OVERHEAD);
	node->engine = engine_create(&node->spec);
}

EngineStats
get_node_engine_stats(const RownumScanState *node)
{
	EngineStats stats = {};

	if (node->engine != NULL)
		engine_get_stats(node->engine, &stats);
	stats.groups += node->stats.groups;
	stats.spilled += node->stats.spilled;
	stats.peak_memory = Max(stats.peak_memory, node->stats.peak_memory);
	stats.workers = Max(stats.workers, node->stats.workers);
	return stats;
}

void
destroy_node_engine(RownumScanState *node)
{
	ExecClearTuple(node->scan.ss.ss_ScanTupleSlot);
	if (node->engine == NULL)
		return;
	node->stats = get_node_engine_stats(node);
	engine_destroy(node->engine);
	node->engine = NULL;
}
