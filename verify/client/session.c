/*
 * session.c
 *	  The connection and its single transaction, which is always rolled back.
 */
#include "postgres_fe.h"

#include "fe_utils/cancel.h"

#include "verify/client/program.h"
#include "verify/client/report.h"
#include "verify/client/session.h"

static PGconn *conn;

static void
log_notice(void *unused, const char *message)
{
	log_server_message(message);
}

void
session_begin(const ConnParams *connection)
{
	conn = connectDatabase(connection, PROGRAM_NAME, false, false, false);
	PQsetNoticeProcessor(conn, log_notice, NULL);
	SetCancelConn(conn);
	setup_cancel_handler(NULL);

	/*
	 * connectDatabase() clears search_path, but names must resolve as in psql.
	 */
	session_execute("RESET search_path");

	/*
	 * The verifier reads all relations with one snapshot.  A transaction
	 * snapshot would predate its locks, and show a table that was truncated
	 * and reloaded in between as empty.
	 */
	session_execute("BEGIN ISOLATION LEVEL READ COMMITTED");
}

void
session_end(void)
{
	session_execute("ROLLBACK");
	ResetCancelConn();
	PQfinish(conn);
}

/* Exits after SIGINT, including one that arrived between statements. */
static void
exit_if_canceled(void)
{
	if (CancelRequested)
	{
		PQfinish(conn);
		pg_fatal("canceled");
	}
}

PGresult *
session_try_query(const char *sql, int nparams, const char *const *params)
{
	PGresult *result;

	exit_if_canceled();
	result = PQexecParams(conn, sql, nparams, NULL, params, NULL, NULL, 0);
	exit_if_canceled();
	return result;
}

void
require_query_success(const PGresult *result)
{
	if (PQresultStatus(result) == PGRES_TUPLES_OK ||
		PQresultStatus(result) == PGRES_COMMAND_OK)
		return;
	log_server_message(PQerrorMessage(conn));
	if (has_sqlstate(result, "3F000")) /* invalid_schema_name */
		pg_log_error_hint("Database \"%s\" may need CREATE EXTENSION rownum.",
						  PQdb(conn));
	PQfinish(conn);
	exit_program(EXIT_ERROR);
}

bool
has_sqlstate(const PGresult *result, const char *sqlstate)
{
	const char *actual = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	return actual != NULL && strcmp(actual, sqlstate) == 0;
}

PGresult *
session_query(const char *sql, int nparams, const char *const *params)
{
	PGresult *result = session_try_query(sql, nparams, params);

	require_query_success(result);
	return result;
}

char *
session_query_value(const char *sql, int nparams, const char *const *params)
{
	PGresult *result = session_query(sql, nparams, params);
	char *value =
		PQgetisnull(result, 0, 0) ? NULL : pg_strdup(PQgetvalue(result, 0, 0));

	PQclear(result);
	return value;
}

void
session_execute(const char *sql)
{
	PQclear(session_query(sql, 0, NULL));
}
