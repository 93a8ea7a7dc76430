/*
 * fdw.c
 *	  The handler of the foreign data wrapper, which returns its FdwRoutine.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "fmgr.h"
#include "utils/lsyscache.h"

#include "base/compat.h"
#include "fdw/analyze.h"
#include "fdw/fdw.h"
#include "fdw/infer/import.h"
#include "fdw/plan.h"
#include "fdw/scan.h"

PG_FUNCTION_INFO_V1(rownum_fdw_handler);

Datum
rownum_fdw_handler(PG_FUNCTION_ARGS)
{
	FdwRoutine *routine = makeNode(FdwRoutine);

	add_plan_callbacks(routine);
	add_scan_callbacks(routine);
	add_analyze_callbacks(routine);
	routine->ImportForeignSchema = import_directory;
	PG_RETURN_POINTER(routine);
}

/* Compares a callback, because a wrapper can have any name. */
bool
is_rownum_table(Oid relid)
{
	FdwRoutine own = {};

	if (get_rel_relkind(relid) != RELKIND_FOREIGN_TABLE)
		return false;
	add_scan_callbacks(&own);
	return GetFdwRoutineByRelId(relid)->BeginForeignScan ==
		   own.BeginForeignScan;
}
