/*
 * function_scan_data.c
 *	  Converts FunctionScanData to and from a List that copyObject() supports.
 */
#include "postgres.h"

#include "nodes/value.h"

#include "functions/function_scan_data.h"

List *
pack_function_scan_data(const FunctionScanData *data)
{
	return list_make3(data->vars, data->requested_attnums,
					  makeBoolean(data->is_in_recursion));
}

FunctionScanData
unpack_function_scan_data(List *packed)
{
	Assert(list_length(packed) == 3);
	return (FunctionScanData){.vars = linitial(packed),
							  .requested_attnums = lsecond(packed),
							  .is_in_recursion = boolVal(lthird(packed))};
}
