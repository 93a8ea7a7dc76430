/*
 * input.h
 *	  Hashes, filters and encodes input batches into hash partitions.
 */
#ifndef ROWNUM_PARTITION_INPUT_H
#define ROWNUM_PARTITION_INPUT_H

#include "engine/partition/state.h"

/* Adds the rows of "batch".  "flags" is 0 or ROW_UNRANKED. */
extern void engine_scatter_batch(Engine *engine, const Batch *batch,
								 uint32 flags);

/* Moves all buffered rows to the hash partitions.  No batch may follow. */
extern void engine_flush_input(Engine *engine);

#endif /* ROWNUM_PARTITION_INPUT_H */
