/*
 * recognize.h
 *	  Finds the windows and DISTINCT ON clauses that the engine can run.
 */
#ifndef ROWNUM_PLANNER_RECOGNIZE_H
#define ROWNUM_PLANNER_RECOGNIZE_H

#include "query/planner/step.h"

/*
 * Returns the RankingSteps that compute "output_rel", the upper relation of
 * "stage", in execution order.  Returns NIL if the engine cannot compute it.
 */
extern List *find_ranking_steps(PlannerInfo *root, UpperRelationKind stage,
								const RelOptInfo *output_rel);

#endif /* ROWNUM_PLANNER_RECOGNIZE_H */
