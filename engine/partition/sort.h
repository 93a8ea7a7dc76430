/*
 * sort.h
 *	  Sorts rows in memory.
 */
#ifndef ROWNUM_PARTITION_SORT_H
#define ROWNUM_PARTITION_SORT_H

#include "engine/core/compare.h"

typedef struct SortEntry
{
	uint64 word; /* the sort key of the current pass */
	PackedRow *row;
} SortEntry;

/*
 * Sorts "entries" by word, stably.  "scratch" has space for "count"
 * entries.
 */
extern void sort_by_word(SortEntry *entries, Size count, SortEntry *scratch);

/*
 * Sorts by "keys" and then position, overwriting the words.  "scratch" has
 * space for "count" entries.
 */
extern void sort_by_keys(SortEntry *entries, Size count, SortEntry *scratch,
						 SortKeyList keys);

/* Counts the leading entries whose word equals the first's. */
static inline Size
count_equal_words(const SortEntry *entries, Size count)
{
	Size equal = 1;

	while (equal < count && entries[equal].word == entries[0].word)
		equal++;
	return equal;
}

static inline void
swap_sort_entries(SortEntry *a, SortEntry *b)
{
	SortEntry saved = *a;

	*a = *b;
	*b = saved;
}

#endif /* ROWNUM_PARTITION_SORT_H */
