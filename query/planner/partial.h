/*
 * partial.h
 *	  Stores the steps' partial paths, and passes them to the outer query
 *	  level.
 */
#ifndef ROWNUM_PLANNER_PARTIAL_H
#define ROWNUM_PLANNER_PARTIAL_H

#include "nodes/pathnodes.h"

/*
 * Returns the private upper relation that holds the partial paths of "stage".
 *
 * This relies on PostgreSQL's internals: fetch_upper_rel() must accept relids
 * that name no relation.  sql/planner_parallel.sql tests it.
 */
extern RelOptInfo *get_partial_rel(PlannerInfo *root, UpperRelationKind stage);

/*
 * Returns true if a nested loop at query level "root" or above might rescan a
 * subquery with no Materialize in between.  Gather would repeat all its work,
 * whereas a serial step retains its rows.  The planner omits Materialize if it
 * expects one outer row, which can be excluded only in a join of two
 * relations.
 *
 * A relation with no estimate yet counts as one row.  That includes the
 * subquery itself, unless "is_subquery_planned".  "root" may be NULL.
 */
extern bool may_rescan_subquery(const PlannerInfo *root,
								bool is_subquery_planned);

/* Installs the set_rel_pathlist_hook.  Call it once. */
extern void install_partial_paths_hook(void);

#endif /* ROWNUM_PLANNER_PARTIAL_H */
