/*
 * matches.h
 *	  Matches each staged batch key with its row in the target.
 */
#ifndef ROWNUM_APPLY_MATCHES_H
#define ROWNUM_APPLY_MATCHES_H

#include "merge/apply/latest_rows.h"
#include "merge/apply/row_lock.h"

typedef struct TargetMatcher TargetMatcher;

typedef struct TargetMatch
{
	bool found; /* if false, the other fields are undefined */
	TargetRowId row_id;
	Datum *values; /* in the target's layout */
	bool *nulls;
} TargetMatch;

/*
 * Creates a matcher, which takes ownership of "latest_rows".  "columns" are
 * the target attnums to fetch, with the key's first.  Needs SPI.
 */
extern TargetMatcher *matcher_create(Relation target, MergeRules *rules,
									 List *columns, LatestRows latest_rows);

/*
 * Loads the next key's first change into the MergeRules, and returns its
 * match, or NULL after the last key.  Raises an error if the previous key has
 * a second target row.
 */
extern const TargetMatch *matcher_next_key(TargetMatcher *matcher);

/*
 * Loads the current key's next change.  It must be called until it returns
 * false.
 */
extern bool matcher_next_change(TargetMatcher *matcher);

/* Returns the batch position of the row that was loaded last. */
extern uint64 matcher_get_position(const TargetMatcher *matcher);

/* Queues the current key to be matched again in a later round. */
extern void matcher_retry_key(TargetMatcher *matcher);

#endif /* ROWNUM_APPLY_MATCHES_H */
