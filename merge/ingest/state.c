/*
 * state.c
 *	  Opens, prepares and resets the ingest state of a target.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/catalog.h"
#include "merge/ingest/file_log_tables.h"
#include "merge/ingest/state.h"
#include "merge/ingest/state_tables.h"
#include "merge/ingest/tombstone_table.h"

static char *
format_forget_call(Oid target)
{
	return psprintf("SELECT rownum.forget(%s);",
					quote_literal_cstr(format_relation_sql(target)));
}

static IngestState *
open_state(Relation target, List *key, List *latest_by)
{
	IngestState *state = ingest_state_open(RelationGetRelid(target));

	state->key = key;
	state->latest_by = latest_by;
	return state;
}

static void
check_no_lost_rows(const IngestState *state)
{
	if (ingest_state_has_lost_rows(state))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("\"%s\" has lost rows of files that ingest applied",
				   get_rel_name(state->target)),
			errdetail(
				"An unlogged partition or child table was emptied by a crash, or was not copied with the ingest state."),
			errhint(
				"Restore any applied files that were removed, and have all files applied again with: %s",
				format_forget_call(state->target)));
}

static void
update_tables(IngestState *state)
{
	ingest_state_sync_with_target(state);
	ingest_state_set_replica_identities(state);
	file_log_create_tables(state);
	if (needs_crash_marker(state->target) != state->has_crash_marker)
		ingest_state_store(state);
}

static bool
has_applied_files(const IngestState *state)
{
	Relation files =
		try_table_open(state->tables[INGEST_TABLE_LOG], AccessShareLock);
	bool has_files;

	if (files == nullptr)
		return false;
	has_files = RelationGetNumberOfBlocks(files) > 0;
	table_close(files, AccessShareLock);
	return has_files;
}

/*
 * A parent and its partition have separate applied-file logs.  Without
 * latest_by, a file that one applies could overwrite newer rows of the other.
 */
static void
check_no_related_files(Relation target)
{
	List *related = list_related_ingest_states(RelationGetRelid(target));
	ListCell *cell;

	foreach(cell, related)
	{
		const IngestState *state = lfirst(cell);

		if (has_applied_files(state))
			ereport(
				ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg(
					"cannot order the files of \"%s\" against those applied to \"%s\"",
					RelationGetRelationName(target),
					get_rel_name(state->target)),
				errdetail(
					"The tables share rows, and argument \"latest_by\" names no column outside the key."),
				errhint(
					"Ingest into only one of them.  To stop using the latter, run: %s",
					format_forget_call(state->target)));
	}
}

/*
 * Enabling or disabling row-level security changes the role under which a
 * user's files are stored.  If the new role has no state, and this user
 * applied all files of the previous one, transfers those so that none is
 * applied twice.
 */
static void
transfer_applied_files(IngestState *state)
{
	static const IngestTable tables[] = {INGEST_TABLE_LOG, INGEST_TABLE_PATHS,
										 INGEST_TABLE_SUMMARY};
	Oid summary = state->tables[INGEST_TABLE_SUMMARY];
	Oid types[] = {OIDOID, OIDOID, OIDOID};
	Datum roles[] = {
		ObjectIdGetDatum(OidIsValid(state->role) ? InvalidOid : GetUserId()),
		ObjectIdGetDatum(state->role), ObjectIdGetDatum(GetUserId())};

	run_as_owner(
		summary,
		psprintf(
			"SELECT FROM %1$s WHERE role = $1 "
			"AND NOT EXISTS (SELECT FROM %1$s WHERE role = $2) "
			"AND ($1 = $3 OR (SELECT every(applied_by = pg_get_userbyid($3)) "
			"FROM %2$s WHERE role = $1 AND definition IS NOT NULL))",
			format_relation_sql(summary),
			format_relation_sql(state->tables[INGEST_TABLE_LOG])),
		3, types, roles);
	if (SPI_processed == 0)
		return;
	for (size_t i = 0; i < lengthof(tables); i++)
		run_as_owner(state->tables[tables[i]],
					 psprintf("UPDATE %s SET role = $2 WHERE role = $1%s",
							  format_relation_sql(state->tables[tables[i]]),
							  tables[i] == INGEST_TABLE_SUMMARY
								  ? ""
								  : " AND definition IS NOT NULL"),
					 2, types, roles);
	ingest_state_store(state);
}

IngestState *
open_ingest_state(Relation target, List *key, List *latest_by)
{
	IngestState *state = open_state(target, key, latest_by);

	check_no_lost_rows(state);
	if (list_difference_int(latest_by, key) == NIL)
		check_no_related_files(target);
	update_tables(state);
	transfer_applied_files(state);
	return state;
}

/* A subscriber replays TRUNCATE, but would keep the rows of a dropped table.
 */
void
reset_ingest_state(Relation target)
{
	IngestState *state = ingest_state_open(RelationGetRelid(target));

	if (!ingest_state_is_replicated(state))
	{
		ingest_state_delete(state);
		ingest_state_drop_tables(state);
		return;
	}
	for (int i = 0; i < NUM_INGEST_TABLES; i++)
		if (OidIsValid(state->tables[i]))
			alter_as_owner(state->tables[i],
						   psprintf("TRUNCATE %s",
									format_relation_sql(state->tables[i])));
	state->has_crash_marker = false;
	ingest_state_store(state);
}

void
prepare_ingest_state(Relation target, List *key, List *latest_by,
					 const char *const table_names[NUM_INGEST_TABLES])
{
	IngestState *state = open_state(target, key, latest_by);

	memcpy(state->table_names, table_names, sizeof(state->table_names));
	ingest_state_assign_table_names(state);
	update_tables(state);
	prepare_tombstone_table(state, target, key, latest_by, true);
}
