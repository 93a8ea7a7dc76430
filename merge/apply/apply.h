/*
 * apply.h
 *	  Applies a batch to a table: the work that upsert() and ingest() share.
 */
#ifndef ROWNUM_APPLY_APPLY_H
#define ROWNUM_APPLY_APPLY_H

#include "merge/apply/counts.h"
#include "merge/apply/target.h"
#include "merge/rules/rules.h"

/*
 * How apply_batch() reads and changes the tombstones of deleted keys.  Rows
 * have the target's layout, with only the columns of key and latest_by set.
 * Changes need not be visible until apply_batch() has returned.
 */
typedef struct TombstoneCallbacks
{
	/*
	 * Returns true if the row's key has a tombstone, and then sets the row's
	 * latest_by columns from it, allocating in the current memory context.
	 */
	bool (*find)(void *context, Datum *values, bool *nulls);

	/* Removes the tombstone that the last call of find() returned. */
	void (*remove_found)(void *context);

	/* Adds a tombstone with the row's key and latest_by. */
	void (*add)(void *context, const Datum *values, const bool *nulls);

	void *context; /* the first argument of each callback */
} TombstoneCallbacks;

/*
 * Applies "batch", a new RelationInput, to "target", which must come from
 * open_merge_target().  Takes its own snapshot, closes "batch", and frees all
 * that it allocates.
 *
 * "tombstones" may be NULL.  Otherwise a row that is older than its key's
 * tombstone is stale, and tombstones are added and removed.
 *
 * "counts" has an element for each of batch->files, or one if that is NULL.
 * Files are resolved in order, but only each key's final row is written.
 */
extern void apply_batch(Relation target, RelationInput *batch,
						const MergeOptions *options,
						const TombstoneCallbacks *tombstones,
						MergeCounts *counts);

#endif /* ROWNUM_APPLY_APPLY_H */
