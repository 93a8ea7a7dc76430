/*
 * type_changes.h
 *	  Tracks tombstone columns that ALTER TABLE on the target has outdated.
 */
#ifndef ROWNUM_INGEST_TYPE_CHANGES_H
#define ROWNUM_INGEST_TYPE_CHANGES_H

#include "nodes/parsenodes.h"

#include "merge/ingest/state_catalog.h"

/*
 * Marks the tombstone columns of "states" whose target column "statement" has
 * dropped or converted with USING.  A change of type on a tombstone column
 * removes its mark.
 */
extern void track_type_changes(const AlterTableStmt *statement, List *states);

/* Raises an error if "table" has tombstones and a marked column. Needs SPI. */
extern void check_tombstones_converted(Relation table);

#endif /* ROWNUM_INGEST_TYPE_CHANGES_H */
