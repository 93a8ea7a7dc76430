/*
 * scan_pipeline.h
 *	  The pipeline of a foreign scan that is fused into the plan node.
 */
#ifndef ROWNUM_PIPELINE_SCAN_PIPELINE_H
#define ROWNUM_PIPELINE_SCAN_PIPELINE_H

#include "engine/partition/engine.h"
#include "fdw/reader/file_selection.h"
#include "fdw/reader/reader_pipeline.h"
#include "query/pipeline/filter_stage.h"

typedef struct ScanPipeline
{
	ReaderPipeline base;
	FilterStage *filter;
	Relation table;

	/* These are not set in the engine's own workers. */
	PlanState *scan_state;
	FileSelection *file_selection;
	List *deferrable_columns;
	char *definition; /* serialized for workers, on first use */
} ScanPipeline;

/*
 * Returns a pipeline that does the work of "scan", which is never executed.
 * "deferrable_columns" is as for create_filter_stage().
 */
extern ScanPipeline *create_scan_pipeline(ForeignScanState *scan,
										  List *deferrable_columns);

/* Releases the pipeline's reader. */
extern void end_scan_pipeline(ScanPipeline *pipeline);

/*
 * Passes this process's share of the rows to "output", without ending its
 * input.  The caller must have selected the reader's files through
 * pipeline->file_selection.
 */
extern void run_scan_pipeline(ScanPipeline *pipeline, BatchSink *output);

/*
 * Returns true if the engine's own workers, which have neither the query's
 * parameters nor its subplans, can run the pipeline.  The planner checks the
 * parallel safety of its functions.
 */
extern bool can_workers_run_scan_pipeline(const ScanPipeline *pipeline);

/* Loads all rows into "engine" with load_engine_in_parallel(). */
extern void run_scan_pipeline_in_parallel(ScanPipeline *pipeline,
										  Engine *engine);

#endif /* ROWNUM_PIPELINE_SCAN_PIPELINE_H */
