/*
 * ingest.c
 *	  The SQL functions ingest(), forget(), prepare_ingest() and hash_key().
 *
 * They check their arguments and call merge/ingest/.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/table.h"
#include "catalog/pg_type.h"
#include "commands/tablecmds.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "tcop/utility.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/rel.h"
#include "utils/timestamp.h"

#include "base/compat.h"
#include "merge/ingest/ingest.h"
#include "merge/ingest/state.h"
#include "merge/ingest/tombstone_layout.h"

PG_FUNCTION_INFO_V1(rownum_ingest);
PG_FUNCTION_INFO_V1(rownum_forget);
PG_FUNCTION_INFO_V1(rownum_prepare_ingest);
PG_FUNCTION_INFO_V1(rownum_hash_key);

static void
check_target_owner(Relation target)
{
	if (!has_privs_of_role(GetUserId(), target->rd_rel->relowner))
		aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_TABLE,
					   RelationGetRelationName(target));
}

static TimestampTz
compute_cutoff(Datum min_age)
{
	Interval zero = {};
	int sign = DatumGetInt32(
		DirectFunctionCall2(interval_cmp, min_age, IntervalPGetDatum(&zero)));

	if (sign < 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"min_age\" must not be negative"));

	/* The file system's clock may be ahead. */
	if (sign == 0)
		return DT_NOEND;
	return DatumGetTimestampTz(DirectFunctionCall2(
		timestamptz_mi_interval, TimestampTzGetDatum(GetCurrentTimestamp()),
		min_age));
}

Datum
rownum_ingest(PG_FUNCTION_ARGS)
{
	IngestCall ingest = {.merge.older = OLDER_SKIP};

	require_argument(fcinfo, 0, "target");
	require_argument(fcinfo, 1, "batch");
	require_argument(fcinfo, 5, "min_age");
	ingest.merge.key = get_required_text(fcinfo, 2, "key");
	ingest.merge.latest_by = get_optional_text(fcinfo, 3);
	ingest.merge.deleted_when = get_optional_text(fcinfo, 4);
	PreventCommandIfReadOnly("ingest()");
	InitMaterializedSRF(fcinfo, 0);
	ingest.result = (ReturnSetInfo *) fcinfo->resultinfo;

	ingest.target = open_idle_target(PG_GETARG_OID(0));
	ingest.cutoff = compute_cutoff(PG_GETARG_DATUM(5));
	ingest.batch = open_relation_argument(PG_GETARG_OID(1), "batch");
	SPI_connect();
	ingest_files(&ingest);
	SPI_finish();
	relation_close(ingest.target, NoLock);
	return (Datum) 0;
}

Datum
rownum_forget(PG_FUNCTION_ARGS)
{
	Relation target;

	require_argument(fcinfo, 0, "target");
	PreventCommandIfReadOnly("forget()");
	target = open_idle_target(PG_GETARG_OID(0));
	check_target_owner(target);
	reset_ingest_state(target);
	relation_close(target, NoLock);
	PG_RETURN_VOID();
}

static void
parse_table_names(ArrayType *array, const char *table_names[NUM_INGEST_TABLES])
{
	Datum *names;
	int name_count;

	/* This rejects NULL elements. */
	deconstruct_array(array, TEXTOID, -1, false, TYPALIGN_INT, &names, nullptr,
					  &name_count);
	if (name_count != NUM_INGEST_TABLES)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("expected %d names in argument \"table_names\", not %d",
				   NUM_INGEST_TABLES, name_count),
			errhint("Use the statement that the error from ingest() gives."));
	for (int i = 0; i < NUM_INGEST_TABLES; i++)
		table_names[i] = TextDatumGetCString(names[i]);
}

Datum
rownum_prepare_ingest(PG_FUNCTION_ARGS)
{
	const char *key = get_required_text(fcinfo, 1, "key");
	const char *latest_by = get_optional_text(fcinfo, 2);
	Relation target;
	List *key_attnums;
	List *latest_by_attnums = NIL;
	const char *table_names[NUM_INGEST_TABLES];

	require_argument(fcinfo, 0, "target");
	require_argument(fcinfo, 3, "table_names");
	PreventCommandIfReadOnly("prepare_ingest()");
	target = open_merge_target(PG_GETARG_OID(0));
	check_target_owner(target);

	/* A trigger must not replace the tables of the call that fired it. */
	CheckTableNotInUse(target, "prepare_ingest()");
	SPI_connect();
	key_attnums = parse_name_list("key", key, target);
	if (latest_by != nullptr)
		latest_by_attnums = parse_name_list("latest_by", latest_by, target);
	parse_table_names(PG_GETARG_ARRAYTYPE_P(3), table_names);
	prepare_ingest_state(target, key_attnums, latest_by_attnums, table_names);
	SPI_finish();
	table_close(target, NoLock);
	PG_RETURN_VOID();
}

Datum
rownum_hash_key(PG_FUNCTION_ARGS)
{
	return hash_key_value(PG_GETARG_DATUM(0),
						  get_fn_expr_argtype(fcinfo->flinfo, 0),
						  PG_GET_COLLATION());
}
