/*
 * planner.c
 *	  The planner hook that adds the plan node's paths.
 *
 * recognize.c translates a query level into steps, paths.c adds paths that run
 * them, cost.c estimates their costs, and plan.c creates the plan.
 */
#include "postgres.h"

#include "optimizer/planner.h"

#include "base/settings.h"
#include "query/exec/exec.h"
#include "query/planner/activation.h"
#include "query/planner/partial.h"
#include "query/planner/paths.h"
#include "query/planner/planner.h"
#include "query/planner/recognize.h"
#include "query/planner/statistics.h"

static create_upper_paths_hook_type previous_hook;

static void
rownum_create_upper_paths(PlannerInfo *root, UpperRelationKind stage,
						  RelOptInfo *input_rel, RelOptInfo *output_rel,
						  void *extra)
{
	List *steps = NIL;

	if (rownum_enable_pushdown && rownum_is_activated)
		steps = find_ranking_steps(root, stage, output_rel);
	if (steps != NIL && !IS_DUMMY_REL(input_rel))
		add_ranking_paths(root, stage, input_rel, output_rel, steps);
	if (previous_hook != NULL)
		previous_hook(root, stage, input_rel, output_rel, extra);
}

void
install_planner_hooks(void)
{
	RegisterCustomScanMethods(&rownum_scan_methods);
	previous_hook = create_upper_paths_hook;
	create_upper_paths_hook = rownum_create_upper_paths;
	install_activation_hook();
	install_statistics_hook();
	install_partial_paths_hook();
}
