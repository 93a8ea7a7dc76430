/*
 * paths.h
 *	  Adds the paths that run a query level's steps in the engine.
 */
#ifndef ROWNUM_PLANNER_PATHS_H
#define ROWNUM_PLANNER_PATHS_H

#include "query/planner/step.h"

/*
 * Adds paths that run "steps" on "input_rel" to "output_rel", the upper
 * relation of "stage", unless PostgreSQL's own paths are preferable.
 */
extern void add_ranking_paths(PlannerInfo *root, UpperRelationKind stage,
							  RelOptInfo *input_rel, RelOptInfo *output_rel,
							  List *steps);

#endif /* ROWNUM_PLANNER_PATHS_H */
