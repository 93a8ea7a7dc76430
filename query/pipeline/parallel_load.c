/*
 * parallel_load.c
 *	  Runs reader pipelines into an engine on the engine's own workers.
 *
 * This is the worker entry point of both the plan node and the functions.
 */
#include "postgres.h"

#include "engine/partition/workers.h"
#include "fdw/reader/reader_pipeline.h"
#include "query/pipeline/parallel_load.h"

static void
load_engine_in_leader(Engine *engine, void *pipelines)
{
	ListCell *cell;

	foreach(cell, (List *) pipelines)
		run_reader_pipeline(lfirst(cell));
}

static void
load_engine_in_worker(Engine *engine, void *area)
{
	run_reader_pipelines_in_worker(area, engine);
}

REGISTER_WORKER_FUNCTION(load_engine_in_worker);

void
load_engine_in_parallel(Engine *engine, List *pipelines)
{
	EngineParallelInput input = {.initialize_area = share_reader_pipelines,
								 .append_in_leader = load_engine_in_leader,
								 .append_in_worker = load_engine_in_worker,
								 .collect_results =
									 collect_reader_pipelines_results,
								 .argument = pipelines};

	if (pipelines != NIL)
		input.area_size = get_reader_pipelines_area_size(pipelines);
	engine_run_workers(engine, pipelines != NIL ? &input : NULL);
}
