/*
 * conversions.c
 *	  Retypes the result's foreign table so that the reader rounds no value.
 */
#include "postgres_fe.h"

#include "verify/client/conversions.h"
#include "verify/client/session.h"
#include "verify/client/spark.h"

/* Regular expressions for the names of input functions, and for a value */
#define TIME_INPUTS "^(time.*|interval)_in$"
#define ROUNDING_INPUTS                                                       \
	"^(float[48]in|(time.*|interval|cash|array|(multi)?range|record)_in)$"
#define SUBMICROSECOND_PATTERN "\\.\\d{6}\\d*[1-9]"

/*
 * The columns of the foreign table $1 that the verifier could convert from
 * text, each with the name of its type's input function as "input"
 */
#define FROM_DEFERRABLE_COLUMNS                                                                      \
	"FROM pg_catalog.pg_foreign_table "                                                              \
	"  JOIN pg_catalog.pg_attribute ON attrelid = ftrelid AND attnum > 0 "                           \
	"  JOIN pg_catalog.pg_type t ON t.oid = atttypid "                                               \
	"  JOIN pg_catalog.pg_type base ON base.oid IN (t.oid, t.typbasetype) AND base.typtype <> 'd', " \
	"  LATERAL (SELECT base.typinput::pg_catalog.text AS input) i "                                  \
	"WHERE ftrelid = $1::pg_catalog.text::pg_catalog.regclass "                                      \
	"  AND (input LIKE 'float%' OR NOT EXISTS ("                                                     \
	"    SELECT FROM pg_catalog.pg_options_to_table(ftoptions || attfdwoptions) "                    \
	"    WHERE option_name IN ('date_order', 'epoch'))) "

/*
 * Changes columns of a foreign table to text, or floats to numeric, so that
 * the reader rounds nothing: those whose input function matches
 * "input_pattern", and those whose normalized name is in the array "names".
 */
static void
defer_conversions(const char *table, const char *input_pattern,
				  const char *names)
{
	const char *params[] = {table, input_pattern, names};
	char *sql = session_query_value(
		"SELECT 'ALTER FOREIGN TABLE ' || $1::pg_catalog.text || pg_catalog.string_agg("
		"  pg_catalog.format(' ALTER %I TYPE pg_catalog.%I', attname, "
		"    CASE WHEN input LIKE 'float%' THEN 'numeric' ELSE 'text' END), ',') " FROM_DEFERRABLE_COLUMNS
		"  AND (input ~ $2 OR " NORMALIZE_NAME(
			"attname") " = ANY ($3::pg_catalog.text[]))",
		lengthof(params), params);

	if (sql != NULL)
		session_execute(sql);
	pg_free(sql);
}

/*
 * Returns an array of the normalized names of the time columns of a foreign
 * table that have a nonzero digit beyond microseconds, or NULL if none has.
 */
static char *
find_submicrosecond_columns(const char *table)
{
	const char *params[] = {table, TIME_INPUTS, SUBMICROSECOND_PATTERN};
	char *sql = session_query_value(
		"SELECT 'SELECT nullif(pg_catalog.array_remove(ARRAY[' || pg_catalog.string_agg("
		"  pg_catalog.format('CASE WHEN pg_catalog.bool_or(%I ~ %L) THEN %L END', "
		"    attname, $3::pg_catalog.text, " NORMALIZE_NAME(
			"attname") "), ', ') || "
					   "  '], NULL), ''{}'') FROM ' || $1::pg_catalog.text " FROM_DEFERRABLE_COLUMNS
					   "  AND input ~ $2",
		lengthof(params), params);
	char *names;

	if (sql == NULL)
		return NULL;
	session_execute("SAVEPOINT typed");
	defer_conversions(table, TIME_INPUTS, NULL);
	names = session_query_value(sql, 0, NULL);
	session_execute("ROLLBACK TO typed");
	session_execute("RELEASE typed");
	pg_free(sql);
	return names;
}

/*
 * Returns an array of the normalized names of the columns that have digits
 * beyond microseconds in "result" and none in "template_table", or NULL.
 */
static char *
find_columns_with_extra_digits(const char *result, const char *template_table)
{
	char *names[] = {find_submicrosecond_columns(result), NULL};
	char *difference;

	if (names[0] == NULL)
		return NULL;
	names[1] = find_submicrosecond_columns(template_table);
	difference = session_query_value(
		"SELECT ARRAY(SELECT pg_catalog.unnest($1::pg_catalog.text[]) "
		"  EXCEPT SELECT pg_catalog.unnest($2::pg_catalog.text[]))",
		lengthof(names), (const char **) names);
	pg_free(names[0]);
	pg_free(names[1]);
	return difference;
}

void
defer_result_conversions(const ClientRequest *request, const char *result,
						 const char *template_table, bool template_is_table)
{
	char *names;

	if (template_is_table)
	{
		defer_conversions(result, ROUNDING_INPUTS, NULL);
		return;
	}
	names = find_columns_with_extra_digits(result, template_table);
	defer_conversions(
		result, is_spark_ordering(request) ? "^timestamp_in$" : NULL, names);
	pg_free(names);
}
