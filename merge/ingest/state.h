/*
 * state.h
 *	  Opens and resets the ingest state of a target.
 *
 * The target must come from open_merge_target().
 */
#ifndef ROWNUM_INGEST_STATE_H
#define ROWNUM_INGEST_STATE_H

#include "merge/ingest/state_catalog.h"

/*
 * Returns the state with its applied-file tables in their current layout, or
 * raises an error if it cannot be used.  "key" and "latest_by" are attribute
 * numbers of the target.  Needs SPI.
 */
extern IngestState *open_ingest_state(Relation target, List *key,
									  List *latest_by);

/*
 * Creates or migrates all the state tables under "table_names", even if they
 * are published.  Needs SPI.
 */
extern void
prepare_ingest_state(Relation target, List *key, List *latest_by,
					 const char *const table_names[NUM_INGEST_TABLES]);

/* Removes the applied files and tombstones of all roles. */
extern void reset_ingest_state(Relation target);

#endif /* ROWNUM_INGEST_STATE_H */
