/*
 * ingested_files.c
 *	  The rows of the view rownum.ingested.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "executor/tstoreReceiver.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "base/catalog.h"
#include "base/compat.h"
#include "merge/apply/counts.h"
#include "merge/ingest/state_catalog.h"

PG_FUNCTION_INFO_V1(rownum_ingested_files);

static bool
may_read(Oid target)
{
	bool is_missing = false;

	return pg_class_aclcheck_ext(target, GetUserId(), ACL_SELECT,
								 &is_missing) == ACLCHECK_OK ||
		   (!is_missing &&
			pg_attribute_aclcheck_all(target, GetUserId(), ACL_SELECT,
									  ACLMASK_ANY) == ACLCHECK_OK);
}

/*
 * Returns false, with a warning, if the log's columns were altered.  That must
 * not break the view for other targets.
 */
static bool
has_expected_types(Relation files)
{
	static const Oid leading[] = {UUIDOID, TIMESTAMPTZOID, NAMEOID, TEXTOID};
	TupleDesc columns = RelationGetDescr(files);
	bool is_expected =
		files->rd_rel->relkind == RELKIND_RELATION &&
		columns->natts >= (int) lengthof(leading) + NUM_MERGE_COUNTERS;

	for (int i = 0;
		 is_expected && i < (int) lengthof(leading) + NUM_MERGE_COUNTERS; i++)
		is_expected = TupleDescAttr(columns, i)->atttypid ==
					  (i < (int) lengthof(leading) ? leading[i] : INT8OID);
	if (!is_expected)
		ereport(WARNING, errmsg("skipping \"%s\", whose columns were altered",
								RelationGetRelationName(files)));
	return is_expected;
}

/*
 * Returns the condition for the log rows that the current user may see, where
 * $1 is its state role and $2 the user.  Under row-level security, a legacy
 * row is shown only to the role that applied the file.
 */
static const char *
get_visibility_condition(Oid log)
{
	if (get_attnum(log, "role") == InvalidAttrNumber)
		return "$1 = 0 OR applied_by = pg_get_userbyid($2)";
	return "$1 = 0 OR CASE WHEN definition IS NULL "
		   "THEN applied_by = pg_get_userbyid($2) ELSE role = $1 END";
}

static void
list_applied_files(const IngestState *state, Tuplestorestate *result)
{
	Oid files = state->tables[INGEST_TABLE_LOG];
	Oid types[] = {OIDOID, OIDOID};
	Datum roles[] = {ObjectIdGetDatum(get_state_role(state->target)),
					 ObjectIdGetDatum(GetUserId())};
	SavedUser saved = switch_to_owner(files);
	char *sql = psprintf(
		"SELECT '%u'::regclass, file::text, applied_at::timestamptz, "
		"applied_by::name, read::int8, superseded::int8, inserted::int8, "
		"updated::int8, unchanged::int8, deleted::int8, stale::int8 FROM %s "
		"AS f(content, applied_at, applied_by, file, read, superseded, "
		"inserted, updated, unchanged, deleted, stale) WHERE %s",
		state->target, format_relation_sql(files),
		get_visibility_condition(files));
	DestReceiver *receiver = CreateDestReceiver(DestTuplestore);
	ParamListInfo parameters = makeParamList(lengthof(types));

	for (size_t i = 0; i < lengthof(types); i++)
		parameters->params[i] =
			(ParamExternData){roles[i], false, PARAM_FLAG_CONST, types[i]};
	SetTuplestoreDestReceiverParams(receiver, result, CurrentMemoryContext,
									true, nullptr, nullptr);
	if (SPI_execute_extended(sql, &(SPIExecuteOptions){.params = parameters,
													   .read_only = true,
													   .dest = receiver}) < 0)
		elog(ERROR, "could not run \"%s\"", sql);
	restore_user(&saved);
}

Datum
rownum_ingested_files(PG_FUNCTION_ARGS)
{
	List *states = list_ingest_states(GetActiveSnapshot());
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	SPI_connect();
	foreach(cell, states)
	{
		const IngestState *state = lfirst(cell);
		Relation files;

		if (!OidIsValid(state->tables[INGEST_TABLE_LOG]) ||
			!may_read(state->target))
			continue;
		files = try_relation_open(state->tables[INGEST_TABLE_LOG],
								  AccessShareLock);
		if (files == NULL)
			continue;
		if (!RELATION_IS_OTHER_TEMP(files) && has_expected_types(files))
			list_applied_files(
				state, ((ReturnSetInfo *) fcinfo->resultinfo)->setResult);
		relation_close(files, AccessShareLock);
	}
	SPI_finish();
	return (Datum) 0;
}
