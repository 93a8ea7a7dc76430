/*
 * owner.h
 *	  Runs SQL with the privileges of a table's owner.
 */
#ifndef ROWNUM_INGEST_OWNER_H
#define ROWNUM_INGEST_OWNER_H

#include "nodes/nodes.h"

/* The state that restore_user() returns to */
typedef struct SavedUser
{
	Oid user;
	int context;
	int guc_level;
} SavedUser;

/* Returns the owner of "relid", which must exist. */
extern Oid get_relation_owner(Oid relid);

/*
 * Until restore_user(), code runs as the table's owner in a
 * security-restricted operation, with only pg_catalog on the search path.
 */
extern SavedUser switch_to_owner(Oid table);

/*
 * Like switch_to_owner(), but not security-restricted, so that temporary
 * tables can be created.  The owner of "table" must be trusted.
 */
extern SavedUser switch_to_trusted_owner(Oid table);

/* Restores the user and the settings from before the switch. */
extern void restore_user(const SavedUser *saved);

/* Runs SQL as the table's owner, and leaves any rows in SPI_tuptable. */
extern void run_as_owner(Oid table, const char *sql, int nargs, Oid *types,
						 Datum *values);

/*
 * Runs a parsed utility statement as the current user, firing no event
 * trigger.  "sql" is its source text.
 */
extern void run_utility_statement(Node *parse_tree, const char *sql);

/* Calls run_utility_statement() for each statement in "sql". */
extern void run_ddl(const char *sql);

/* Calls run_ddl() as the owner of "table". */
extern void alter_as_owner(Oid table, const char *sql);

#endif /* ROWNUM_INGEST_OWNER_H */
