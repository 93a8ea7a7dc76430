/*
 * serial.h
 *	  Finds or rebuilds a path over files that has no Gather.
 */
#ifndef ROWNUM_PLANNER_SERIAL_H
#define ROWNUM_PLANNER_SERIAL_H

#include "nodes/pathnodes.h"

/*
 * Returns a path of "rel" that keeps the rows of files in input order, or the
 * cheapest path if there is none.
 */
extern Path *get_serial_path(PlannerInfo *root, RelOptInfo *rel);

#endif /* ROWNUM_PLANNER_SERIAL_H */
