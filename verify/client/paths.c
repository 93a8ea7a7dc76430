/*
 * paths.c
 *	  Creates temporary foreign tables for the relations that are given as
 *	  paths.
 *
 * The source or target is the template: the batch and the result are read with
 * its column types.
 */
#include "postgres_fe.h"

#include "verify/client/conversions.h"
#include "verify/client/paths.h"
#include "verify/client/program.h"
#include "verify/client/session.h"
#include "verify/client/spark.h"

#define UNDEFINED_COLUMN "42703"
#define NO_DATA_FOUND "P0002"

/* pg_temp is searched first, so these must not shadow a user's tables. */
static const char *const temporary_tables[NUM_RELATIONS] = {
	[ARG_SOURCE] = "pg_temp.rownum_verify_source",
	[ARG_TARGET] = "pg_temp.rownum_verify_target",
	[ARG_BATCH] = "pg_temp.rownum_verify_batch",
	[ARG_RESULT] = "pg_temp.rownum_verify_result"};

static PGresult *
try_attach_path(const ClientRequest *request, ClientArgument relation,
				const char *columns)
{
	const char *params[] = {temporary_tables[relation],
							request->arguments[relation], columns,
							request->table_options[relation]};

	return session_try_query("SELECT rownum.attach($1, $2, $3, $4)",
							 lengthof(params), params);
}

static void
attach_path(const ClientRequest *request, ClientArgument relation,
			const char *columns)
{
	PGresult *result = try_attach_path(request, relation, columns);

	require_query_success(result);
	PQclear(result);
}

/*
 * Returns definitions for the columns of "other" that match one of
 * "template_table" by exact or else normalized name, or NULL if none does.
 * They have the template's types without modifiers, which could round.
 */
static char *
list_common_columns(const char *template_table, const char *other)
{
	const char *params[] = {template_table, other};

	return session_query_value(
		"SELECT pg_catalog.string_agg(pg_catalog.format('%I %s', o.attname, "
		"  pg_catalog.format_type(m.atttypid, -1)), ', ' ORDER BY o.attnum) "
		"FROM pg_catalog.pg_attribute o, LATERAL ("
		"  SELECT atttypid FROM pg_catalog.pg_attribute "
		"  WHERE attrelid = $1::pg_catalog.regclass AND attnum > 0 AND NOT attisdropped "
		"    AND " NORMALIZE_NAME("attname") " = " NORMALIZE_NAME(
			"o.attname") "  ORDER BY attname <> o.attname LIMIT 1) m "
						 "WHERE o.attrelid = $2::pg_catalog.regclass "
						 "  AND o.attnum > 0 AND NOT o.attisdropped",
		lengthof(params), params);
}

/* Returns the definitions of the template's columns and the number column. */
static char *
list_result_columns(const ClientRequest *request, const char *template_table)
{
	char *columns = list_common_columns(template_table, template_table);
	const char *params[] = {columns, get_number_column(request)};
	char *definitions = session_query_value(
		"SELECT pg_catalog.concat_ws(', ', $1::pg_catalog.text, "
		"  pg_catalog.quote_ident($2) || ' bigint')",
		lengthof(params), params);

	pg_free(columns);
	return definitions;
}

/* Creates an empty table for a result whose files have no header or rows. */
static void
create_empty_result(const ClientRequest *request, const char *template_table)
{
	char *columns = list_result_columns(request, template_table);
	char *sql = psprintf("CREATE TABLE %s (%s)", temporary_tables[ARG_RESULT],
						 columns);

	pg_log_warning("found no data in \"%s\"", request->arguments[ARG_RESULT]);
	session_execute(sql);
	pg_free(sql);
	pg_free(columns);
}

/*
 * Attaches "relation" with the column types of "template_table".  Separate
 * inference could assign different types to equal text.
 */
static void
attach_like(const ClientRequest *request, ClientArgument relation,
			const char *template_table)
{
	char *columns = list_common_columns(template_table, template_table);
	PGresult *result;

	session_execute("SAVEPOINT unattached");
	result = try_attach_path(request, relation, columns);
	if (has_sqlstate(result, NO_DATA_FOUND) && relation == ARG_RESULT &&
		columns != NULL)
	{
		session_execute("ROLLBACK TO unattached");
		create_empty_result(request, template_table);
	}
	else if (has_sqlstate(result, UNDEFINED_COLUMN))
	{
		/* The verifier decides whether a missing column is a failure. */
		session_execute("ROLLBACK TO unattached");
		attach_path(request, relation, NULL);
		pg_free(columns);
		columns =
			list_common_columns(template_table, temporary_tables[relation]);
		session_execute("ROLLBACK TO unattached");
		attach_path(request, relation, columns);
	}
	else
		require_query_success(result);
	session_execute("RELEASE unattached");
	PQclear(result);
	pg_free(columns);
}

static void
attach_result(const ClientRequest *request, const char *template_table,
			  bool template_is_table)
{
	if (is_spark_ordering(request) &&
		is_headerless_result(request, template_table))
	{
		char *columns = list_result_columns(request, template_table);

		attach_headerless_result(request, temporary_tables[ARG_RESULT],
								 columns);
		pg_free(columns);
	}
	else
		attach_like(request, ARG_RESULT, template_table);
	defer_result_conversions(request, temporary_tables[ARG_RESULT],
							 template_table, template_is_table);
}

void
attach_paths(ClientRequest *request)
{
	ClientArgument first = request->command->first;
	bool template_is_table = !is_server_path(request->arguments[first]);

	if (is_spark_ordering(request))
		add_spark_options(request);
	for (ClientArgument relation = first; relation < NUM_RELATIONS; relation++)
	{
		if (!is_server_path(request->arguments[relation]))
			continue;
		if (relation == first)
			attach_path(request, relation, request->columns);
		else if (relation == ARG_RESULT)
			attach_result(request, request->arguments[first],
						  template_is_table);
		else
			attach_like(request, relation, request->arguments[first]);
		request->arguments[relation] = temporary_tables[relation];
	}
}
