/*
 * field_origins.c
 *	  Detects absent optional columns through views and parent tables.
 *
 * A query returns NULL both for an empty field and for a column that is
 * missing from the file.  To distinguish them, each query level gets an extra
 * output with the origins of such a NULL.  An origin is the row's tableoid and
 * ctid in their binary formats, then the column's name as a C string.  A
 * foreign scan's ctid has the index of the row's file as its block number.
 *
 * Grouping and set operations other than UNION ALL combine the rows of several
 * files, and some other constructs cannot pass on an extra output.  A NULL
 * that may come through one gets an origin in UNKNOWN_FILE, which is an error
 * if any file lacks the column.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/sysattr.h"
#include "catalog/pg_type.h"
#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/hsearch.h"
#include "utils/lsyscache.h"

#include "fdw/fdw.h"
#include "fdw/reader/file_selection.h"
#include "query/pipeline/field_origins.h"
#include "query/pipeline/optional_sources.h"

#define OUTPUT_NAME "field_origins"
#define UNKNOWN_FILE InvalidBlockNumber

struct OriginResolver
{
	EState *estate;
	HTAB *tables; /* of OriginTables */
};

typedef struct OriginTable
{
	Oid relid;
	Reader *reader; /* reads only headers; NULL unless it is a rownum table */
	Bitmapset *complete_attnums; /* columns known to be in every file */
} OriginTable;

/*
 * The trace functions return an expression for the origins, or NULL if there
 * can be none.  "levels" has the current query, then those that enclose it.
 * They add to "untraced" the optional columns whose files they cannot trace.
 */
static Expr *trace_expression(SourceSearch *untraced, List *levels,
							  Node *expression);
static Expr *trace_output(SourceSearch *untraced, List *levels,
						  AttrNumber resno);

static Expr *
make_call(Oid function, List *arguments)
{
	return (Expr *) makeFuncExpr(function, BYTEAOID, arguments, InvalidOid,
								 InvalidOid, COERCE_EXPLICIT_CALL);
}

static Expr *
make_bytea_const(const char *data, int length)
{
	return (Expr *) makeConst(
		BYTEAOID, -1, InvalidOid, -1,
		PointerGetDatum(cstring_to_text_with_len(data, length)), false, false);
}

static Expr *
replace_null_with_empty(Expr *origins)
{
	CoalesceExpr *coalesce = makeNode(CoalesceExpr);

	coalesce->coalescetype = BYTEAOID;
	coalesce->args = list_make2(origins, make_bytea_const("", 0));
	coalesce->location = -1;
	return (Expr *) coalesce;
}

/* Returns another column of var's relation, nulled by the same joins. */
static Expr *
make_sibling_var(const Var *var, AttrNumber attnum, Oid type)
{
	Var *sibling = (Var *) copyObjectImpl(var);

	sibling->varnosyn = sibling->varno;
	sibling->varattno = sibling->varattnosyn = attnum;
	sibling->vartype = type;
	sibling->vartypmod = -1;
	sibling->varcollid = InvalidOid;
	return (Expr *) sibling;
}

/* Returns CASE WHEN value IS NULL THEN origins END. */
static Expr *
make_null_case(const Expr *value, Expr *origins)
{
	NullTest *is_null = makeNode(NullTest);
	CaseWhen *when = makeNode(CaseWhen);
	CaseExpr *result = makeNode(CaseExpr);

	is_null->arg = copyObjectImpl(value);
	is_null->nulltesttype = IS_NULL;
	when->expr = (Expr *) is_null;
	when->result = origins;
	result->casetype = BYTEAOID;
	result->args = list_make1(when);
	result->defresult = (Expr *) makeNullConst(BYTEAOID, -1, InvalidOid);
	is_null->location = when->location = result->location = -1;
	return (Expr *) result;
}

/* Concatenates two expressions for origins.  Either may be NULL. */
static Expr *
concatenate_origins(Expr *first, Expr *second)
{
	if (first == NULL || second == NULL)
		return first != NULL ? first : second;
	return make_call(F_BYTEACAT, list_make2(replace_null_with_empty(first),
											replace_null_with_empty(second)));
}

static Expr *
trace_table_column(const RangeTblEntry *entry, const Var *var)
{
	const char *name = get_attname(entry->relid, var->varattno, false);
	Expr *table = make_call(
		F_OIDSEND,
		list_make1(make_sibling_var(var, TableOidAttributeNumber, OIDOID)));
	Expr *row = make_call(F_TIDSEND,
						  list_make1(make_sibling_var(
							  var, SelfItemPointerAttributeNumber, TIDOID)));

	if (find_table_sources(entry, name) == NIL)
		return NULL;
	return make_null_case(
		(const Expr *) var,
		make_call(F_BYTEACAT,
				  list_make2(make_call(F_BYTEACAT, list_make2(table, row)),
							 make_bytea_const(name, (int) strlen(name) + 1))));
}

/* Inserts an output before the query's junk columns, and returns its resno. */
static AttrNumber
append_output(Query *query, Expr *origins)
{
	int index = 0;
	ListCell *cell;

	foreach(cell, query->targetList)
	{
		TargetEntry *entry = lfirst(cell);

		if (entry->resjunk)
			entry->resno++;
		else
			index++;
	}
	query->targetList =
		list_insert_nth(query->targetList, index,
						makeTargetEntry(origins, (AttrNumber) (index + 1),
										OUTPUT_NAME, false));
	return (AttrNumber) (index + 1);
}

/* Appends an output to the query that a range table entry reads. */
static AttrNumber
append_entry_column(RangeTblEntry *entry, Query *query, Expr *origins)
{
	AttrNumber resno = append_output(query, origins);

	/* Other references to a CTE may have added outputs too. */
	while (list_length(entry->eref->colnames) < resno)
	{
		entry->eref->colnames =
			lappend(entry->eref->colnames, makeString(OUTPUT_NAME));
		if (entry->rtekind != RTE_CTE)
			continue;
		entry->coltypes = lappend_oid(entry->coltypes, BYTEAOID);
		entry->coltypmods = lappend_int(entry->coltypmods, -1);
		entry->colcollations = lappend_oid(entry->colcollations, InvalidOid);
	}
	return resno;
}

/* An extra output would change the value of a subquery's whole row. */
static bool
contains_whole_row_var(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Var))
		return ((Var *) node)->varattno == InvalidAttrNumber;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, contains_whole_row_var,
								 context, 0);
	return expression_tree_walker(node, contains_whole_row_var, context);
}

/* Records the sources of an expression that cannot be traced; returns NULL. */
static Expr *
skip_expression(SourceSearch *untraced, List *levels, Node *expression)
{
	add_expression_sources(untraced, levels, expression);
	return NULL;
}

/* The same for an output of the current query */
static Expr *
skip_output(SourceSearch *untraced, List *levels, AttrNumber resno)
{
	add_output_sources(untraced, levels, resno);
	return NULL;
}

/* "levels" starts with the query that contains "subquery". */
static Expr *
trace_subquery_column(SourceSearch *untraced, List *levels,
					  RangeTblEntry *entry, Query *subquery, const Var *var)
{
	Expr *origins = trace_output(untraced, lcons(subquery, list_copy(levels)),
								 var->varattno);

	if (origins == NULL)
		return NULL;
	return make_sibling_var(var, append_entry_column(entry, subquery, origins),
							BYTEAOID);
}

static Expr *
trace_cte_column(SourceSearch *untraced, List *levels, RangeTblEntry *entry,
				 Var *var)
{
	List *cte_levels = levels;
	const CommonTableExpr *cte = find_entry_cte(&cte_levels, entry);

	if (cte->cterecursive ||
		contains_whole_row_var(linitial(cte_levels), NULL))
		return skip_expression(untraced, levels, (Node *) var);
	return trace_subquery_column(untraced, cte_levels, entry,
								 (Query *) cte->ctequery, var);
}

static Expr *
trace_var(SourceSearch *untraced, List *levels, Var *var)
{
	RangeTblEntry *entry;

	if (var->varlevelsup > 0 || var->varattno <= 0)
		return skip_expression(untraced, levels, (Node *) var);
	entry = rt_fetch(var->varno, linitial_node(Query, levels)->rtable);
	switch (entry->rtekind)
	{
		case RTE_RELATION:
			return trace_table_column(entry, var);
		case RTE_SUBQUERY:
			if (contains_whole_row_var(linitial(levels), NULL))
				return skip_expression(untraced, levels, (Node *) var);
			return trace_subquery_column(untraced, levels, entry,
										 entry->subquery, var);
		case RTE_CTE:
			return trace_cte_column(untraced, levels, entry, var);
		default:
			return skip_expression(untraced, levels, (Node *) var);
	}
}

/* Collects an expression's Vars, window functions and subqueries. */
static bool
collect_operands(Node *node, void *context)
{
	List **operands = context;

	if (node == NULL)
		return false;
	if (IsA(node, Var) || IsA(node, WindowFunc) || IsA(node, SubLink))
		*operands = list_append_unique(*operands, node);
	if (IsA(node, WindowFunc))
		return false;
	return expression_tree_walker(node, collect_operands, context);
}

static Expr *
trace_expression(SourceSearch *untraced, List *levels, Node *expression)
{
	List *operands = NIL;
	Expr *result = NULL;
	ListCell *cell;

	collect_operands(expression, &operands);
	foreach(cell, operands)
		result = concatenate_origins(
			result, IsA(lfirst(cell), Var)
						? trace_var(untraced, levels, lfirst(cell))
						: skip_expression(untraced, levels, lfirst(cell)));
	return result;
}

/*
 * Lists a set operation's nodes.  Returns false unless all are UNION ALL and
 * each leaf is a plain SELECT, which can take any extra output.
 */
static bool
flatten_union(const Query *query, Node *node, List **operations, List **leaves)
{
	SetOperationStmt *operation = (SetOperationStmt *) node;

	check_stack_depth();
	if (IsA(node, RangeTblRef))
	{
		RangeTblEntry *leaf =
			rt_fetch(((RangeTblRef *) node)->rtindex, query->rtable);

		*leaves = lappend(*leaves, leaf);
		return leaf->subquery->setOperations == NULL;
	}
	*operations = lappend(*operations, operation);
	return operation->op == SETOP_UNION && operation->all &&
		   flatten_union(query, operation->larg, operations, leaves) &&
		   flatten_union(query, operation->rarg, operations, leaves);
}

static Expr *
trace_union_output(SourceSearch *untraced, List *levels, AttrNumber resno)
{
	Query *query = linitial(levels);
	List *operations = NIL;
	List *leaves = NIL;
	List *leaf_origins = NIL;
	bool has_origins = false;
	ListCell *cell;

	if (!flatten_union(query, query->setOperations, &operations, &leaves))
		return skip_output(untraced, levels, resno);
	foreach(cell, leaves)
	{
		Expr *origins =
			trace_output(untraced,
						 lcons(lfirst_node(RangeTblEntry, cell)->subquery,
							   list_copy(levels)),
						 resno);

		has_origins |= origins != NULL;
		leaf_origins = lappend(leaf_origins, origins);
	}
	if (!has_origins)
		return NULL;

	foreach(cell, leaves)
	{
		RangeTblEntry *leaf = lfirst(cell);
		Expr *origins = list_nth(leaf_origins, foreach_current_index(cell));

		resno = append_entry_column(
			leaf, leaf->subquery,
			origins != NULL
				? origins
				: (Expr *) makeNullConst(BYTEAOID, -1, InvalidOid));
	}
	foreach(cell, operations)
	{
		SetOperationStmt *operation = lfirst(cell);

		operation->colTypes = lappend_oid(operation->colTypes, BYTEAOID);
		operation->colTypmods = lappend_int(operation->colTypmods, -1);
		operation->colCollations =
			lappend_oid(operation->colCollations, InvalidOid);
	}
	return make_sibling_var(
		castNode(Var, linitial_node(TargetEntry, query->targetList)->expr),
		resno, BYTEAOID);
}

static Expr *
trace_output(SourceSearch *untraced, List *levels, AttrNumber resno)
{
	const Query *query = linitial(levels);

	check_stack_depth();
	if (query->hasAggs || query->groupClause != NIL ||
		query->groupingSets != NIL || query->havingQual != NULL)
		return skip_output(untraced, levels, resno);
	if (query->setOperations != NULL)
		return trace_union_output(untraced, levels, resno);
	return trace_expression(
		untraced, levels,
		(Node *) get_tle_by_resno(query->targetList, resno)->expr);
}

/* Returns a constant with an origin in UNKNOWN_FILE for each OptionalSource.
 */
static Expr *
make_untraced_origins(List *sources)
{
	StringInfoData origins;
	ListCell *cell;

	initStringInfo(&origins);
	foreach(cell, sources)
	{
		const OptionalSource *source = lfirst(cell);

		pq_sendint32(&origins, source->relid);
		pq_sendint32(&origins, UNKNOWN_FILE);
		pq_sendint16(&origins, InvalidOffsetNumber);
		appendBinaryStringInfo(&origins, source->name,
							   (int) strlen(source->name) + 1);
	}
	return make_bytea_const(origins.data, origins.len);
}

bool
add_field_origins_output(Query *query, Expr *expression)
{
	SourceSearch untraced = {};
	Expr *origins =
		trace_expression(&untraced, list_make1(query), (Node *) expression);

	if (untraced.sources != NIL)
		origins = concatenate_origins(
			origins, make_null_case(expression,
									make_untraced_origins(untraced.sources)));
	if (origins != NULL)
		append_output(query, origins);
	return origins != NULL;
}

OriginResolver *
create_origin_resolver(EState *estate)
{
	OriginResolver *resolver =
		MemoryContextAlloc(estate->es_query_cxt, sizeof(OriginResolver));
	HASHCTL control = {.keysize = sizeof(Oid),
					   .entrysize = sizeof(OriginTable),
					   .hcxt = estate->es_query_cxt};

	resolver->estate = estate;
	resolver->tables = hash_create("rownum field origins", 8, &control,
								   HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	return resolver;
}

static OriginTable *
get_origin_table(OriginResolver *resolver, Oid relid)
{
	bool found;
	OriginTable *table =
		hash_search(resolver->tables, &relid, HASH_ENTER, &found);
	MemoryContext old_context;

	if (found)
		return table;
	old_context = MemoryContextSwitchTo(resolver->estate->es_query_cxt);
	*table = (OriginTable){.relid = relid};
	if (is_rownum_table(relid))
	{
		Relation relation = relation_open(relid, NoLock);

		table->reader = reader_create(relation, NULL, 0);
		reader_set_files(table->reader,
						 get_statement_file_list(resolver->estate,
												 get_table_options(relid)));
		relation_close(relation, NoLock);
	}
	MemoryContextSwitchTo(old_context);
	return table;
}

/* Raises an error if any file of "table" lacks the column "name". */
static void
require_column_in_all_files(OriginResolver *resolver, OriginTable *table,
							const char *name)
{
	AttrNumber attnum = get_attnum(table->relid, name);
	MemoryContext old_context;
	const char *path;

	if (bms_is_member(attnum, table->complete_attnums))
		return;
	path = reader_find_file_without_column(table->reader, attnum);
	if (path != NULL)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"cannot determine whether a null value is the absent column \"%s\" of foreign table \"%s\"",
				name, get_rel_name(table->relid)),
			errdetail(
				"File \"%s\" has no field for the column, and the batch's view does not preserve the file of each value.",
				path),
			errhint(
				"Use the foreign table as the batch, or omit the column from the view. To merge its null values as they are, copy the view's rows to a table and use that as the batch."));
	old_context = MemoryContextSwitchTo(resolver->estate->es_query_cxt);
	table->complete_attnums = bms_add_member(table->complete_attnums, attnum);
	MemoryContextSwitchTo(old_context);
}

bool
has_absent_field(OriginResolver *resolver, const char *origins, size_t length)
{
	StringInfoData message = {.data = unconstify(char *, origins),
							  .len = (int) length};

	while (message.cursor < message.len)
	{
		Oid relid = pq_getmsgint(&message, sizeof(Oid));
		BlockNumber file = pq_getmsgint(&message, sizeof(BlockNumber));
		OriginTable *table = get_origin_table(resolver, relid);
		const char *name;

		pq_getmsgbytes(&message, sizeof(OffsetNumber));
		name = pq_getmsgrawstring(&message);
		if (table->reader == NULL)
			continue;
		if (file == UNKNOWN_FILE)
			require_column_in_all_files(resolver, table, name);
		else if (reader_is_column_missing(table->reader,
										  POSITION_MAKE(file, 0),
										  get_attnum(relid, name)))
			return true;
	}
	return false;
}
