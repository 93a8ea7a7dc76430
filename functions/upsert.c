/*
 * upsert.c
 *	  The SQL function upsert().
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "funcapi.h"

#include "functions/merge_arguments.h"
#include "merge/apply/apply.h"
#include "query/pipeline/select.h"

PG_FUNCTION_INFO_V1(rownum_upsert);

Datum
rownum_upsert(PG_FUNCTION_ARGS)
{
	MergeOptions options = get_merge_arguments(fcinfo);
	Datum values[NUM_MERGE_COUNTERS];
	bool nulls[NUM_MERGE_COUNTERS] = {false};
	TupleDesc result;
	Relation target;
	RelationInput *batch;
	MergeCounts counts;

	require_argument(fcinfo, 0, "target");
	if (get_call_result_type(fcinfo, NULL, &result) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	target = open_merge_target(PG_GETARG_OID(0));
	batch = relation_input_create(
		open_relation_argument(PG_GETARG_OID(1), "batch"), false);
	options.writes_target = true;
	apply_batch(target, batch, &options, NULL, &counts);
	table_close(target, NoLock);

	for (int i = 0; i < NUM_MERGE_COUNTERS; i++)
		values[i] = Int64GetDatum(counts.of[i]);
	return HeapTupleGetDatum(heap_form_tuple(result, values, nulls));
}
