/*
 * target_sql.h
 *	  SQL fragments and row estimates for joining a staging table to a target.
 */
#ifndef ROWNUM_APPLY_TARGET_SQL_H
#define ROWNUM_APPLY_TARGET_SQL_H

#include "nodes/pg_list.h"
#include "utils/relcache.h"

/* Returns the quoted name of column "attnum". */
extern const char *format_target_column(Relation target, int attnum);

/*
 * Returns the join condition between the "key" attnums of target alias t and
 * the "key_columns" of staging table alias s.
 */
extern char *format_key_condition(Relation target, List *key,
								  const int *key_columns);

/*
 * Returns the row estimate to register for a staging table of "key_count" keys
 * that is joined to "target".
 */
extern int64 estimate_key_join_rows(Relation target, List *key,
									int64 key_count);

#endif /* ROWNUM_APPLY_TARGET_SQL_H */
