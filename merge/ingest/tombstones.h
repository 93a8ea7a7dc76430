/*
 * tombstones.h
 *	  Tombstones: the keys that ingest() has deleted, with their latest_by.
 */
#ifndef ROWNUM_INGEST_TOMBSTONES_H
#define ROWNUM_INGEST_TOMBSTONES_H

#include "merge/apply/apply.h"
#include "merge/ingest/state_catalog.h"

typedef struct TombstoneStore TombstoneStore;

/*
 * Opens the tombstone tables that apply to "target".  Returns NULL if there is
 * none and "create" is not set.  "latest_by" may be NIL.  Needs SPI.
 */
extern TombstoneStore *tombstones_open(IngestState *state, Relation target,
									   List *key, List *latest_by,
									   bool create);

/* Closes the tables, discarding any changes that were not flushed. */
extern void tombstones_close(TombstoneStore *tombstones);

/* Returns the callbacks for apply_batch().  Their "add" requires "create". */
extern const TombstoneCallbacks *
tombstones_get_callbacks(TombstoneStore *tombstones);

/* Writes the queued removals and additions. */
extern void tombstones_flush(TombstoneStore *tombstones);

#endif /* ROWNUM_INGEST_TOMBSTONES_H */
