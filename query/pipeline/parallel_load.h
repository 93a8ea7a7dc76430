/*
 * parallel_load.h
 *	  Runs reader pipelines into an engine on the engine's own workers.
 */
#ifndef ROWNUM_PIPELINE_PARALLEL_LOAD_H
#define ROWNUM_PIPELINE_PARALLEL_LOAD_H

#include "nodes/pg_list.h"

#include "engine/partition/engine.h"

/*
 * Runs "pipelines", a List of ReaderPipelines that end in "engine", in the
 * leader and in the workers, and ends the engine's input.  engine_share() must
 * have been called.  "pipelines" is NIL if the leader has appended all rows.
 * The "consumer" of create_in_worker is the worker's Engine.
 */
extern void load_engine_in_parallel(Engine *engine, List *pipelines);

#endif /* ROWNUM_PIPELINE_PARALLEL_LOAD_H */
