/*
 * spark.c
 *	  Reads paths as Spark reads and writes them, for --ordering spark
 */
#include "postgres_fe.h"

#include "verify/client/program.h"
#include "verify/client/session.h"
#include "verify/client/spark.h"

/* Spark skips an empty line, and keeps a row of only delimiters. */
#define INPUT_DEFAULTS "{\"keep_blank_rows\": \"delimited\"}"
#define RESULT_DEFAULTS                                                       \
	"{\"keep_blank_rows\": \"delimited\", \"escape\": \"\\\\\"}"

#define FIRST_LINE_TABLE "pg_temp.rownum_verify_first_line"

/* No separator or quote occurs in the text, so each line is one field. */
#define WHOLE_LINE_OPTIONS                                                    \
	"{\"header\": false, \"delimiter\": \"\\u0001\", \"quote\": \"\\u0002\"}"

bool
is_spark_ordering(const ClientRequest *request)
{
	const char *ordering = request->arguments[ARG_ORDERING];

	return ordering != NULL && pg_strcasecmp(ordering, "spark") == 0;
}

/* Merges two JSON objects.  "overrides", which may be NULL, has precedence. */
static char *
merge_options(const char *defaults, const char *overrides)
{
	const char *params[] = {defaults, overrides != NULL ? overrides : "{}"};

	return session_query_value(
		"SELECT pg_catalog.jsonb_concat($1::pg_catalog.jsonb, $2::pg_catalog.jsonb)",
		lengthof(params), params);
}

void
add_spark_options(ClientRequest *request)
{
	for (ClientArgument relation = 0; relation < NUM_RELATIONS; relation++)
		if (is_server_path(request->arguments[relation]))
			request->table_options[relation] = merge_options(
				relation == ARG_RESULT ? RESULT_DEFAULTS : INPUT_DEFAULTS,
				request->table_options[relation]);
}

/*
 * Creates a foreign table on the result's path.  "overrides" is a JSON object
 * that has precedence over the result's table options.
 */
static void
create_result_table(const ClientRequest *request, const char *table,
					const char *columns, const char *overrides)
{
	char *options =
		merge_options(request->table_options[ARG_RESULT], overrides);
	const char *params[] = {table, columns, request->arguments[ARG_RESULT],
							options};
	char *sql = session_query_value(
		"SELECT pg_catalog.format('CREATE FOREIGN TABLE %s (%s) SERVER %I OPTIONS (filename %L, %s)', "
		"  $1::pg_catalog.text, $2::pg_catalog.text, "
		"  coalesce($4::pg_catalog.jsonb ->> 'server', 'rownum'), $3::pg_catalog.text, "
		"  pg_catalog.string_agg(pg_catalog.format('%I %L', key, value), ', ')) "
		"FROM pg_catalog.jsonb_each_text($4::pg_catalog.jsonb) "
		"WHERE key NOT IN ('server', 'metadata')",
		lengthof(params), params);

	session_execute(sql);
	pg_free(sql);
	pg_free(options);
}

bool
is_headerless_result(const ClientRequest *request, const char *template_table)
{
	const char *params[] = {request->table_options[ARG_RESULT], template_table,
							get_number_column(request)};
	char *value;
	bool is_headerless;

	create_result_table(request, FIRST_LINE_TABLE, "line pg_catalog.text",
						WHOLE_LINE_OPTIONS);
	value = session_query_value(
		"WITH fields AS ("
		"  SELECT pg_catalog.regexp_split_to_table(pg_catalog.replace(line, "
		"    coalesce($1::pg_catalog.jsonb ->> 'delimiter', ','), ','), E'[,;|\\t]') AS name "
		"  FROM (SELECT line FROM " FIRST_LINE_TABLE " LIMIT 1) first_line), "
		"columns AS ("
		"  SELECT attname::pg_catalog.text COLLATE pg_catalog.default AS name "
		"  FROM pg_catalog.pg_attribute "
		"  WHERE attrelid = $2::pg_catalog.regclass AND attnum > 0 AND NOT attisdropped "
		"  UNION SELECT $3::pg_catalog.text WHERE $3 IS NOT NULL) "
		"SELECT coalesce(pg_catalog.lower($1::pg_catalog.jsonb ->> 'header') IN ('false', 'off', '0'), "
		"  pg_catalog.count(*) > 0 AND least(pg_catalog.count(*), (SELECT pg_catalog.count(*) FROM columns)) >= "
		"  2 * pg_catalog.count(*) FILTER (WHERE " NORMALIZE_NAME(
			"name") " IN ("
					"    SELECT " NORMALIZE_NAME("name") " FROM columns))) "
														 "FROM fields",
		lengthof(params), params);
	is_headerless = strcmp(value, "t") == 0;
	pg_free(value);
	return is_headerless;
}

void
attach_headerless_result(const ClientRequest *request, const char *table,
						 const char *columns)
{
	pg_log_info("found no header in \"%s\"; reading its fields as: %s",
				request->arguments[ARG_RESULT], columns);
	create_result_table(request, table, columns, "{\"header\": false}");
}
