/*
 * input.c
 *	  Loads the plan node's input into its engine.
 *
 * A fused scan is read through its ScanPipeline.  Any other outer plan is
 * executed one row at a time.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "executor/executor.h"

#include "engine/partition/workers.h"
#include "query/exec/input.h"

/* The high bits of a position identify the process that read the row. */
#define PROCESS_POSITION_BITS 48

/* Returns the zero-based indexes of the input columns that are not keys. */
static List *
get_payload_columns(const RownumScanState *node)
{
	const RownumPlanData *data = &node->data;
	Bitmapset *key_columns = NULL;
	List *payload = NIL;

	for (int i = 0; i < data->partition_key_count + data->order_key_count; i++)
		key_columns = bms_add_member(key_columns, data->keys[i].column);
	for (int i = 0; i < node->input_column_count; i++)
		if (!bms_is_member(i, key_columns))
			payload = lappend_int(payload, i);
	return payload;
}

/*
 * Every value of a partition key is hashed, and every value of the leading key
 * is compared.  Other columns stay toasted until a comparison needs them.
 */
static void
allow_toasted_values(RownumScanState *node)
{
	const EngineSpec *spec = &node->spec;
	int expanded_count = Max(spec->npartition_keys, Min(spec->norder_keys, 1));

	for (int i = 0; i < node->input_column_count; i++)
		node->batch->columns[i].keeps_toast = true;
	for (int i = 0; i < expanded_count; i++)
		node->batch->columns[spec->keys[i].column].keeps_toast = false;
}

void
prepare_node_input(RownumScanState *node)
{
	PlanState *input = outerPlanState(node);

	if (node->data.is_fused)
	{
		bool drops_rows = node->bounds != NIL || node->data.is_distinct;

		node->pipeline =
			create_scan_pipeline(castNode(ForeignScanState, input),
								 drops_rows ? get_payload_columns(node) : NIL);
		node->spec.columns = node->pipeline->filter->descriptor;
		node->has_deferred_columns =
			filter_stage_has_deferred_columns(node->pipeline->filter);
		return;
	}
	node->spec.columns = ExecGetResultType(input);
	node->batch = batch_create(node->spec.columns);
	allow_toasted_values(node);
}

/*
 * Returns the Rownum node whose current row is the last row of "input", or
 * NULL.  That node reorders rows but keeps their positions, which break ties
 * in this node unless an ORDER BY requested the lower node's order.
 *
 * This relies on PostgreSQL's internals: SubqueryScan, Result and Limit must
 * not read ahead of the row that they return.  sql/planner_internals.sql tests
 * that.
 */
static const RownumScanState *
find_lower_node(const PlanState *input)
{
	if (input == NULL)
		return NULL;
	if (IsA(input, SubqueryScanState))
		return find_lower_node(((const SubqueryScanState *) input)->subplan);
	if (IsA(input, ResultState) || IsA(input, LimitState))
		return find_lower_node(outerPlanState(input));
	if (IsA(input, CustomScanState) &&
		strcmp(((const CustomScanState *) input)->methods->CustomName,
			   ROWNUM_NODE_NAME) == 0 &&
		!((const RownumScanState *) input)->data.defines_order)
		return (const RownumScanState *) input;
	return NULL;
}

/* Appends the outer plan's rows.  "slot" is the first, which may be empty. */
static void
append_plan_rows(RownumScanState *node, TupleTableSlot *slot)
{
	PlanState *input = outerPlanState(node);
	Batch *batch = node->batch;
	uint64 first_position = (uint64) (ParallelWorkerNumber + 1)
							<< PROCESS_POSITION_BITS;
	uint64 row_count = 0;
	const RownumScanState *lower_node = find_lower_node(input);

	for (; !TupIsNull(slot); slot = ExecProcNode(input), row_count++)
	{
		slot_getallattrs(slot);
		batch_append_row(batch, slot->tts_values, slot->tts_isnull,
						 lower_node != NULL ? lower_node->position
											: first_position + row_count);
		if (batch_is_full(batch))
		{
			engine_append(node->engine, batch);
			batch_reset(batch);
		}
	}
	engine_append(node->engine, batch);
	batch_reset(batch);
	node->previous_input_rows = (double) row_count;
}

/* Under Gather, the engine already exists unless the plan runs serially. */
static void
load_partial_input(RownumScanState *node)
{
	if (node->engine == NULL)
		create_node_engine(node, 1);
	if (!engine_begin_input(node->engine))
		return;
	if (node->pipeline != NULL)
		run_scan_pipeline(node->pipeline, engine_get_sink(node->engine));
	else
		append_plan_rows(node, ExecProcNode(outerPlanState(node)));
	engine_end_input(node->engine);
}

/*
 * The input size is known, so workers that can read the files start at once.
 */
static void
load_files(RownumScanState *node)
{
	int worker_count;

	create_node_engine(node, 1);
	worker_count = choose_worker_count(node->spec.expected_bytes);
	if (worker_count > 0 && node->data.is_input_parallel_safe &&
		can_workers_run_scan_pipeline(node->pipeline))
	{
		engine_share(node->engine, worker_count);
		run_scan_pipeline_in_parallel(node->pipeline, node->engine);
		return;
	}
	engine_defer_workers(node->engine, worker_count);
	run_scan_pipeline(node->pipeline, engine_get_sink(node->engine));
	engine_end_deferred_input(node->engine);
}

/*
 * If the outer plan is empty, neither creates an engine nor evaluates bounds.
 */
static void
load_plan_rows(RownumScanState *node)
{
	TupleTableSlot *first_row = ExecProcNode(outerPlanState(node));

	if (TupIsNull(first_row))
		return;
	create_node_engine(node, 1);
	engine_defer_workers(node->engine,
						 choose_worker_count(node->spec.expected_bytes));
	append_plan_rows(node, first_row);
	engine_end_deferred_input(node->engine);
}

void
load_node_input(RownumScanState *node)
{
	if (node->scan.ss.ps.plan->parallel_aware)
		load_partial_input(node);
	else if (node->pipeline != NULL)
		load_files(node);
	else
		load_plan_rows(node);
}
