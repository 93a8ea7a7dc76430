/*
 * state_tables.h
 *	  Creates, alters and drops the tables that hold a target's ingest state.
 *
 * The functions that create or alter a table need SPI.  If it is published,
 * they raise an error with the prepare_ingest() call to run on each subscriber
 * and then on the publisher.
 */
#ifndef ROWNUM_INGEST_STATE_TABLES_H
#define ROWNUM_INGEST_STATE_TABLES_H

#include "merge/ingest/state_catalog.h"

/* Creates "table" with the columns in "definition", and stores the state. */
extern void ingest_state_add_table(IngestState *state, IngestTable table,
								   const char *definition);

/* Runs the utility statements in "sql" on "table". */
extern void ingest_state_alter_table(IngestState *state, IngestTable table,
									 const char *sql);

/* Drops the primary key of "table", if it has one. */
extern void ingest_state_drop_primary_key(IngestState *state,
										  IngestTable table);

/* Sets REPLICA IDENTITY FULL on each table that has another. */
extern void ingest_state_set_replica_identities(IngestState *state);

/* Makes table_names the names of the tables, adopting any that exist. */
extern void ingest_state_assign_table_names(IngestState *state);

/* Gives the tables the target's owner, and the state's persistence. */
extern void ingest_state_sync_with_target(const IngestState *state);

/* Returns true if any of the tables may be published or subscribed to. */
extern bool ingest_state_is_replicated(const IngestState *state);

/* Drops "table" if it exists.  The caller stores or deletes the state. */
extern void ingest_state_drop_table(IngestState *state, IngestTable table);

/* Calls ingest_state_drop_table() for each table. */
extern void ingest_state_drop_tables(IngestState *state);

#endif /* ROWNUM_INGEST_STATE_TABLES_H */
