/*
 * compat.h
 *	  What differs among PostgreSQL versions.  No other file tests
 *	  PG_VERSION_NUM.
 */
#ifndef ROWNUM_BASE_COMPAT_H
#define ROWNUM_BASE_COMPAT_H

#if PG_VERSION_NUM < 150000
#error "rownum needs PostgreSQL 15 or later"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#else
extern PGDLLEXPORT void _PG_init(void);
#endif

/* 15 declares these callbacks with "()", which in C23 means no arguments. */
#if PG_VERSION_NUM < 160000
#include "nodes/nodeFuncs.h"
#define expression_tree_walker(node, walker, context)                         \
	expression_tree_walker(node, (void *) (walker), context)
#define expression_tree_mutator(node, mutator, context)                       \
	expression_tree_mutator(node, (void *) (mutator), context)
#define query_tree_walker(query, walker, context, flags)                      \
	query_tree_walker(query, (void *) (walker), context, flags)
#endif

#if PG_VERSION_NUM >= 160000
#define DecodeDateTimeCompat(...)                                             \
	DecodeDateTime(__VA_ARGS__, &(DateTimeErrorExtra) {})
#else
#define DecodeDateTimeCompat DecodeDateTime
#endif

/* A path with no parameters, order or private data */
#if PG_VERSION_NUM >= 180000
#define create_plain_foreignscan_path(root, rel, rows, startup, total)        \
	create_foreignscan_path(root, rel, NULL, rows, 0, startup, total, NIL,    \
							(rel)->lateral_relids, NULL, NIL, NIL)
#elif PG_VERSION_NUM >= 170000
#define create_plain_foreignscan_path(root, rel, rows, startup, total)        \
	create_foreignscan_path(root, rel, NULL, rows, startup, total, NIL,       \
							(rel)->lateral_relids, NULL, NIL, NIL)
#else
#define create_plain_foreignscan_path(root, rel, rows, startup, total)        \
	create_foreignscan_path(root, rel, NULL, rows, startup, total, NIL,       \
							(rel)->lateral_relids, NULL, NIL)
#endif

/* A scan of a subquery that has no parameters */
#if PG_VERSION_NUM >= 160000
#define create_plain_subqueryscan_path(root, rel, input, pathkeys)            \
	create_subqueryscan_path(root, rel, input, true, pathkeys, NULL)
#else
#define create_plain_subqueryscan_path(root, rel, input, pathkeys)            \
	create_subqueryscan_path(root, rel, input, pathkeys, NULL)
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#define analyze_delay_point() vacuum_delay_point(true)
#else
#define analyze_delay_point() vacuum_delay_point()
#endif

/* Since 16, the privileges that a query needs are a list of their own. */
#if PG_VERSION_NUM >= 160000
#define set_range_table(query, pstate)                                        \
	((query)->rtable = (pstate)->p_rtable,                                    \
	 (query)->rteperminfos = (pstate)->p_rteperminfos)
#define check_query_permissions(query)                                        \
	ExecCheckPermissions((query)->rtable, (query)->rteperminfos, true)
#else
#define set_range_table(query, pstate) ((query)->rtable = (pstate)->p_rtable)
#define check_query_permissions(query) ExecCheckRTPerms((query)->rtable, true)
#endif

#if PG_VERSION_NUM >= 180000
#define run_executor(query) ExecutorRun(query, ForwardScanDirection, 0)
#else
#define run_executor(query) ExecutorRun(query, ForwardScanDirection, 0, true)
#endif

#if SIZEOF_VOID_P != 8
#error "rownum needs a 64-bit platform"
#endif

#if PG_VERSION_NUM >= 180000
#define lc_collate_is_c(collation)                                            \
	(pg_newlocale_from_collation(collation)->collate_is_c)
#endif

#if PG_VERSION_NUM >= 170000
#define get_run_conditions(path) ((path)->runCondition)
#else
#define get_run_conditions(path) ((path)->winclause->runCondition)
#endif

#if PG_VERSION_NUM >= 180000
#define inherit_disabled_nodes(path, input)                                   \
	((path)->disabled_nodes = (input)->disabled_nodes)
#define count_disabled_nodes(path) ((path)->disabled_nodes)
#else
#define count_disabled_nodes(path) 0
#define inherit_disabled_nodes(path, input) ((void) 0)
#endif

#if PG_VERSION_NUM >= 160000
#include "catalog/pg_foreign_server_d.h"
#define server_aclcheck(...)                                                  \
	object_aclcheck(ForeignServerRelationId, __VA_ARGS__)
#else
#define server_aclcheck pg_foreign_server_aclcheck
#endif

#if PG_VERSION_NUM >= 170000
#define is_lock_held_by_me(tag, mode) LockHeldByMe(tag, mode, false)
#else
#define is_lock_held_by_me LockHeldByMe
#endif

#if PG_VERSION_NUM >= 180000
#define get_primary_key_index(table) RelationGetPrimaryKeyIndex(table, false)
#else
#define get_primary_key_index RelationGetPrimaryKeyIndex
#endif

#if PG_VERSION_NUM >= 180000
#define begin_index_scan(table, index, snapshot, key_count)                   \
	index_beginscan(table, index, snapshot, NULL, key_count, 0)
#else
#define begin_index_scan(table, index, snapshot, key_count)                   \
	index_beginscan(table, index, snapshot, key_count, 0)
#endif

/* Without soft errors, a function that would save an error throws it. */
#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"
#define HAVE_SOFT_ERRORS 1
#else
#define ereturn(escontext, result, ...) ereport(ERROR, __VA_ARGS__)
#define SOFT_ERROR_OCCURRED(escontext) false
#define InputFunctionCallSafe(input, text, ioparam, typmod, escontext, value) \
	(*(value) = InputFunctionCall(input, text, ioparam, typmod), true)
#define DirectInputFunctionCallSafe(input, text, ioparam, typmod, escontext,  \
									value)                                    \
	(*(value) = DirectFunctionCall3(input, CStringGetDatum(text),             \
									ObjectIdGetDatum(ioparam),                \
									Int32GetDatum(typmod)),                   \
	 true)
#endif

#if PG_VERSION_NUM >= 170000
#define HAVE_DOMAIN_CHECK_SAFE 1
#endif

/* Since 18, the meaning of a zone abbreviation depends on session_timezone. */
#if PG_VERSION_NUM < 180000
#define ClearTimeZoneAbbrevCache() ((void) 0)
#endif

/* Returns a column of 18's RTE_GROUP entry, or nullptr for any other entry. */
#if PG_VERSION_NUM >= 180000
#define get_grouping_expression(entry, attnum)                                \
	((entry)->rtekind == RTE_GROUP                                            \
		 ? (Node *) list_nth((entry)->groupexprs, (attnum) - 1)               \
		 : nullptr)
#else
#define get_grouping_expression(entry, attnum) nullptr
#endif

#endif /* ROWNUM_BASE_COMPAT_H */
