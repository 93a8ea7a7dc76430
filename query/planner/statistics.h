/*
 * statistics.h
 *	  Gives an outer query level statistics for a subquery's ranking column.
 */
#ifndef ROWNUM_PLANNER_STATISTICS_H
#define ROWNUM_PLANNER_STATISTICS_H

/* Installs the get_relation_stats_hook.  Call it once. */
extern void install_statistics_hook(void);

#endif /* ROWNUM_PLANNER_STATISTICS_H */
