/*
 * function_scan_data.h
 *	  The custom_private of the function scan's path and plan.
 *
 * The plan also has the call in custom_exprs, and the Vars of the call's
 * result that the query uses in custom_scan_tlist.
 */
#ifndef ROWNUM_FUNCTIONS_FUNCTION_SCAN_DATA_H
#define ROWNUM_FUNCTIONS_FUNCTION_SCAN_DATA_H

#include "nodes/pg_list.h"

typedef struct FunctionScanData
{
	List *vars; /* in a path, the Vars for custom_scan_tlist; NIL in a plan */
	List *requested_attnums; /* of the relation, or ALL_COLUMNS */
	bool is_in_recursion;	 /* the scan is inside a recursive query */
} FunctionScanData;

/* Returns "data" as a custom_private list, which shares its Lists. */
extern List *pack_function_scan_data(const FunctionScanData *data);

/* Returns the fields of "packed", a result of pack_function_scan_data(). */
extern FunctionScanData unpack_function_scan_data(List *packed);

#endif /* ROWNUM_FUNCTIONS_FUNCTION_SCAN_DATA_H */
