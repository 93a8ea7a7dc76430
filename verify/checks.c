/*
 * checks.c
 *	  The SQL functions verify_numbered(), verify_latest() and verify_merged().
 *
 * They check a result against PostgreSQL's own window functions.  queries.c
 * generates one query for the valid rows and one for the actual rows, and
 * compare.c merge-joins the two.  To stay independent of the code that it
 * checks, this directory includes only base/.
 */
#include "postgres.h"

#include "access/relation.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "parser/parse_relation.h"
#include "utils/builtins.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "base/locks.h"
#include "verify/batch_scan.h"
#include "verify/compare.h"
#include "verify/sql_text.h"

static const char *const ordering_names[] = {[ORDERING_POSTGRES] = "postgres",
											 [ORDERING_SPARK] = "spark",
											 [ORDERING_DUCKDB] = "duckdb",
											 NULL};

static const struct
{
	const char *name;
	const char *description;
} checks[NUM_CHECKS] = {
	[CHECK_MISSING] = {"missing", "These rows are missing from the result:"},
	[CHECK_EXTRA] = {"extra", "These rows are unexpected or duplicated:"},
	[CHECK_CHANGED] =
		{"changed", "These rows have the expected keys but different values:"},
	[CHECK_NUMBERS] = {"numbers", "These rows have the wrong number:"},
	[CHECK_TIES] =
		{"ties",
		 "Different rows tie here, so engines may differ; another sort column would break the tie:"},
};

PG_FUNCTION_INFO_V1(rownum_verify_numbered);
PG_FUNCTION_INFO_V1(rownum_verify_latest);
PG_FUNCTION_INFO_V1(rownum_verify_merged);

/*
 * Emits a result row.  If "rows" is positive, "ok" is false when "is_failure"
 * and NULL otherwise.
 */
static void
return_check(FunctionCallInfo fcinfo, const char *name, int64 rows,
			 bool is_failure, const char *detail)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	Datum values[] = {CStringGetTextDatum(name), BoolGetDatum(rows == 0),
					  Int64GetDatum(rows),
					  detail ? CStringGetTextDatum(detail) : 0};
	bool nulls[] = {false, rows > 0 && !is_failure, false, detail == NULL};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

/* Emits the check "columns", and returns true if it passes. */
static bool
check_columns(FunctionCallInfo fcinfo, const VerifyRequest *request)
{
	TupleDesc columns = RelationGetDescr(request->source);
	StringInfoData missing = {};
	int count = 0;

	for (int i = 0; request->result != NULL && i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);

		if (!column->attisdropped &&
			get_paired_batch_column(request->result_pairing, column->attnum) ==
				InvalidAttrNumber)
		{
			append_list_item(&missing,
							 quote_identifier(NameStr(column->attname)));
			count++;
		}
	}
	if (request->result != NULL && request->number_column != NULL &&
		attnameAttNum(request->result, request->number_column, false) ==
			InvalidAttrNumber)
	{
		append_list_item(&missing, quote_identifier(request->number_column));
		count++;
	}
	return_check(
		fcinfo, "columns", count, true,
		count == 0 ? NULL
				   : psprintf("These columns are missing from the result: %s",
							  missing.data));
	return count == 0;
}

static bool
all_checks_pass(const CheckResult *check_results)
{
	for (VerifyCheck check = 0; check < NUM_CHECKS; check++)
		if (check != CHECK_TIES && check_results[check].rows > 0)
			return false;
	return true;
}

/*
 * Fills "check_results", by VerifyOrdering.  Other orderings than "ordering"
 * are tried until one passes, unless their reference query has already run;
 * the entries of those that are not tried stay NULL.
 */
static void
compare_under_orderings(const VerifyRequest *request, VerifyOrdering ordering,
						const CheckResult **check_results)
{
	VerifyRequest alternative = *request;
	VerifyQueries queries = write_verify_queries(request, ordering);
	List *references = list_make1(makeString(queries.reference));
	bool has_passed;

	check_results[ordering] = compare_with_reference(request, &queries);
	has_passed = all_checks_pass(check_results[ordering]);
	alternative.is_alternative = true;
	for (VerifyOrdering other = 0; other < NUM_ORDERINGS && !has_passed;
		 other++)
	{
		queries = write_verify_queries(&alternative, other);
		if (list_member(references, makeString(queries.reference)))
			continue;
		references = lappend(references, makeString(queries.reference));
		check_results[other] = compare_with_reference(&alternative, &queries);
		has_passed = all_checks_pass(check_results[other]);
	}
}

/* Returns a line that names an ordering under which "check" passes, or "". */
static const char *
suggest_ordering(const CheckResult *const *check_results, VerifyCheck check)
{
	const char *suggestion = "";

	for (VerifyOrdering other = 0; other < NUM_ORDERINGS; other++)
	{
		if (check_results[other] == NULL ||
			check_results[other][check].rows > 0)
			continue;
		if (all_checks_pass(check_results[other]))
			return psprintf("\nAll checks pass with ordering => '%s'.",
							ordering_names[other]);
		if (suggestion[0] == '\0')
			suggestion = psprintf("\nThis check passes with ordering => '%s'.",
								  ordering_names[other]);
	}
	return suggestion;
}

static void
check_rows(FunctionCallInfo fcinfo, const VerifyRequest *request,
		   VerifyOrdering ordering)
{
	const CheckResult *check_results[NUM_ORDERINGS] = {};

	compare_under_orderings(request, ordering, check_results);
	for (VerifyCheck check = 0; check < NUM_CHECKS; check++)
	{
		const CheckResult *check_result = &check_results[ordering][check];
		char *detail = NULL;

		if (check == CHECK_NUMBERS && request->operation != VERIFY_NUMBERED)
			continue;
		if (check_result->rows > 0)
			detail = psprintf("%s%s%s", checks[check].description,
							  check_result->examples.data,
							  check == CHECK_TIES
								  ? ""
								  : suggest_ordering(check_results, check));
		return_check(fcinfo, checks[check].name, check_result->rows,
					 check != CHECK_TIES, detail);
	}
}

static Oid
get_relation_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
	require_argument(fcinfo, number, name);
	return PG_GETARG_OID(number);
}

/*
 * Opens the call's relations, and pushes the snapshot with which a plain
 * statement would read them.
 */
static void
open_relations(FunctionCallInfo fcinfo, VerifyRequest *request,
			   int result_argument)
{
	bool has_batch = request->operation == VERIFY_MERGED;
	bool has_result = !PG_ARGISNULL(result_argument);
	const char *source_name = has_batch ? "target" : "source";
	Oid source = get_relation_argument(fcinfo, 0, source_name);
	Oid batch =
		has_batch ? get_relation_argument(fcinfo, 1, "batch") : InvalidOid;
	Oid result = has_result ? PG_GETARG_OID(result_argument) : InvalidOid;

	push_input_snapshot(list_make3_oid(source, batch, result));
	request->source = open_relation_argument(source, source_name);
	if (has_batch)
		request->batch = open_relation_argument(batch, "batch");
	if (has_result)
	{
		request->result = open_relation_argument(result, "result");
		request->result_pairing =
			pair_columns(request->source, request->result);
	}
}

/* Runs all checks.  "ordering" must be the SQL function's last argument. */
static Datum
run_verification(FunctionCallInfo fcinfo, VerifyRequest *request,
				 int result_argument)
{
	VerifyOrdering ordering = (VerifyOrdering) parse_choice(
		"ordering", get_required_text(fcinfo, PG_NARGS() - 1, "ordering"),
		ordering_names);

	open_relations(fcinfo, request, result_argument);
	if (request->result == NULL)
		ordering = ORDERING_POSTGRES;
	InitMaterializedSRF(fcinfo, 0);
	SPI_connect();
	if (check_columns(fcinfo, request))
	{
		if (request->operation == VERIFY_MERGED)
			store_batch_scan(request);
		check_rows(fcinfo, request, ordering);
		if (request->batch_scan != NULL)
			tuplestore_end(request->batch_scan->rows);
	}
	SPI_finish();
	PopActiveSnapshot();

	relation_close(request->source, NoLock);
	if (request->batch != NULL)
		relation_close(request->batch, NoLock);
	if (request->result != NULL)
		relation_close(request->result, NoLock);
	return (Datum) 0;
}

Datum
rownum_verify_numbered(PG_FUNCTION_ARGS)
{
	VerifyRequest request = {
		.operation = VERIFY_NUMBERED,
		.partition_by = get_optional_text(fcinfo, 1),
		.order_by = get_optional_text(fcinfo, 2),
		.top = get_top_argument(fcinfo, 3),
		.number_column = get_required_text(fcinfo, 5, "number_column")};

	return run_verification(fcinfo, &request, 4);
}

Datum
rownum_verify_latest(PG_FUNCTION_ARGS)
{
	VerifyRequest request = {.operation = VERIFY_LATEST,
							 .partition_by =
								 get_required_text(fcinfo, 1, "key"),
							 .order_by = get_optional_text(fcinfo, 2),
							 .top = 1};

	return run_verification(fcinfo, &request, 3);
}

Datum
rownum_verify_merged(PG_FUNCTION_ARGS)
{
	VerifyRequest request = {.operation = VERIFY_MERGED,
							 .partition_by =
								 get_required_text(fcinfo, 2, "key"),
							 .order_by = get_optional_text(fcinfo, 3),
							 .top = PG_INT64_MAX,
							 .older = get_required_text(fcinfo, 5, "older"),
							 .deleted_when = get_optional_text(fcinfo, 6)};

	return run_verification(fcinfo, &request, 4);
}
