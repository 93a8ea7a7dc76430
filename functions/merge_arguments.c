/*
 * merge_arguments.c
 *	  Reads the SQL arguments that the merging functions share.
 */
#include "postgres.h"

#include "functions/merge_arguments.h"

MergeOptions
get_merge_arguments(FunctionCallInfo fcinfo)
{
	MergeOptions options = {.has_older_argument = true};

	require_argument(fcinfo, 1, "batch");
	options.key = get_required_text(fcinfo, 2, "key");
	options.latest_by = get_optional_text(fcinfo, 3);
	options.older = parse_older(get_required_text(fcinfo, 4, "older"));
	options.deleted_when = get_optional_text(fcinfo, 5);
	return options;
}
