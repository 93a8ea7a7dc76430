/*
 * relation_pipeline.h
 *	  The pipeline from a RelationInput to an engine.
 *
 * In each function, "input" is open, and "layout" describes the engine's
 * columns.
 */
#ifndef ROWNUM_PIPELINE_RELATION_PIPELINE_H
#define ROWNUM_PIPELINE_RELATION_PIPELINE_H

#include "fdw/reader/reader_pipeline.h"
#include "query/pipeline/relation_input.h"

/* Appends all rows of "input" to "engine", in this process. */
extern void run_relation_pipeline(RelationInput *input, TupleDesc layout,
								  Engine *engine);

/* Returns true if workers can read "input" and apply its casts. */
extern bool can_workers_read_input(const RelationInput *input);

/*
 * Returns a pipeline for load_engine_in_parallel().  "input" must have a
 * reader.
 */
extern ReaderPipeline *create_relation_pipeline(RelationInput *input,
												TupleDesc layout,
												Engine *engine);

/* Returns a tuple descriptor of unnamed columns with the OIDs in "types". */
extern TupleDesc make_engine_layout(List *types);

#endif /* ROWNUM_PIPELINE_RELATION_PIPELINE_H */
