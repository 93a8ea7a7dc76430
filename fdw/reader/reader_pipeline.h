/*
 * reader_pipeline.h
 *	  Passes a reader's batches to a BatchSink, serially or with workers.
 *
 * The plan node, the functions and schema inference all read files through
 * this interface.  Each embeds a ReaderPipeline in its own state.
 */
#ifndef ROWNUM_READER_READER_PIPELINE_H
#define ROWNUM_READER_READER_PIPELINE_H

#include "executor/instrument.h"

#include "base/batch_sink.h"
#include "fdw/reader/reader.h"

typedef struct ReaderPipeline ReaderPipeline;

/*
 * The callbacks that replicate a pipeline in workers.  "state" is MAXALIGNed
 * shared memory, which holds the pipeline's definition and workers' results.
 */
typedef struct ReaderPipelineMethods
{
	/* In the leader: return the size of "state", and fill it. */
	Size (*get_state_size)(ReaderPipeline *pipeline);
	void (*initialize_state)(ReaderPipeline *pipeline, void *state);

	/*
	 * Returns a worker's pipeline, with a new reader of the leader's columns.
	 * "consumer" is the argument of run_reader_pipelines_in_worker().  Needs
	 * REGISTER_WORKER_FUNCTION.
	 */
	ReaderPipeline *(*create_in_worker)(void *state, void *consumer);

	/* Stores a worker's results in "state", and ends its reader. */
	void (*end_in_worker)(ReaderPipeline *pipeline, void *state);

	/* In the leader, after all workers have finished: reads their results. */
	void (*collect_results)(ReaderPipeline *pipeline, void *state);
} ReaderPipelineMethods;

struct ReaderPipeline
{
	const ReaderPipelineMethods *methods; /* unused in a serial run */
	Reader *reader;
	BatchSink *sink;			 /* the first stage */
	Instrumentation *instrument; /* times the reader; optional */
};

/*
 * Passes this process's share of the batches to pipeline->sink.  No function
 * here ends the sink's input, because several pipelines may share a consumer.
 */
extern void run_reader_pipeline(const ReaderPipeline *pipeline);

/*
 * Runs "pipeline" in the leader and in up to "worker_count" workers, whose
 * consumer is nullptr.  If "worker_count" is 0, calls none of its methods.
 */
extern void run_reader_pipeline_with_workers(ReaderPipeline *pipeline,
											 int worker_count);

/*
 * The parts of a parallel run, for a consumer that launches the workers
 * itself.  They match the members of ParallelJob.  "pipelines" is a nonempty
 * List of ReaderPipelines, which each process runs in order.
 */

/* Returns the size of the shared area. */
extern Size get_reader_pipelines_area_size(List *pipelines);

/* Fills "area", and makes the leader's readers claim their work from it. */
extern void share_reader_pipelines(void *area, void *pipelines);

/* Creates, runs and ends this worker's copy of each pipeline in "area". */
extern void run_reader_pipelines_in_worker(void *area, void *consumer);

/* Calls the collect_results method of each pipeline. */
extern void collect_reader_pipelines_results(void *area, void *pipelines);

#endif /* ROWNUM_READER_READER_PIPELINE_H */
