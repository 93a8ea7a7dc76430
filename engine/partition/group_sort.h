/*
 * group_sort.h
 *	  Sorts rows in memory by group, and within each group.
 */
#ifndef ROWNUM_PARTITION_GROUP_SORT_H
#define ROWNUM_PARTITION_GROUP_SORT_H

#include "engine/partition/sort.h"
#include "engine/window/numbering.h"

/* Sort memory per row: its entry, a scratch entry and a group entry */
#define GROUP_SORT_ROW_BYTES (3 * sizeof(SortEntry))

/*
 * Sorts "entries" by group and within each group, marks the rows'
 * boundaries and drops rows beyond window->top.  Returns the remaining
 * count.  Each entry's word must be its row's hash, and the array must
 * have count * GROUP_SORT_ROW_BYTES bytes.  Groups are in key order if
 * window->sorted, and otherwise in order of hash and then key.
 */
extern Size sort_rows_by_group(const WindowKeys *window, SortEntry *entries,
							   Size count);

#endif /* ROWNUM_PARTITION_GROUP_SORT_H */
