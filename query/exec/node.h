/*
 * node.h
 *	  The execution state of the plan node, and the lifetime of its engine.
 */
#ifndef ROWNUM_EXEC_NODE_H
#define ROWNUM_EXEC_NODE_H

#include "nodes/extensible.h"
#include "utils/tuplestore.h"

#include "query/exec/engine_stats.h"
#include "query/exec/plan_data.h"
#include "query/pipeline/scan_pipeline.h"

typedef struct RownumScanState
{
	CustomScanState scan;
	RownumPlanData data;
	EngineSpec spec;
	List *bounds; /* ExprStates for custom_exprs */
	int input_column_count;
	int function_count;
	Ranking *rankings; /* data.rankings, as an array */

	/* Exactly one of these is set, except for EXPLAIN without ANALYZE. */
	ScanPipeline *pipeline; /* for a fused scan */
	Batch *batch;			/* collects the rows of any other outer plan */
	bool has_deferred_columns;

	Engine *engine;
	bool is_loaded;	   /* the input of the current scan has been read */
	uint64 position;   /* of the row last returned */
	EngineStats stats; /* totals of the destroyed engines */

	/* The input row count of the previous scan, or -1 */
	double previous_input_rows;

	/* The rows returned so far, if the parent may rewind; otherwise NULL */
	Tuplestorestate *retained_rows;
	TupleTableSlot *retained_slot;
	Bitmapset *condition_params; /* those that the retained rows depend on */
} RownumScanState;

/*
 * Evaluates the bounds and creates node->engine, sized for the input of
 * "process_count" processes.  For a fused scan, this also selects the
 * files.
 */
extern void create_node_engine(RownumScanState *node, int process_count);

/* Clears the scan slot, and destroys node->engine if it exists. */
extern void destroy_node_engine(RownumScanState *node);

/* Returns the statistics of the current engine and of all destroyed ones. */
extern EngineStats get_node_engine_stats(const RownumScanState *node);

#endif /* ROWNUM_EXEC_NODE_H */
