/*
 * plan.h
 *	  Creates the plan node from a RankingPath.
 */
#ifndef ROWNUM_PLANNER_PLAN_H
#define ROWNUM_PLANNER_PLAN_H

#include "nodes/extensible.h"

/* The methods of every RankingPath */
extern const CustomPathMethods ranking_path_methods;

#endif /* ROWNUM_PLANNER_PLAN_H */
