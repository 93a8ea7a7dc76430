/*
 * scan_pipeline.c
 *	  The pipeline of a foreign scan that is fused into the plan node.
 *
 * The stages are: reader, filter stage, engine.  The scan's plan supplies the
 * qual and the target list, and its state receives the row counts for EXPLAIN
 * ANALYZE.
 */
#include "postgres.h"

#include "access/table.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "port/atomics.h"
#include "utils/rel.h"

#include "base/workers.h"
#include "query/pipeline/parallel_load.h"
#include "query/pipeline/scan_pipeline.h"

/* The pipeline's state in shared memory */
typedef struct SharedScanPipeline
{
	Oid relid;
	pg_atomic_uint64 input_row_count; /* sums over the workers */
	pg_atomic_uint64 output_row_count;
	char definition[FLEXIBLE_ARRAY_MEMBER];
} SharedScanPipeline;

static const ReaderPipelineMethods scan_pipeline_methods;

static ScanPipeline *
build_scan_pipeline(Relation table, const Scan *plan, List *deferrable_columns,
					PlanState *scan_state)
{
	ScanPipeline *pipeline = palloc(sizeof(ScanPipeline));
	FilterStage *filter =
		create_filter_stage(table, plan, deferrable_columns, scan_state);

	*pipeline = (ScanPipeline){.base = {.methods = &scan_pipeline_methods,
										.reader = filter->reader,
										.sink = &filter->sink},
							   .filter = filter,
							   .table = table,
							   .scan_state = scan_state,
							   .deferrable_columns = deferrable_columns};
	return pipeline;
}

ScanPipeline *
create_scan_pipeline(ForeignScanState *scan, List *deferrable_columns)
{
	ScanPipeline *pipeline = build_scan_pipeline(
		scan->ss.ss_currentRelation, (Scan *) scan->ss.ps.plan,
		deferrable_columns, &scan->ss.ps);

	pipeline->base.instrument = scan->ss.ps.instrument;
	pipeline->file_selection =
		file_selection_create(scan, pipeline->base.reader);
	return pipeline;
}

void
end_scan_pipeline(ScanPipeline *pipeline)
{
	reader_end(pipeline->base.reader);
}

/* Moves the filter stage's row counts to the scan's instrumentation. */
static void
flush_row_counts(ScanPipeline *pipeline)
{
	FilterStage *filter = pipeline->filter;

	Assert(filter->output_row_count <= filter->input_row_count);
	if (pipeline->base.instrument != NULL)
		InstrUpdateTupleCount(pipeline->base.instrument,
							  (double) filter->output_row_count);
	InstrCountFiltered1(
		pipeline->scan_state,
		(double) (filter->input_row_count - filter->output_row_count));
	filter->input_row_count = filter->output_row_count = 0;
}

void
run_scan_pipeline(ScanPipeline *pipeline, BatchSink *output)
{
	pipeline->filter->output = output;
	run_reader_pipeline(&pipeline->base);
	flush_row_counts(pipeline);
}

static bool
contains_param_or_subplan(Node *node, void *context)
{
	if (node == NULL)
		return false;
	return IsA(node, Param) || IsA(node, SubPlan) ||
		   expression_tree_walker(node, contains_param_or_subplan, context);
}

bool
can_workers_run_scan_pipeline(const ScanPipeline *pipeline)
{
	const Plan *plan = pipeline->scan_state->plan;

	return !RelationUsesLocalBuffers(pipeline->table) &&
		   reader_is_parallel_safe(pipeline->base.reader) &&
		   !contains_param_or_subplan((Node *) plan->qual, NULL) &&
		   !contains_param_or_subplan((Node *) plan->targetlist, NULL);
}

void
run_scan_pipeline_in_parallel(ScanPipeline *pipeline, Engine *engine)
{
	if (pipeline->definition == NULL)
		pipeline->definition = nodeToString(list_make2(
			pipeline->scan_state->plan, pipeline->deferrable_columns));
	pipeline->filter->output = engine_get_sink(engine);
	load_engine_in_parallel(engine, list_make1(&pipeline->base));
	flush_row_counts(pipeline);
}

static Size
get_scan_state_size(ReaderPipeline *base)
{
	return offsetof(SharedScanPipeline, definition) +
		   strlen(((ScanPipeline *) base)->definition) + 1;
}

static void
initialize_scan_state(ReaderPipeline *base, void *state)
{
	const ScanPipeline *pipeline = (ScanPipeline *) base;
	SharedScanPipeline *shared = state;

	shared->relid = RelationGetRelid(pipeline->table);
	pg_atomic_init_u64(&shared->input_row_count, 0);
	pg_atomic_init_u64(&shared->output_row_count, 0);
	memcpy(shared->definition, pipeline->definition,
		   strlen(pipeline->definition) + 1);
}

/* The leader's executor has checked the privileges. */
static ReaderPipeline *
create_scan_pipeline_in_worker(void *state, void *engine)
{
	const SharedScanPipeline *shared = state;
	List *definition = stringToNode(shared->definition);
	const Scan *plan = linitial(definition);
	List *deferrable_columns = lsecond(definition);
	ScanPipeline *pipeline =
		build_scan_pipeline(table_open(shared->relid, AccessShareLock), plan,
							deferrable_columns, NULL);

	pipeline->filter->output = engine_get_sink(engine);
	return &pipeline->base;
}

REGISTER_WORKER_FUNCTION(create_scan_pipeline_in_worker);

static void
end_scan_pipeline_in_worker(ReaderPipeline *base, void *state)
{
	ScanPipeline *pipeline = (ScanPipeline *) base;
	SharedScanPipeline *shared = state;

	pg_atomic_fetch_add_u64(&shared->input_row_count,
							(int64) pipeline->filter->input_row_count);
	pg_atomic_fetch_add_u64(&shared->output_row_count,
							(int64) pipeline->filter->output_row_count);
	end_scan_pipeline(pipeline);
	FreeExprContext(pipeline->filter->context, true);
	table_close(pipeline->table, AccessShareLock);
}

static void
collect_scan_row_counts(ReaderPipeline *base, void *state)
{
	FilterStage *filter = ((ScanPipeline *) base)->filter;
	SharedScanPipeline *shared = state;

	filter->input_row_count += pg_atomic_read_u64(&shared->input_row_count);
	filter->output_row_count += pg_atomic_read_u64(&shared->output_row_count);
}

static const ReaderPipelineMethods scan_pipeline_methods = {
	.get_state_size = get_scan_state_size,
	.initialize_state = initialize_scan_state,
	.create_in_worker = create_scan_pipeline_in_worker,
	.end_in_worker = end_scan_pipeline_in_worker,
	.collect_results = collect_scan_row_counts,
};
