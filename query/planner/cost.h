/*
 * cost.h
 *	  Estimates the cost of a pass through the engine.
 */
#ifndef ROWNUM_PLANNER_COST_H
#define ROWNUM_PLANNER_COST_H

#include "query/planner/step.h"

/*
 * Sets the costs and row estimates of "ranking_path".  If the path is partial,
 * "input" has the rows and costs of one process.  "input_rows" is the total of
 * all processes.
 */
extern void cost_ranking_path(PlannerInfo *root, RankingPath *ranking_path,
							  const Path *input, double input_rows);

#endif /* ROWNUM_PLANNER_COST_H */
