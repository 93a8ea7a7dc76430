/*
 * arguments.h
 *	  Fetches and parses the arguments of the SQL functions.
 *
 * The parameter "argument" is always the argument's name, for error
 * messages.
 */
#ifndef ROWNUM_BASE_ARGUMENTS_H
#define ROWNUM_BASE_ARGUMENTS_H

#include "fmgr.h"
#include "nodes/primnodes.h"
#include "utils/relcache.h"

/* One entry of a column list or of an order list */
typedef struct SortColumn
{
	AttrNumber attnum;
	Oid collation;
	Oid sortop; /* "<", or ">" if descending */
	bool descending;
	bool nulls_first;
	bool nulls_given; /* the list specifies these explicitly */
	bool collation_given;
} SortColumn;

/* What a merge does where the target's row is newer than the batch's */
typedef enum OlderPolicy
{
	OLDER_REPLACE,
	OLDER_SKIP,
	OLDER_ERROR
} OlderPolicy;

/* Raises an error that names "name" if argument "number" is NULL. */
extern void require_argument(FunctionCallInfo fcinfo, int number,
							 const char *name);

/* Returns text argument "number".  Raises an error if it is NULL. */
extern const char *get_required_text(FunctionCallInfo fcinfo, int number,
									 const char *name);

/* Returns text argument "number", or NULL. */
extern const char *get_optional_text(FunctionCallInfo fcinfo, int number);

/*
 * Returns argument "top", or PG_INT64_MAX for NULL.  Rejects negative
 * values.
 */
extern int64 get_top_argument(FunctionCallInfo fcinfo, int number);

/*
 * Opens "relid" with AccessShareLock.  Raises an error unless it has rows.
 */
extern Relation open_relation_argument(Oid relid, const char *argument);

/* Returns true for tables of any kind, views and materialized views. */
extern bool relkind_has_rows(char relkind);

/* Returns "value" as text for a message, truncated if it is long. */
extern char *describe_value(Datum value, Oid type);

/* Parses column names of "relation" into a nonempty list of SortColumn. */
extern List *parse_column_list(const char *argument, const char *text,
							   Relation relation);

/* Like parse_column_list(), but accepts COLLATE, ASC, DESC and NULLS. */
extern List *parse_order_list(const char *argument, const char *text,
							  Relation relation);

/*
 * Parses column names into attribute numbers.  Their types need no
 * ordering.
 */
extern List *parse_name_list(const char *argument, const char *text,
							 Relation relation);

/* Returns the names, as C strings, without looking them up. */
extern List *parse_column_names(const char *argument, const char *text);

/* Raises the error for a column "name" that is missing from "relation". */
[[noreturn]] extern void report_undefined_column(const char *argument,
												 const char *name,
												 Relation relation);

/* Returns a boolean expression over the columns of the relation, as varno 1 */
extern Expr *parse_condition(const char *argument, const char *text,
							 Relation relation);

/*
 * Returns the index of "text" in the NULL-terminated "choices", ignoring
 * case.  Raises an error if it is not there.
 */
extern int parse_choice(const char *argument, const char *text,
						const char *const *choices);

/* Parses the value of argument "older". */
extern OlderPolicy parse_older(const char *text);

/* Returns the order of a key column: ascending, with NULL last. */
extern SortColumn *make_key_order(const char *argument, Relation relation,
								  AttrNumber attnum);

/* Returns the order of a latest_by column: descending, with NULL last. */
extern SortColumn *make_latest_first_order(const char *argument,
										   Relation relation,
										   AttrNumber attnum);

#endif /* ROWNUM_BASE_ARGUMENTS_H */
