/*
 * state_catalog.h
 *	  The tables that hold a target's ingest state.
 *
 * Each target has ordinary tables of its own in schema rownum, which belong to
 * its owner and are granted to nobody.  So pg_dump needs no more privileges
 * for them than for the target, and keys keep their types.
 *
 * A publication may include these tables, and applying their changes must not
 * fail on a subscriber.  So they have no unique index, their replica identity
 * is FULL, and they are created and altered only through state_tables.h.
 */
#ifndef ROWNUM_INGEST_STATE_CATALOG_H
#define ROWNUM_INGEST_STATE_CATALOG_H

#include "access/htup.h"
#include "utils/relcache.h"
#include "utils/snapshot.h"

#include "merge/ingest/owner.h"

#define STATE_SCHEMA "rownum"

/* The role that a row of a state table applies to; "-" is zero, for all. */
#define ROLE_COLUMN_TYPE "rownum.role_ref NOT NULL DEFAULT '-'"
#define ROLE_COLUMN_DEFINITION "role " ROLE_COLUMN_TYPE

/* In the order of the columns of rownum.ingest_records */
typedef enum IngestTable
{
	INGEST_TABLE_LOG,
	INGEST_TABLE_PATHS,
	INGEST_TABLE_TOMBSTONES,
	INGEST_TABLE_SUMMARY,
	NUM_INGEST_TABLES
} IngestTable;

/* A row of rownum.ingest_records, and the current call's use of it */
typedef struct IngestState
{
	Oid target;
	Oid tables[NUM_INGEST_TABLES]; /* InvalidOid where there is none */
	bool has_crash_marker;		   /* as stored; a crash removes the marker */
	ItemPointerData tid;		   /* invalid until the row is stored */

	Oid role; /* get_state_role(target) */

	/* The call's arguments, as attribute numbers of the target */
	List *key;
	List *latest_by;

	/* Set only by prepare_ingest(), which may change published tables */
	const char *table_names[NUM_INGEST_TABLES];
} IngestState;

/* Returns false until ALTER EXTENSION UPDATE has run. */
extern bool is_extension_updated(void);

/* Returns the OID of rownum.ingest_records. */
extern Oid get_state_catalog_relid(void);

/*
 * Returns the current user if row-level security on the target applies to it,
 * and otherwise InvalidOid, which denotes state that roles share.
 */
extern Oid get_state_role(Oid target);

/*
 * Returns the IngestState of each target that "snapshot" shows.  Works before
 * ALTER EXTENSION UPDATE too.
 */
extern List *list_ingest_states(Snapshot snapshot);

/* Returns the IngestStates of the target's ancestors and descendants. */
extern List *list_related_ingest_states(Oid target);

/*
 * Returns the state of "target", with no tables if none is stored.  The caller
 * holds the lock from open_merge_target().
 */
extern IngestState *ingest_state_open(Oid target);

/*
 * Replaces the state's catalog row.  It must follow any change to the state
 * tables, so that ingest_state_open() can detect an outdated snapshot.
 */
extern void ingest_state_store(IngestState *state);

/* Stores the state, unless another transaction is changing its row. */
extern void ingest_state_try_store(IngestState *state);

/*
 * Deletes the state's catalog rows, or returns false if another transaction is
 * changing them.
 */
extern bool ingest_state_try_delete(const IngestState *state);

/* Deletes the state's catalog rows and crash marker, but not its tables. */
extern void ingest_state_delete(const IngestState *state);

/* Returns true if a crash has emptied a table that the state describes. */
extern bool ingest_state_has_lost_rows(const IngestState *state);

/* Returns true if a crash would empty part of the target but not its state. */
extern bool needs_crash_marker(Oid target);

/* Returns the relpersistence that the state tables of "target" must have. */
extern char get_state_persistence(Oid target);

#endif /* ROWNUM_INGEST_STATE_CATALOG_H */
