/*
 * native_paths.h
 *	  Decides whether PostgreSQL's own paths for a window or DISTINCT ON are
 *	  preferable to the plan node.
 */
#ifndef ROWNUM_PLANNER_NATIVE_PATHS_H
#define ROWNUM_PLANNER_NATIVE_PATHS_H

#include "query/planner/step.h"

/*
 * Returns true if the cheapest path of "output_rel" computes "steps" with no
 * sort and, if "is_file_input", keeps ties in input order.
 */
extern bool is_native_path_streaming(const RelOptInfo *output_rel, List *steps,
									 bool is_file_input);

/*
 * Returns true if "native", which reads "input_rows" rows, is cheaper than
 * "top_path", the path of a bounded step with no partition keys.  WindowAgg
 * then stops at the bound, which its cost does not reflect.
 */
extern bool is_native_top_cheaper(const Path *native, const Path *top_path,
								  double input_rows);

/*
 * Returns true if a query level above "root" may stop reading early, at a
 * LIMIT or in a merge join.
 */
extern bool may_parent_stop_early(const PlannerInfo *root);

/*
 * Returns true if a path of "rel" returns its first row long before its last,
 * as an incremental sort over an index does.  A subquery's paths compete on
 * total cost only, so a RankingPath would replace it even if few rows are
 * read.
 */
extern bool has_fast_start_path(const RelOptInfo *rel);

/*
 * Removes PostgreSQL's own paths from "rel", and keeps other extensions'.
 * PostgreSQL's sort is not stable, so they cannot keep ties in input order.
 *
 * This relies on PostgreSQL's internals: add_path() cannot reject a path for
 * its results, so this edits rel->pathlist.  The caller must add a path.
 * sql/planner_internals.sql tests it.
 */
extern void remove_native_paths(RelOptInfo *rel);

#endif /* ROWNUM_PLANNER_NATIVE_PATHS_H */
