/*
 * path_properties.h
 *	  Classifies paths.
 */
#ifndef ROWNUM_PLANNER_PATH_PROPERTIES_H
#define ROWNUM_PLANNER_PATH_PROPERTIES_H

#include "nodes/pathnodes.h"

/*
 * Returns the first path at or below "path" that is not a projection or a
 * subquery scan.
 */
extern const Path *skip_projections(const Path *path);

/* Returns true for a Gather or Gather Merge, below any projections. */
extern bool is_gather(const Path *path);

/*
 * Returns the input of "path", which must itself be a Gather or Gather Merge.
 */
extern Path *get_gather_input(const Path *path);

/* Returns true for a RankingPath, below any projections. */
extern bool is_ranking_path(const Path *path);

/* Returns true for a RankingPath whose output order no ORDER BY requested. */
extern bool reorders_input(const Path *path);

/*
 * Returns true if any row of "path" comes from a Gather or Gather Merge,
 * through projections, appends and limits.
 */
extern bool contains_gather(const Path *path);

/* Returns true if the order of "path" comes from indexes, with no sort. */
extern bool is_ordered_by_index(const Path *path);

/*
 * Returns true for a serial path whose run time depends on how many rows an
 * index condition selects.  It may finish immediately, whatever its estimate.
 */
extern bool is_driven_by_index(const Path *path);

#endif /* ROWNUM_PLANNER_PATH_PROPERTIES_H */
