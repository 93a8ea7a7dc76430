/*
 * select.h
 *	  Reads a relation as a SELECT by the current user would.
 */
#ifndef ROWNUM_PIPELINE_SELECT_H
#define ROWNUM_PIPELINE_SELECT_H

#include "nodes/execnodes.h"
#include "nodes/plannodes.h"
#include "utils/relcache.h"

#include "base/batch_sink.h"

/*
 * Called after ExecutorStart() and before the first row.  "estate"
 * identifies the query to get_statement_file_list().
 */
typedef void (*QueryStartCallback)(EState *estate, void *argument);

/*
 * Raises an error unless the current user may use the schema of "relation" and
 * select the columns in "attnums".
 */
extern void select_check_privileges(Relation relation, List *attnums);

/*
 * Returns the attribute numbers of the columns of "relation" that are computed
 * from optional columns of rownum tables.
 */
extern List *find_optional_columns(Relation relation);

/*
 * Plans a serial scan of "relation" in input order.  It returns the columns in
 * "attnums", then the field origins of "optional_attnums", which must be a
 * subset of the result of find_optional_columns().
 */
extern PlannedStmt *select_plan(Relation relation, List *attnums,
								List *optional_attnums);

/*
 * Calls "start" with "argument", then passes the rows of "plan" to "sink",
 * without ending its input.  Row positions start at 1.
 */
extern void select_execute(PlannedStmt *plan, QueryStartCallback start,
						   void *argument, BatchSink *sink);

/*
 * Returns the planner's row estimate for "relid", or -1 if it does not exist,
 * has no rows to select, or the current user cannot select any of its columns.
 */
extern double select_estimate_rows(Oid relid);

/* Sets the parameter "name" until the end of the current GUC nest level. */
extern void set_local_option(const char *name, const char *value);

#endif /* ROWNUM_PIPELINE_SELECT_H */
