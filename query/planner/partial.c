/*
 * partial.c
 *	  Stores the steps' partial paths, and passes them to the outer query
 *	  level.
 *
 * PostgreSQL's window relation never considers parallelism, because WindowAgg
 * is not parallel safe.  The partial paths are therefore stored in a private
 * upper relation, and become partial scans of the subquery when its paths are
 * planned.
 */
#include "postgres.h"

#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/planner.h"
#include "optimizer/tlist.h"

#include "base/compat.h"
#include "query/planner/partial.h"

static set_rel_pathlist_hook_type previous_hook;

RelOptInfo *
get_partial_rel(PlannerInfo *root, UpperRelationKind stage)
{
	RelOptInfo *rel;

	/* No relation has index 0, so no other caller uses this key. */
	rel = fetch_upper_rel(root, stage, bms_make_singleton(0));
	rel->consider_parallel = true;
	return rel;
}

bool
may_rescan_subquery(const PlannerInfo *root, bool is_subquery_planned)
{
	int rel_count;
	int single_row_count = is_subquery_planned ? 0 : -1;

	if (root == NULL)
		return false;
	rel_count = bms_num_members(root->all_baserels);
	for (int i = -1; (i = bms_next_member(root->all_baserels, i)) >= 0;)
		single_row_count += root->simple_rel_array[i]->rows < 2;
	return rel_count > 2 || (rel_count == 2 && single_row_count > 0) ||
		   may_rescan_subquery(root->parent_root, false);
}

/* Returns the partial paths in a subquery's private relation, if usable. */
static List *
get_subquery_partial_paths(PlannerInfo *subroot)
{
	Query *query = subroot->parse;
	UpperRelationKind stage =
		query->distinctClause != NIL ? UPPERREL_DISTINCT : UPPERREL_WINDOW;

	if (!query->hasWindowFuncs && !query->hasDistinctOn)
		return NIL;

	/* Each of these adds a node above the last step that must run serially. */
	if (query->sortClause != NIL || query->rowMarks != NIL ||
		limit_needed(query) || subroot->init_plans != NIL)
		return NIL;
	return get_partial_rel(subroot, stage)->partial_pathlist;
}

static void
add_partial_subquery_paths(PlannerInfo *root, RelOptInfo *rel, Index index,
						   RangeTblEntry *entry)
{
	List *paths = NIL;
	ListCell *cell;

	if (entry->rtekind == RTE_SUBQUERY && rel->subroot != NULL &&
		rel->consider_parallel && bms_is_empty(rel->lateral_relids) &&
		!IS_DUMMY_REL(rel) && !may_rescan_subquery(root, true))
		paths = get_subquery_partial_paths(rel->subroot);
	foreach(cell, paths)
	{
		Path *path = lfirst(cell);
		List *pathkeys = convert_subquery_pathkeys(
			root, rel, path->pathkeys,
			make_tlist_from_pathtarget(path->pathtarget));

		add_partial_path(rel, (Path *) create_plain_subqueryscan_path(
								  root, rel, path, pathkeys));
	}
	if (previous_hook != NULL)
		previous_hook(root, rel, index, entry);
}

void
install_partial_paths_hook(void)
{
	previous_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = add_partial_subquery_paths;
}
