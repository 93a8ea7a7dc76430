/*
 * merge_arguments.h
 *	  Reads the SQL arguments that the merging functions share.
 */
#ifndef ROWNUM_FUNCTIONS_MERGE_ARGUMENTS_H
#define ROWNUM_FUNCTIONS_MERGE_ARGUMENTS_H

#include "fmgr.h"

#include "merge/rules/rules.h"

/*
 * Returns the options in arguments 2 to 5: "key", "latest_by", "older" and
 * "deleted_when".  Raises an error if "batch" (argument 1), "key" or "older"
 * is null.
 */
extern MergeOptions get_merge_arguments(FunctionCallInfo fcinfo);

#endif /* ROWNUM_FUNCTIONS_MERGE_ARGUMENTS_H */
