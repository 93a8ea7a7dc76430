/*
 * activation.c
 *	  Decides whether the plan node is active in a session.
 *
 * The node changes the order of unordered results, so a session's plans must
 * not change because DDL loaded the library for an event trigger or validator.
 * Preloading and LOAD set rownum_is_activated here.  The code that plans a
 * scan of a rownum table or function sets it too.
 */
#include "postgres.h"

#include "tcop/pquery.h"
#include "tcop/tcopprot.h"
#include "tcop/utility.h"

#include "base/settings.h"
#include "query/planner/activation.h"

static ProcessUtility_hook_type previous_hook;

static bool
is_rownum_load(const Node *statement)
{
	const char *path;
	const char *separator;
	const char *name;

	if (!IsA(statement, LoadStmt))
		return false;
	path = ((const LoadStmt *) statement)->filename;
	separator = last_dir_separator(path);
	name = separator != NULL ? separator + 1 : path;
	return strcmp(name, "rownum") == 0 || strcmp(name, "rownum" DLSUFFIX) == 0;
}

/* LOAD does not call _PG_init() if the library is already loaded. */
static void
process_utility(PlannedStmt *statement, const char *query_text,
				bool is_read_only, ProcessUtilityContext context,
				ParamListInfo parameters, QueryEnvironment *environment,
				DestReceiver *destination, QueryCompletion *completion)
{
	ProcessUtility_hook_type next_hook =
		previous_hook != NULL ? previous_hook : standard_ProcessUtility;
	bool is_load = is_rownum_load(statement->utilityStmt);

	next_hook(statement, query_text, is_read_only, context, parameters,
			  environment, destination, completion);
	rownum_is_activated |= is_load;
}

void
install_activation_hook(void)
{
	rownum_is_activated = ActivePortal != NULL
							  ? ActivePortal->commandTag == CMDTAG_LOAD
							  : debug_query_string == NULL;
	previous_hook = ProcessUtility_hook;
	ProcessUtility_hook = process_utility;
}
