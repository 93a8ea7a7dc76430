/*
 * top_filter.h
 *	  Drops input rows that cannot be among their group's top N.
 */
#ifndef ROWNUM_PARTITION_TOP_FILTER_H
#define ROWNUM_PARTITION_TOP_FILTER_H

#include "engine/partition/hash.h"
#include "engine/partition/hash_partitions.h"
#include "engine/window/window.h"

/* Above this N, sorting is as fast as maintaining each group's top N. */
#define TOP_FILTER_LIMIT 1024

typedef struct TopFilter TopFilter;

/*
 * Creates a filter of at most "memory" bytes that emits rows to "output".
 */
extern TopFilter *top_filter_begin(const WindowKeys *window,
								   HashPartitionSet *output, Size memory);

/*
 * Removes from "selected", which must hold all rows of "batch", those that
 * their group's cutoff excludes.  Reads only keys.  May leak memory in the
 * current context.
 */
extern void top_filter_select(TopFilter *filter, const Batch *batch,
							  const KeyTag *tags, const uint32 *hashes,
							  SelectionVector *selected);

/*
 * Buffers, drops or emits "rows", the encoding of the rows that
 * top_filter_select() has just left in "selected".
 */
extern void top_filter_add(TopFilter *filter, const KeyTag *tags,
						   const SelectionVector *selected, PackedRow **rows);

/*
 * Emits the buffered rows and frees "filter".  Returns true if it accepted
 * new groups until the end.
 */
extern bool top_filter_end(TopFilter *filter);

#endif /* ROWNUM_PARTITION_TOP_FILTER_H */
