/*
 * step_input.h
 *	  Chooses the input path of the first step.
 */
#ifndef ROWNUM_PLANNER_STEP_INPUT_H
#define ROWNUM_PLANNER_STEP_INPUT_H

#include "query/planner/step.h"

/* The input of a step */
typedef struct StepInput
{
	Path *path;
	const Path *cost_path; /* "path", or the partial path of a fused scan */
	double rows;		   /* the total of all processes */
	bool is_partial;
	bool is_fused; /* these two are as in RownumPlanData */
	bool is_input_parallel_safe;
} StepInput;

/*
 * Returns true if all rows of the query level come from rownum tables, through
 * any subqueries, with no join or aggregation.
 */
extern bool reads_only_files(PlannerInfo *root);

/*
 * Returns true if the engine can store every column of "target", and "target"
 * has the keys of all "steps".
 */
extern bool is_supported_input_target(const PathTarget *target, List *steps);

/*
 * Marks "input", a path of "rel", as fused if it scans a rownum table and
 * needs neither a gating qual nor a system column.
 */
extern void try_fuse_scan(PlannerInfo *root, RelOptInfo *rel,
						  StepInput *input);

/*
 * Returns the partial counterpart of "serial", an input from "input_rel".  Its
 * path is NULL if "steps" cannot, or should not, run under a Gather.
 */
extern StepInput choose_partial_input(PlannerInfo *root,
									  const RelOptInfo *input_rel,
									  const StepInput *serial, List *steps,
									  bool is_file_input);

#endif /* ROWNUM_PLANNER_STEP_INPUT_H */
