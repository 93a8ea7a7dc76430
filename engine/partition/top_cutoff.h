/*
 * top_cutoff.h
 *	  Compares a batch with its groups' top-N cutoffs, before it is
 *	  encoded.
 */
#ifndef ROWNUM_PARTITION_TOP_CUTOFF_H
#define ROWNUM_PARTITION_TOP_CUTOFF_H

#include "engine/partition/top_table.h"
#include "engine/window/window.h"

/*
 * Sets "selected" to the rows of the nonempty "batch" that the cutoffs in
 * "table" do not exclude, and "buckets" to each row's bucket or a free
 * one.  May leak memory in the current context.
 */
extern void apply_top_cutoffs(const WindowKeys *window, const TopTable *table,
							  const Batch *batch, const KeyTag *tags,
							  const uint32 *hashes, TopBucket **buckets,
							  SelectionVector *selected);

/* Becomes false once the first order key has had a toasted value. */
static inline bool
has_top_cutoffs(const WindowKeys *window)
{
	const SortKeyList *order = &window->order;

	return order->first < order->end && key_has_prefix(order->first);
}

/*
 * Maps a prefix of the first order key to a word that is greater for rows
 * that sort earlier.
 */
static inline uint64
compute_top_score(const SortKey *key, uint64 prefix)
{
	return prefix ^ get_direction_mask(!key->order->ssup_reverse);
}

/*
 * Stores the indexes at which "flags" equals "expected" in "rows", and
 * returns their count.  As a separate pass, this keeps store addresses
 * independent of slow loads.
 */
static inline int
list_flagged_rows(const bool *flags, bool expected, int nrows, uint16 *rows)
{
	int count = 0;

	for (int row = 0; row < nrows; row++)
	{
		rows[count] = row;
		count += flags[row] == expected;
	}
	return count;
}

/* The keys come first in a row, but often span two cache lines. */
static inline void
prefetch_row_keys(const PackedRow *row)
{
	__builtin_prefetch(row);
	__builtin_prefetch((void *) ((uintptr_t) row + TOP_BUCKET_PAIR_SIZE));
}

#endif /* ROWNUM_PARTITION_TOP_CUTOFF_H */
