/*
 * row_functions.c
 *	  The SQL functions numbered(), latest() and merged().
 *
 * Called through fmgr, they fill a tuplestore.  Where possible,
 * function_scan.c plans a node that reads the same RowIterator directly.
 */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/tuplestore.h"

#include "base/locks.h"
#include "functions/merge_arguments.h"
#include "functions/merged.h"
#include "functions/ranked.h"
#include "functions/row_functions.h"

PG_FUNCTION_INFO_V1(rownum_numbered);
PG_FUNCTION_INFO_V1(rownum_latest);
PG_FUNCTION_INFO_V1(rownum_merged);

static OutputOrder
get_output_argument(FunctionCallInfo fcinfo, int number)
{
	static const char *const choices[] = {[OUTPUT_SORTED] = "sorted",
										  [OUTPUT_INPUT] = "input",
										  [OUTPUT_ANY] = "any",
										  NULL};

	return (OutputOrder) parse_choice(
		"output", get_required_text(fcinfo, number, "output"), choices);
}

/* Returns InvalidOid if the first argument's type is no relation's. */
static Oid
get_row_type_relid(FunctionCallInfo fcinfo)
{
	return get_typ_typrelid(get_fn_expr_argtype(fcinfo->flinfo, 0));
}

/* Opens the relation whose row type the first argument has. */
static Relation
open_row_type_argument(FunctionCallInfo fcinfo, const char *name)
{
	Oid relid = get_row_type_relid(fcinfo);

	if (!OidIsValid(relid) || !PG_ARGISNULL(0))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("argument \"%s\" must be a null of a relation's row type",
				   name),
			errhint("Write NULL::t for the rows of relation t."));
	return open_relation_argument(relid, name);
}

static RowIterator *
open_numbered(FunctionCallInfo fcinfo, const Bitmapset *requested,
			  EState *estate)
{
	int64 top = get_top_argument(fcinfo, 3);
	OutputOrder output = get_output_argument(fcinfo, 4);
	RowIterator *iterator;

	push_input_snapshot(list_make1_oid(get_row_type_relid(fcinfo)));
	iterator = create_numbered_iterator(
		open_row_type_argument(fcinfo, "source"), get_optional_text(fcinfo, 1),
		get_optional_text(fcinfo, 2), top, output, requested, estate);
	PopActiveSnapshot();
	return iterator;
}

static RowIterator *
open_latest(FunctionCallInfo fcinfo, const Bitmapset *requested,
			EState *estate)
{
	const char *key = get_required_text(fcinfo, 1, "key");
	const char *latest_by = get_optional_text(fcinfo, 2);
	OutputOrder output = get_output_argument(fcinfo, 3);
	RowIterator *iterator;

	push_input_snapshot(list_make1_oid(get_row_type_relid(fcinfo)));
	iterator =
		create_latest_iterator(open_row_type_argument(fcinfo, "source"), key,
							   latest_by, output, requested, estate);
	PopActiveSnapshot();
	return iterator;
}

static RowIterator *
open_merged(FunctionCallInfo fcinfo, const Bitmapset *requested,
			EState *estate)
{
	MergeOptions options = get_merge_arguments(fcinfo);
	OutputOrder output = get_output_argument(fcinfo, 6);
	Relation target;
	RowIterator *iterator;

	push_input_snapshot(
		list_make2_oid(get_row_type_relid(fcinfo), PG_GETARG_OID(1)));
	target = open_row_type_argument(fcinfo, "target");
	iterator = create_merged_iterator(
		target, open_relation_argument(PG_GETARG_OID(1), "batch"), &options,
		output, requested, estate);
	PopActiveSnapshot();
	return iterator;
}

static const RowFunction numbered_function = {rownum_numbered, open_numbered,
											  true};
const RowFunction latest_function = {rownum_latest, open_latest, false};
const RowFunction merged_function = {rownum_merged, open_merged, false};

const RowFunction *
find_row_function(Oid funcid)
{
	static const RowFunction *const functions[] = {
		&numbered_function, &latest_function, &merged_function};
	FmgrInfo info;

	/* This spares most other functions the loading of their libraries. */
	if (!OidIsValid(get_func_support(funcid)))
		return NULL;
	fmgr_info(funcid, &info);
	for (size_t i = 0; i < lengthof(functions); i++)
		if (functions[i]->address == info.fn_addr)
			return functions[i];
	return NULL;
}

static Datum
materialize_call(FunctionCallInfo fcinfo, const RowFunction *function)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	MemoryContext memory = AllocSetContextCreate(
		CurrentMemoryContext, "rownum call", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(memory);
	RowIterator *iterator =
		function->open(fcinfo, bms_make_singleton(ALL_COLUMNS),
					   result->econtext->ecxt_estate);

	/* The row type is stable only after open() has locked the relation. */
	InitMaterializedSRF(fcinfo, 0);
	while (iterator->fetch_next(iterator))
	{
		CHECK_FOR_INTERRUPTS();
		if (function->returns_item)
		{
			Datum values[] = {row_iterator_get_composite(iterator),
							  Int64GetDatum(iterator->number)};
			bool nulls[] = {false, false};

			tuplestore_putvalues(result->setResult, result->setDesc, values,
								 nulls);
		}
		else
			tuplestore_putvalues(result->setResult, result->setDesc,
								 iterator->values, iterator->nulls);
	}
	row_iterator_close(iterator);
	MemoryContextSwitchTo(old);
	MemoryContextDelete(memory);
	return (Datum) 0;
}

Datum
rownum_numbered(PG_FUNCTION_ARGS)
{
	return materialize_call(fcinfo, &numbered_function);
}

Datum
rownum_latest(PG_FUNCTION_ARGS)
{
	return materialize_call(fcinfo, &latest_function);
}

Datum
rownum_merged(PG_FUNCTION_ARGS)
{
	return materialize_call(fcinfo, &merged_function);
}
