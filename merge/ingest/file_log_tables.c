/*
 * file_log_tables.c
 *	  Creates the tables of applied files, and migrates those of 0.1.0.
 *
 * INGEST_TABLE_LOG is the applied-file log: a row for each application of a
 * file. INGEST_TABLE_PATHS has the current FileState of each path and role,
 * and INGEST_TABLE_SUMMARY a LogSummary for each role.
 *
 * Migration only adds columns, so a legacy row, one that 0.1.0 wrote, has NULL
 * in the log's "definition" or the path's "content".  It is never updated.
 */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "base/catalog.h"
#include "merge/ingest/file_log.h"
#include "merge/ingest/file_log_tables.h"
#include "merge/ingest/state_tables.h"

#define LEGACY_LOG_COLUMNS                                                    \
	"content uuid NOT NULL, applied_at timestamptz NOT NULL, "                \
	"applied_by name NOT NULL, file text NOT NULL, read bigint NOT NULL, "    \
	"superseded bigint NOT NULL, inserted bigint NOT NULL, "                  \
	"updated bigint NOT NULL, unchanged bigint NOT NULL, "                    \
	"deleted bigint NOT NULL, stale bigint NOT NULL"

#define LEGACY_PATH_COLUMNS "path uuid NOT NULL, status uuid NOT NULL"

#define SUMMARY_COLUMNS                                                       \
	ROLE_COLUMN_DEFINITION                                                    \
	", fields text[] NOT NULL, terminated_count bigint NOT NULL, "            \
	"unterminated_count bigint NOT NULL, last_by_path bytea NOT NULL, "       \
	"last_by_natural bytea NOT NULL, last_by_modified bytea NOT NULL, "       \
	"last_mtime_seconds bigint NOT NULL, "                                    \
	"last_mtime_nanoseconds bigint NOT NULL, legacy_until timestamptz NOT NULL"

/* Runs DDL that consists of "command", the table's name and "clauses". */
static void
run_table_ddl(IngestState *state, IngestTable table, const char *command,
			  const char *clauses)
{
	ingest_state_alter_table(
		state, table,
		psprintf("%s %s %s", command,
				 format_relation_sql(state->tables[table]), clauses));
}

static bool
has_legacy_layout(const IngestState *state, IngestTable table)
{
	return get_attnum(state->tables[table], "role") == InvalidAttrNumber;
}

static void
migrate_log(IngestState *state)
{
	ingest_state_drop_primary_key(state, INGEST_TABLE_LOG);
	run_table_ddl(state, INGEST_TABLE_LOG, "ALTER TABLE",
				  "ADD " ROLE_COLUMN_DEFINITION
				  ", ADD rejected bigint NOT NULL DEFAULT 0, "
				  "ADD definition uuid");
	run_table_ddl(state, INGEST_TABLE_LOG, "CREATE INDEX ON", "(content)");
	run_table_ddl(
		state, INGEST_TABLE_LOG, "CREATE INDEX ON",
		"(role, (" PATH_INDEX_KEY("file") ")) "
										  "WHERE definition IS NOT NULL");
	run_table_ddl(state, INGEST_TABLE_LOG, "CREATE INDEX ON",
				  "((" PATH_INDEX_KEY("file") ")) WHERE definition IS NULL");
}

static void
migrate_paths(IngestState *state)
{
	ingest_state_drop_primary_key(state, INGEST_TABLE_PATHS);
	run_table_ddl(state, INGEST_TABLE_PATHS, "ALTER TABLE",
				  "ALTER status DROP NOT NULL, ADD " ROLE_COLUMN_DEFINITION
				  ", ADD content uuid, ADD size bigint, ADD outcome text, "
				  "ADD definition uuid, ADD accepted bigint, "
				  "ADD rejected bigint, ADD ends_in_newline boolean, "
				  "ADD encoding text, ADD resume_offset bigint, "
				  "ADD resume_line bigint, ADD unterminated_key text, "
				  "ADD unterminated_end bigint");
	run_table_ddl(state, INGEST_TABLE_PATHS, "CREATE INDEX ON", "(path)");
}

void
file_log_create_tables(IngestState *state)
{
	if (!OidIsValid(state->tables[INGEST_TABLE_LOG]))
	{
		/* The other tables would describe files that are not in the log. */
		ingest_state_drop_table(state, INGEST_TABLE_PATHS);
		ingest_state_drop_table(state, INGEST_TABLE_SUMMARY);
		ingest_state_add_table(state, INGEST_TABLE_LOG, LEGACY_LOG_COLUMNS);
	}
	if (!OidIsValid(state->tables[INGEST_TABLE_PATHS]))
		ingest_state_add_table(state, INGEST_TABLE_PATHS, LEGACY_PATH_COLUMNS);
	if (!OidIsValid(state->tables[INGEST_TABLE_SUMMARY]))
		ingest_state_add_table(state, INGEST_TABLE_SUMMARY, SUMMARY_COLUMNS);
	if (has_legacy_layout(state, INGEST_TABLE_LOG))
		migrate_log(state);
	if (has_legacy_layout(state, INGEST_TABLE_PATHS))
		migrate_paths(state);
}
