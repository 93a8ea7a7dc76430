/*
 * rownum.c
 *	  Initializes the library: settings, planner hooks and plan nodes.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/guc.h"

#include "base/compat.h"
#include "base/settings.h"
#include "functions/function_scan.h"
#include "query/planner/planner.h"

PG_MODULE_MAGIC;

void
_PG_init(void)
{
	define_settings();
	install_planner_hooks();
	register_function_scan();
	MarkGUCPrefixReserved("rownum");
}
