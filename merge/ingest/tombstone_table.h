/*
 * tombstone_table.h
 *	  The definition of the table that holds a target's tombstones.
 */
#ifndef ROWNUM_INGEST_TOMBSTONE_TABLE_H
#define ROWNUM_INGEST_TOMBSTONE_TABLE_H

#include "merge/ingest/state_catalog.h"

/*
 * Gives the state's tombstone table the current names and types of "key" and
 * "latest_by", which are target attnums.  A missing table is created only if
 * "create" is set.  Needs SPI.
 */
extern void prepare_tombstone_table(IngestState *state, Relation target,
									List *key, List *latest_by, bool create);

/*
 * Like prepare_tombstone_table(), for the "state" of an ancestor or descendant
 * of "target".  Its table is never created or dropped.
 */
extern void prepare_related_tombstone_table(IngestState *state,
											Relation target, List *key,
											List *latest_by);

#endif /* ROWNUM_INGEST_TOMBSTONE_TABLE_H */
