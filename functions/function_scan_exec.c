/*
 * function_scan_exec.c
 *	  Executes the CustomScan for numbered(), latest() and merged().
 *
 * Rows go from the engine to the parent node as virtual tuples.  If the node
 * may be rescanned, they are materialized in a tuplestore, so that the
 * function runs once for each set of arguments, as under a Function Scan.
 */
#include "postgres.h"

#include "commands/explain.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/tuplestore.h"

#include "functions/function_scan_data.h"
#include "functions/function_scan_exec.h"
#include "functions/row_functions.h"
#include "query/exec/engine_stats.h"

typedef struct RownumFunctionScanState
{
	CustomScanState node;
	const RowFunction *function;
	SetExprState *call;
	Bitmapset *call_params;
	Bitmapset *requested;
	AttrNumber *attnos; /* result column of each scan tuple column */

	MemoryContext memory; /* for one call */
	bool started;
	RowIterator *iterator; /* NULL after the last row */

	bool materializes;
	bool backward;
	Tuplestorestate *store;
	TupleTableSlot *store_slot;

	EngineStats stats; /* of the last call */
} RownumFunctionScanState;

/*
 * Returns true if the node may be rescanned or read backward.  No executor
 * flag announces a rescan after a parameter change, so any PARAM_EXEC value in
 * the plan counts.
 */
static bool
may_be_rescanned(const FunctionScanData *data, const EState *estate,
				 int eflags)
{
	ListCell *cell;

	foreach(cell, estate->es_plannedstmt->paramExecTypes)
		if (OidIsValid(lfirst_oid(cell)))
			return true;
	return (eflags & (EXEC_FLAG_REWIND | EXEC_FLAG_BACKWARD)) != 0 ||
		   data->is_in_recursion;
}

static void
rownumBeginCustomScan(CustomScanState *node, EState *estate, int eflags)
{
	RownumFunctionScanState *scan = (RownumFunctionScanState *) node;
	CustomScan *plan = castNode(CustomScan, node->ss.ps.plan);
	FuncExpr *call = linitial_node(FuncExpr, plan->custom_exprs);
	FunctionScanData data = unpack_function_scan_data(plan->custom_private);
	ListCell *cell;

	/* This checks the EXECUTE privilege, as it does for a Function Scan. */
	scan->call = ExecInitTableFunctionResult(
		(Expr *) call, node->ss.ps.ps_ExprContext, &node->ss.ps);
	scan->call_params = pull_paramids((Expr *) call);
	scan->function = find_row_function(call->funcid);
	if (scan->function == NULL)
		elog(ERROR, "function %u has changed since planning", call->funcid);

	foreach(cell, data.requested_attnums)
		scan->requested = bms_add_member(scan->requested, lfirst_int(cell));
	scan->attnos =
		palloc(list_length(plan->custom_scan_tlist) * sizeof(AttrNumber));
	foreach(cell, plan->custom_scan_tlist)
		scan->attnos[foreach_current_index(cell)] =
			castNode(Var, lfirst_node(TargetEntry, cell)->expr)->varattno;

	scan->memory = AllocSetContextCreate(CurrentMemoryContext, "rownum call",
										 ALLOCSET_DEFAULT_SIZES);
	scan->materializes = may_be_rescanned(&data, estate, eflags);
	scan->backward = (eflags & EXEC_FLAG_BACKWARD) != 0;
	scan->store_slot = ExecInitExtraTupleSlot(
		estate, node->ss.ss_ScanTupleSlot->tts_tupleDescriptor,
		&TTSOpsMinimalTuple);
}

/*
 * A prepared statement does not depend on the row types in it, so a column may
 * have changed since it was parsed.  The executor itself checks the fields
 * that are selected from an item.
 */
static void
check_row_type(const RownumFunctionScanState *scan)
{
	TupleDesc expected = scan->node.ss.ss_ScanTupleSlot->tts_tupleDescriptor;
	TupleDesc actual = scan->iterator->columns;

	for (int i = 0; i < expected->natts; i++)
	{
		int index = scan->attnos[i] - 1;

		if (index >= actual->natts ||
			TupleDescAttr(actual, index)->attisdropped ||
			TupleDescAttr(actual, index)->atttypid !=
				TupleDescAttr(expected, i)->atttypid)
			ereport(
				ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg(
					"function return row and query-specified return row do not match"),
				errdetail(
					"Attribute %d of type %s has been dropped or altered.",
					index + 1, format_type_be(actual->tdtypeid)));
	}
}

static void
close_iterator(RownumFunctionScanState *scan)
{
	if (scan->iterator == NULL)
		return;
	row_iterator_get_stats(scan->iterator, &scan->stats);
	row_iterator_close(scan->iterator);
	scan->iterator = NULL;
}

static inline bool
fetch_streamed(RownumFunctionScanState *scan, TupleTableSlot *slot)
{
	RowIterator *iterator = scan->iterator;
	int natts = slot->tts_tupleDescriptor->natts;

	if (iterator == NULL || !iterator->fetch_next(iterator))
	{
		close_iterator(scan);
		return false;
	}
	for (int i = 0; i < natts; i++)
	{
		AttrNumber attno = scan->attnos[i];

		if (scan->function->returns_item)
		{
			slot->tts_values[i] = attno == NUMBERED_ITEM
									  ? row_iterator_get_composite(iterator)
									  : Int64GetDatum(iterator->number);
			slot->tts_isnull[i] = false;
		}
		else
		{
			slot->tts_values[i] = iterator->values[attno - 1];
			slot->tts_isnull[i] = iterator->nulls[attno - 1];
		}
	}
	return true;
}

static bool
fetch_materialized(RownumFunctionScanState *scan, TupleTableSlot *slot)
{
	TupleTableSlot *store = scan->store_slot;
	int natts = slot->tts_tupleDescriptor->natts;
	bool forward =
		ScanDirectionIsForward(scan->node.ss.ps.state->es_direction);

	if (!tuplestore_gettupleslot(scan->store, forward, false, store))
		return false;
	slot_getallattrs(store);
	memcpy(slot->tts_values, store->tts_values, natts * sizeof(Datum));
	memcpy(slot->tts_isnull, store->tts_isnull, natts * sizeof(bool));
	return true;
}

static pg_noinline void
start_call(RownumFunctionScanState *scan)
{
	MemoryContext old = MemoryContextSwitchTo(scan->memory);
	TupleTableSlot *slot = scan->node.ss.ss_ScanTupleSlot;
	FunctionCallInfo fcinfo = scan->call->fcinfo;
	ListCell *cell;

	foreach(cell, scan->call->args)
	{
		NullableDatum *arg = &fcinfo->args[foreach_current_index(cell)];

		arg->value = ExecEvalExpr(
			lfirst(cell), scan->node.ss.ps.ps_ExprContext, &arg->isnull);
	}
	scan->iterator =
		scan->function->open(fcinfo, scan->requested, scan->node.ss.ps.state);
	scan->started = true;
	if (!scan->function->returns_item)
		check_row_type(scan);

	if (scan->materializes)
	{
		scan->store = tuplestore_begin_heap(scan->backward, false, work_mem);
		while (fetch_streamed(scan, slot))
		{
			CHECK_FOR_INTERRUPTS();
			tuplestore_putvalues(scan->store, slot->tts_tupleDescriptor,
								 slot->tts_values, slot->tts_isnull);
		}
	}
	MemoryContextSwitchTo(old);
}

/* ExecScan() would treat a node with no scanrelid as a pushed-down join. */
static TupleTableSlot *
rownumExecCustomScan(CustomScanState *node)
{
	RownumFunctionScanState *scan = (RownumFunctionScanState *) node;
	PlanState *state = &node->ss.ps;
	TupleTableSlot *slot = node->ss.ss_ScanTupleSlot;

	if (unlikely(!scan->started))
		start_call(scan);
	for (;;)
	{
		ExecClearTuple(slot);
		if (!(scan->store != NULL ? fetch_materialized(scan, slot)
								  : fetch_streamed(scan, slot)))
			return NULL;
		ExecStoreVirtualTuple(slot);
		if (state->qual == NULL && state->ps_ProjInfo == NULL)
			return slot;

		ResetExprContext(state->ps_ExprContext);
		state->ps_ExprContext->ecxt_scantuple = slot;
		if (ExecQual(state->qual, state->ps_ExprContext))
			return state->ps_ProjInfo != NULL ? ExecProject(state->ps_ProjInfo)
											  : slot;
		InstrCountFiltered1(node, 1);
		CHECK_FOR_INTERRUPTS();
	}
}

static void
rownumEndCustomScan(CustomScanState *node)
{
	RownumFunctionScanState *scan = (RownumFunctionScanState *) node;

	ExecClearTuple(node->ss.ss_ScanTupleSlot);
	ExecClearTuple(scan->store_slot);
	close_iterator(scan);
	if (scan->store != NULL)
		tuplestore_end(scan->store);
	scan->store = NULL;
	scan->started = false;
	MemoryContextReset(scan->memory);
}

static void
rownumReScanCustomScan(CustomScanState *node)
{
	RownumFunctionScanState *scan = (RownumFunctionScanState *) node;

	if (!scan->started)
		return;
	if (scan->store != NULL &&
		!bms_overlap(node->ss.ps.chgParam, scan->call_params))
	{
		ExecClearTuple(scan->store_slot);
		tuplestore_rescan(scan->store);
		return;
	}
	rownumEndCustomScan(node);

	/* A spilled hash aggregate rescans without EXEC_FLAG_REWIND. */
	scan->materializes = true;
}

static void
rownumExplainCustomScan(CustomScanState *node, List *ancestors,
						ExplainState *es)
{
	RownumFunctionScanState *scan = (RownumFunctionScanState *) node;

	ExplainPropertyText("Function Name",
						get_func_name(scan->call->func.fn_oid), es);
	if (!es->analyze || !scan->started)
		return;
	if (scan->iterator != NULL)
		row_iterator_get_stats(scan->iterator, &scan->stats);
	explain_engine_stats(&scan->stats, es);
}

static const CustomExecMethods exec_methods = {
	.CustomName = FUNCTION_SCAN_NAME,
	.BeginCustomScan = rownumBeginCustomScan,
	.ExecCustomScan = rownumExecCustomScan,
	.EndCustomScan = rownumEndCustomScan,
	.ReScanCustomScan = rownumReScanCustomScan,
	.ExplainCustomScan = rownumExplainCustomScan};

static Node *
rownumCreateCustomScanState(CustomScan *plan)
{
	RownumFunctionScanState *scan = (RownumFunctionScanState *) newNode(
		sizeof(RownumFunctionScanState), T_CustomScanState);

	scan->node.methods = &exec_methods;
	return (Node *) scan;
}

const CustomScanMethods rownum_function_scan_methods = {
	.CustomName = FUNCTION_SCAN_NAME,
	.CreateCustomScanState = rownumCreateCustomScanState};
