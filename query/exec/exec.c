/*
 * exec.c
 *	  The CustomScan callbacks of the plan node.
 *
 * The first call loads the whole input into an engine.  Each call then returns
 * one of the engine's rows.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/clauses.h"

#include "query/exec/exec.h"
#include "query/exec/explain.h"
#include "query/exec/input.h"

/*
 * The node's shared memory under Gather holds the engine's handle, then the
 * reader's area if the scan is fused.
 */
#define READER_OFFSET MAXALIGN(sizeof(dsm_handle))

static const CustomExecMethods exec_methods;

/*
 * Replaces the plan's scan target list with "columns", which have the same
 * types and which EXPLAIN can deparse; see query/planner/plan.c.
 *
 * This relies on PostgreSQL's internals, as it writes to a plan that may be
 * cached.  It must happen after setrefs.c, and no callback runs between that
 * and this one: planner_hook misses the statement that loads the library.  A
 * private copy would not do, because EXPLAIN resolves a parent's Vars through
 * the Plan tree.  The assignment is idempotent and points into the plan, so a
 * cached plan stays valid.  sql/planner_internals.sql tests that.
 */
static void
install_explain_columns(CustomScan *plan, List *columns)
{
	Assert(list_length(columns) == list_length(plan->custom_scan_tlist));
	plan->custom_scan_tlist = columns;
}

static Node *
rownumCreateCustomScanState(CustomScan *plan)
{
	RownumScanState *node = (RownumScanState *) newNode(
		sizeof(RownumScanState), T_CustomScanState);

	node->data = unpack_rownum_plan_data(plan);
	install_explain_columns(plan, node->data.explain_columns);
	node->scan.methods = &exec_methods;
	return (Node *) node;
}

/* Sets node->rankings, and the parts of node->spec that the plan determines.
 */
static void
initialize_engine_spec(RownumScanState *node)
{
	const RownumPlanData *data = &node->data;

	node->spec = (EngineSpec){.keys = data->keys,
							  .npartition_keys = data->partition_key_count,
							  .norder_keys = data->order_key_count,
							  .sorted = data->is_sorted,
							  .top_by = data->top_by};
	node->function_count = list_length(data->rankings);
	node->rankings = palloc(node->function_count * sizeof(Ranking));
	for (int i = 0; i < node->function_count; i++)
	{
		node->rankings[i] = (Ranking) list_nth_int(data->rankings, i);
		node->spec.find_peers |= node->rankings[i] != RANKING_ROW_NUMBER;
	}
}

/* Keeps the node's rows for rescans, under the same condition as Sort. */
static void
prepare_rescans(RownumScanState *node, int flags)
{
	PlanState *state = &node->scan.ss.ps;

	node->previous_input_rows = -1;
	if (!(flags & EXEC_FLAG_REWIND) || state->plan->parallel_aware)
		return;
	node->retained_rows = tuplestore_begin_heap(false, false, work_mem);
	node->retained_slot = ExecInitExtraTupleSlot(
		state->state, node->scan.ss.ss_ScanTupleSlot->tts_tupleDescriptor,
		&TTSOpsMinimalTuple);
	node->condition_params = pull_paramids((Expr *) state->plan->qual);
}

static void
rownumBeginCustomScan(CustomScanState *scan, EState *estate, int flags)
{
	RownumScanState *node = (RownumScanState *) scan;
	CustomScan *plan = (CustomScan *) scan->ss.ps.plan;

	outerPlanState(node) = ExecInitNode(
		outerPlan(plan), estate,
		flags & ~(EXEC_FLAG_REWIND | EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK));
	node->bounds = ExecInitExprList(plan->custom_exprs, &scan->ss.ps);
	node->input_column_count = list_length(outerPlan(plan)->targetlist);
	initialize_engine_spec(node);
	if (flags & EXEC_FLAG_EXPLAIN_ONLY)
		return;
	prepare_node_input(node);
	prepare_rescans(node, flags);
}

static inline void
store_row(RownumScanState *node, const EngineRow *row, TupleTableSlot *slot)
{
	Datum *values = slot->tts_values;
	bool *nulls = slot->tts_isnull;
	int input_column_count = node->input_column_count;

	/*
	 * A nonempty virtual slot that owns no memory can be overwritten in place.
	 * The parent may have changed any of its values and null flags.
	 */
	if (unlikely(TTS_EMPTY(slot) || TTS_SHOULDFREE(slot)))
	{
		ExecClearTuple(slot);
		ExecStoreVirtualTuple(slot);
	}
	for (int i = 0; i < input_column_count; i++)
	{
		values[i] = row->values[i];
		nulls[i] = row->nulls[i];
	}
	for (int i = 0; i < node->function_count; i++)
	{
		values[input_column_count + i] =
			Int64GetDatum(row->numbers[node->rankings[i]]);
		nulls[input_column_count + i] = false;
	}
	node->position = row->position;
}

/* Returns the next retained row of an earlier scan, or NULL after the last. */
static TupleTableSlot *
fetch_retained_row(RownumScanState *node)
{
	PlanState *state = &node->scan.ss.ps;
	TupleTableSlot *slot = node->scan.ss.ss_ScanTupleSlot;
	TupleTableSlot *retained = node->retained_slot;
	int column_count = slot->tts_tupleDescriptor->natts;

	if (tuplestore_ateof(node->retained_rows) ||
		!tuplestore_gettupleslot(node->retained_rows, true, false, retained))
		return NULL;

	/* Expressions were compiled for a virtual slot. */
	slot_getallattrs(retained);
	ExecClearTuple(slot);
	memcpy(slot->tts_values, retained->tts_values,
		   column_count * sizeof(Datum));
	memcpy(slot->tts_isnull, retained->tts_isnull,
		   column_count * sizeof(bool));
	ExecStoreVirtualTuple(slot);
	if (state->ps_ProjInfo == NULL)
		return slot;
	ResetExprContext(state->ps_ExprContext);
	state->ps_ExprContext->ecxt_scantuple = slot;
	return ExecProject(state->ps_ProjInfo);
}

/* Does not use ExecScan(), which treats a node with no scanrelid as a join. */
static TupleTableSlot *
rownumExecCustomScan(CustomScanState *scan)
{
	RownumScanState *node = (RownumScanState *) scan;
	PlanState *state = &scan->ss.ps;
	ExprContext *context = state->ps_ExprContext;
	TupleTableSlot *slot = scan->ss.ss_ScanTupleSlot;
	const EngineRow *row;

	if (unlikely(!node->is_loaded))
	{
		node->is_loaded = true;
		load_node_input(node);
	}
	if (unlikely(node->retained_rows != NULL))
	{
		TupleTableSlot *result = fetch_retained_row(node);

		if (result != NULL)
			return result;
	}
	while (node->engine != NULL &&
		   (row = engine_next_row(node->engine)) != NULL)
	{
		store_row(node, row, slot);
		if (state->qual == NULL && state->ps_ProjInfo == NULL &&
			!node->has_deferred_columns && node->retained_rows == NULL)
			return slot;

		ResetExprContext(context);
		context->ecxt_scantuple = slot;
		if (!ExecQual(state->qual, context))
		{
			InstrCountFiltered1(node, 1);
			continue;
		}
		if (node->has_deferred_columns)
		{
			MemoryContext old_context =
				MemoryContextSwitchTo(context->ecxt_per_tuple_memory);

			filter_stage_convert_deferred(node->pipeline->filter,
										  slot->tts_values, slot->tts_isnull,
										  row->position);
			MemoryContextSwitchTo(old_context);
		}
		if (node->retained_rows != NULL)
			tuplestore_puttupleslot(node->retained_rows, slot);
		return state->ps_ProjInfo != NULL ? ExecProject(state->ps_ProjInfo)
										  : slot;
	}

	/* A shared engine must outlive the workers, which may still attach. */
	if (!state->plan->parallel_aware)
		destroy_node_engine(node);
	return NULL;
}

static void
rownumReScanCustomScan(CustomScanState *scan)
{
	RownumScanState *node = (RownumScanState *) scan;

	if (node->retained_rows != NULL)
	{
		ExecClearTuple(scan->ss.ss_ScanTupleSlot);
		ExecClearTuple(node->retained_slot);
		if (node->is_loaded && outerPlanState(node)->chgParam == NULL &&
			!bms_overlap(scan->ss.ps.chgParam, node->condition_params))
		{
			tuplestore_rescan(node->retained_rows);
			return;
		}
		tuplestore_clear(node->retained_rows);
	}

	/* Gather may already have created the engine for the next scan. */
	if (node->is_loaded)
		destroy_node_engine(node);
	node->is_loaded = false;
	if (node->pipeline != NULL)
		file_selection_rescan(node->pipeline->file_selection);
	if (node->pipeline != NULL || outerPlanState(node)->chgParam == NULL)
		ExecReScan(outerPlanState(node));
}

static void
rownumEndCustomScan(CustomScanState *scan)
{
	RownumScanState *node = (RownumScanState *) scan;

	destroy_node_engine(node);
	if (node->retained_rows != NULL)
		tuplestore_end(node->retained_rows);
	if (node->pipeline != NULL)
		end_scan_pipeline(node->pipeline);
	ExecEndNode(outerPlanState(node));
}

static Size
rownumEstimateDSMCustomScan(CustomScanState *scan, ParallelContext *context)
{
	RownumScanState *node = (RownumScanState *) scan;

	return READER_OFFSET + (node->pipeline
								? file_selection_get_shared_size(
									  node->pipeline->file_selection)
								: 0);
}

static void
rownumInitializeDSMCustomScan(CustomScanState *scan, ParallelContext *context,
							  void *area)
{
	RownumScanState *node = (RownumScanState *) scan;

	destroy_node_engine(node);
	node->is_loaded = false;
	if (node->pipeline != NULL)
		file_selection_share(node->pipeline->file_selection,
							 (char *) area + READER_OFFSET);
	create_node_engine(node, context->nworkers + 1);
	if (context->nworkers > 0)
		*(dsm_handle *) area = engine_share(node->engine, context->nworkers);
}

static void
rownumInitializeWorkerCustomScan(CustomScanState *scan, shm_toc *toc,
								 void *area)
{
	RownumScanState *node = (RownumScanState *) scan;

	node->engine = engine_attach(*(dsm_handle *) area);
	if (node->pipeline != NULL)
		file_selection_attach(node->pipeline->file_selection,
							  (char *) area + READER_OFFSET);
}

static const CustomExecMethods exec_methods = {
	.CustomName = ROWNUM_NODE_NAME,
	.BeginCustomScan = rownumBeginCustomScan,
	.ExecCustomScan = rownumExecCustomScan,
	.EndCustomScan = rownumEndCustomScan,
	.ReScanCustomScan = rownumReScanCustomScan,
	.EstimateDSMCustomScan = rownumEstimateDSMCustomScan,
	.InitializeDSMCustomScan = rownumInitializeDSMCustomScan,
	.ReInitializeDSMCustomScan = rownumInitializeDSMCustomScan,
	.InitializeWorkerCustomScan = rownumInitializeWorkerCustomScan,
	.ExplainCustomScan = rownumExplainCustomScan,
};

const CustomScanMethods rownum_scan_methods = {
	.CustomName = ROWNUM_NODE_NAME,
	.CreateCustomScanState = rownumCreateCustomScanState};
