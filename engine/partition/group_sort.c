/*
 * group_sort.c
 *	  Sorts rows in memory by group, and within each group.
 *
 * Sorting by hash makes each group contiguous without comparing keys.
 * Different keys with the same hash are then sorted by key, so even
 * deliberate collisions cost no more than an ordinary sort.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "engine/partition/group_sort.h"

/* Prefetch distance in rows, for hash partitions larger than the cache */
#define PREFETCH_DISTANCE 32

/* Counts the leading entries whose partition keys equal the first's. */
static Size
count_group(const WindowKeys *window, const SortEntry *entries, Size count)
{
	Size size = 1;

	for (; size < count; size++)
	{
		if (!rows_equal_by_keys(&window->partition, entries[0].row,
								entries[size].row))
			break;
		CHECK_FOR_INTERRUPTS();
	}
	return size;
}

/* Moves the ranked rows to the front, and returns their count. */
static Size
separate_unranked(SortEntry *entries, Size count)
{
	Size nranked = 0;

	for (Size i = 0; i < count; i++)
	{
		if (row_has_flag(entries[i].row, ROW_UNRANKED))
			continue;
		if (nranked < i)
			swap_sort_entries(&entries[nranked], &entries[i]);
		nranked++;
		CHECK_FOR_INTERRUPTS();
	}
	return nranked;
}

/* Sorts at least the rows within window->top; returns the sorted count. */
static Size
sort_ranked_rows(const WindowKeys *window, SortEntry *entries, Size count,
				 SortEntry *scratch)
{
	if (window->top > 1 || window->top_by != RANKING_ROW_NUMBER)
	{
		sort_by_keys(entries, count, scratch, window->order);
		return count;
	}
	for (Size i = 1; i < count; i++)
	{
		if (row_precedes(&window->order, entries[i].row, entries[0].row))
			entries[0] = entries[i];
		CHECK_FOR_INTERRUPTS();
	}
	return Min(count, 1);
}

/*
 * Sorts and marks one group, and appends its remaining entries at "kept".
 * Returns the new end of those.
 */
static SortEntry *
sort_within_group(const WindowKeys *window, SortEntry *entries, Size count,
				  SortEntry *scratch, SortEntry *kept)
{
	Size nranked = separate_unranked(entries, count);
	Size nordered = sort_ranked_rows(window, entries, nranked, scratch);
	int64 numbers[NUM_RANKINGS] = {};
	const PackedRow *previous = NULL;

	for (Size i = 0; i < nordered; i++)
	{
		mark_row_boundaries(window, entries[i].row, previous);
		if (!advance_row_numbers(window, numbers, entries[i].row))
			break;
		previous = entries[i].row;
		*kept++ = entries[i];
		CHECK_FOR_INTERRUPTS();
	}

	if (count - nranked > 1)
		sort_by_keys(entries + nranked, count - nranked, scratch,
					 (SortKeyList){});
	for (Size i = nranked; i < count; i++)
	{
		mark_row_boundaries(window, entries[i].row, previous);
		previous = entries[i].row;
		*kept++ = entries[i];
		CHECK_FOR_INTERRUPTS();
	}
	return kept;
}

/* Sorts marked groups by key, comparing only their first rows. */
static void
sort_groups(const WindowKeys *window, SortEntry *entries, Size count,
			SortEntry *scratch)
{
	SortEntry *groups = scratch + count;
	Size ngroups = 0;
	SortEntry *next = entries;

	for (Size i = 0; i < count; i++)
	{
		if (row_has_flag(entries[i].row, ROW_STARTS_GROUP))
		{
			entries[i].row->group_start = i;
			groups[ngroups++] = entries[i];
		}
		CHECK_FOR_INTERRUPTS();
	}
	sort_by_keys(groups, ngroups, scratch, window->partition);

	memcpy(scratch, entries, count * sizeof(SortEntry));
	for (Size group = 0; group < ngroups; group++)
	{
		Size i = groups[group].row->group_start;

		do
		{
			*next++ = scratch[i++];
			CHECK_FOR_INTERRUPTS();
		} while (i < count && !row_has_flag(scratch[i].row, ROW_STARTS_GROUP));
	}
}

Size
sort_rows_by_group(const WindowKeys *window, SortEntry *entries, Size count)
{
	SortEntry *end;
	SortEntry *scratch;
	SortEntry *kept = entries;
	const SortEntry *fetched = entries;

	/* An empty partition may have no array at all. */
	if (count == 0)
		return 0;
	scratch = end = entries + count;

	sort_by_word(entries, count, scratch);
	for (SortEntry *next = entries; next < end;)
	{
		Size same_hash = count_equal_words(next, end - next);
		SortEntry *hash_end = next + same_hash;
		const SortEntry *ahead =
			next +
			Min(Min(same_hash, 8 * PREFETCH_DISTANCE) + PREFETCH_DISTANCE,
				(Size) (end - next));
		bool collides;

		for (fetched = Max(fetched, next); fetched < ahead; fetched++)
			__builtin_prefetch((char *) fetched->row + sizeof(PackedRow));
		collides = count_group(window, next, same_hash) < same_hash;
		if (collides)
			sort_by_keys(next, same_hash, scratch, window->partition);
		while (next < hash_end)
		{
			Size size = collides ? count_group(window, next, hash_end - next)
								 : same_hash;

			kept = sort_within_group(window, next, size, scratch, kept);
			next += size;
		}
	}
	if (window->sorted)
		sort_groups(window, entries, kept - entries, scratch);
	return kept - entries;
}
