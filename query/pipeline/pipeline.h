/*
 * pipeline.h
 *	  Loads the rows of relations into an engine.
 */
#ifndef ROWNUM_PIPELINE_PIPELINE_H
#define ROWNUM_PIPELINE_PIPELINE_H

#include "base/arguments.h"
#include "query/pipeline/relation_input.h"

/*
 * Appends a key on "column" to "spec", unless it has an equivalent one.  All
 * partition keys must be added before any order key.
 */
extern void engine_spec_add_key(EngineSpec *spec, int column,
								const SortColumn *order,
								bool is_partition_key);

/*
 * Opens "inputs", a List of RelationInputs, and returns an engine that holds
 * their rows, with its input ended.  The keys of "spec" are column indexes of
 * the first input; every other input must begin with the same partition
 * columns.  Sets spec->columns and spec->expected_bytes.
 */
extern Engine *load_relation_inputs(List *inputs, EngineSpec *spec);

#endif /* ROWNUM_PIPELINE_PIPELINE_H */
