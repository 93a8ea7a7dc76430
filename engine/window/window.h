/*
 * window.h
 *	  The definition of a window: its keys and its top-N limit.
 */
#ifndef ROWNUM_WINDOW_WINDOW_H
#define ROWNUM_WINDOW_WINDOW_H

#include "engine/core/keys.h"

/* How rows are grouped, sorted and limited */
typedef struct WindowKeys
{
	SortKeyList partition;
	SortKeyList order;
	bool sorted;
	bool find_peers;
	int64 top;
	Ranking top_by;
} WindowKeys;

/*
 * Initializes "window" from "spec", for rows of "types" in "layout".
 * Allocates in the current memory context.
 */
extern void window_init(WindowKeys *window, const EngineSpec *spec,
						const Oid *types, const RowLayout *layout);

#endif /* ROWNUM_WINDOW_WINDOW_H */
