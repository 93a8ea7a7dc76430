/*
 * arguments.c
 *	  Fetches and parses the arguments of the SQL functions.
 *
 * PostgreSQL's grammar does the parsing, so that quoting and letter case
 * work as in SQL.  The parse tree is only inspected, never executed, and
 * any node that the argument may not contain is an error.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/relation.h"
#include "access/sysattr.h"
#include "mb/pg_wchar.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "parser/parse_expr.h"
#include "parser/parse_oper.h"
#include "parser/parse_relation.h"
#include "parser/parse_type.h"
#include "parser/parser.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/arguments.h"

/* The grammar has no entry point for a sort clause alone. */
#define ORDER_PREFIX "SELECT ORDER BY "

#define MAX_DESCRIBED_BYTES 64

typedef struct ArgumentContext
{
	const char *name;
	const char *text;
	int prefix_length; /* bytes that precede "text" in the parser's input */
	ErrorContextCallback callback;
} ArgumentContext;

/* Names the argument, and makes the error position relative to it. */
static void
argument_error_context(void *arg)
{
	const ArgumentContext *argument = arg;
	int position = geterrposition() - argument->prefix_length;

	errposition(0);
	if (position > 0)
	{
		internalerrposition(position);
		internalerrquery(argument->text);
	}
	errcontext("argument \"%s\"", argument->name);
}

static void
begin_argument(ArgumentContext *argument)
{
	argument->callback.callback = argument_error_context;
	argument->callback.arg = argument;
	argument->callback.previous = error_context_stack;
	error_context_stack = &argument->callback;
}

static void
end_argument(const ArgumentContext *argument)
{
	error_context_stack = argument->callback.previous;
}

/*
 * Returns one clause of a parsed SELECT, or NIL if there is anything else: a
 * second clause, a semicolon, or another statement.
 */
static List *
get_only_clause(List *statements, bool sort_clause)
{
	RawStmt *raw = linitial_node(RawStmt, statements);
	SelectStmt *bare = makeNode(SelectStmt);
	SelectStmt *select;

	if (raw->stmt_len != 0 || !IsA(raw->stmt, SelectStmt))
		return NIL;
	select = (SelectStmt *) raw->stmt;
	if (sort_clause)
		bare->sortClause = select->sortClause;
	else
		bare->targetList = select->targetList;
	if (!equal(select, bare))
		return NIL;
	return sort_clause ? select->sortClause : select->targetList;
}

static void
find_sort_operator(const char *name, Relation relation, SortColumn *column)
{
	ArgumentContext argument = {.name = name};
	Oid less;
	Oid greater;

	begin_argument(&argument);
	get_sort_group_operators(attnumTypeId(relation, column->attnum), true,
							 true, true, &less, NULL, &greater, NULL);
	end_argument(&argument);
	column->sortop = column->descending ? greater : less;
}

static SortColumn *
make_sort_column(const char *argument, Relation relation, AttrNumber attnum,
				 bool descending)
{
	SortColumn *column = palloc0(sizeof(SortColumn));

	column->attnum = attnum;
	column->collation = attnumCollationId(relation, attnum);
	column->descending = descending;
	find_sort_operator(argument, relation, column);
	return column;
}

SortColumn *
make_key_order(const char *argument, Relation relation, AttrNumber attnum)
{
	return make_sort_column(argument, relation, attnum, false);
}

SortColumn *
make_latest_first_order(const char *argument, Relation relation,
						AttrNumber attnum)
{
	return make_sort_column(argument, relation, attnum, true);
}

/* Returns NULL if the item is more than a column and what may follow it. */
static char *
get_item_name(const SortBy *item, bool with_order)
{
	Node *node = item->node;
	List *fields;

	if (with_order && IsA(node, CollateClause))
		node = ((CollateClause *) node)->arg;
	if (!IsA(node, ColumnRef) || item->sortby_dir == SORTBY_USING)
		return NULL;
	if (!with_order && (item->sortby_dir != SORTBY_DEFAULT ||
						item->sortby_nulls != SORTBY_NULLS_DEFAULT))
		return NULL;
	fields = ((ColumnRef *) node)->fields;
	if (list_length(fields) != 1 || !IsA(linitial(fields), String))
		return NULL;
	return strVal(linitial(fields));
}

/* Returns SortBy nodes, for each of which get_item_name() succeeds. */
static List *
parse_items(const char *name, const char *text, bool with_order)
{
	ArgumentContext argument = {
		.name = name, .text = text, .prefix_length = strlen(ORDER_PREFIX)};
	List *items;
	bool is_valid;
	ListCell *cell;

	begin_argument(&argument);
	items = get_only_clause(
		raw_parser(psprintf(ORDER_PREFIX "%s", text), RAW_PARSE_DEFAULT),
		true);
	end_argument(&argument);

	is_valid = items != NIL;
	foreach(cell, items)
		is_valid &= get_item_name(lfirst(cell), with_order) != NULL;
	if (!is_valid)
		ereport(
			ERROR, errcode(ERRCODE_SYNTAX_ERROR),
			errmsg("argument \"%s\" must be a list of column names", name),
			with_order
				? errdetail(
					  "Only COLLATE, ASC or DESC, and NULLS FIRST or LAST may follow a name.")
				: 0,
			errhint(
				"Put a name that is a keyword in double quotes. For an expression, use a view."));
	if (list_length(items) > MaxHeapAttributeNumber)
		ereport(ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
				errmsg("argument \"%s\" can have at most %d entries", name,
					   MaxHeapAttributeNumber));
	return items;
}

void
report_undefined_column(const char *argument, const char *name,
						Relation relation)
{
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("column \"%s\" of relation \"%s\" does not exist", name,
				   RelationGetRelationName(relation)),
			errcontext("argument \"%s\"", argument));
}

static AttrNumber
resolve_column(const char *argument, const char *name, Relation relation)
{
	int attnum = attnameAttNum(relation, name, false);

	if (attnum == InvalidAttrNumber)
		report_undefined_column(argument, name, relation);
	return (AttrNumber) attnum;
}

static Oid
resolve_collation(const char *name, const CollateClause *clause, Oid type)
{
	ArgumentContext argument = {.name = name};
	Oid collation;

	begin_argument(&argument);
	if (!type_is_collatable(type))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("collations are not supported by type %s",
					   format_type_be(type)));
	collation = LookupCollation(NULL, clause->collname, -1);
	end_argument(&argument);
	return collation;
}

static SortColumn *
transform_item(const char *argument, const SortBy *item, Relation relation)
{
	SortColumn *column = palloc0(sizeof(SortColumn));
	AttrNumber attnum =
		resolve_column(argument, get_item_name(item, true), relation);

	column->attnum = attnum;
	column->descending = item->sortby_dir == SORTBY_DESC;
	column->nulls_given = item->sortby_nulls != SORTBY_NULLS_DEFAULT;
	column->nulls_first = column->nulls_given
							  ? item->sortby_nulls == SORTBY_NULLS_FIRST
							  : column->descending;
	column->collation_given = IsA(item->node, CollateClause);
	column->collation =
		column->collation_given
			? resolve_collation(argument, (CollateClause *) item->node,
								attnumTypeId(relation, attnum))
			: attnumCollationId(relation, attnum);
	find_sort_operator(argument, relation, column);
	return column;
}

static List *
parse_sort_list(const char *argument, const char *text, Relation relation,
				bool with_order)
{
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, parse_items(argument, text, with_order))
		columns =
			lappend(columns, transform_item(argument, lfirst(cell), relation));
	return columns;
}

List *
parse_column_list(const char *argument, const char *text, Relation relation)
{
	return parse_sort_list(argument, text, relation, false);
}

List *
parse_order_list(const char *argument, const char *text, Relation relation)
{
	return parse_sort_list(argument, text, relation, true);
}

List *
parse_column_names(const char *argument, const char *text)
{
	List *names = NIL;
	ListCell *cell;

	foreach(cell, parse_items(argument, text, false))
		names = lappend(names, get_item_name(lfirst(cell), false));
	return names;
}

List *
parse_name_list(const char *argument, const char *text, Relation relation)
{
	List *attnums = NIL;
	ListCell *cell;

	foreach(cell, parse_column_names(argument, text))
		attnums = lappend_int(
			attnums, resolve_column(argument, lfirst(cell), relation));
	return attnums;
}

/* A lone "*" looks like a column, but transformExpr() crashes on it. */
static bool
is_expression(const ResTarget *target)
{
	if (IsA(target->val, ColumnRef) &&
		IsA(linitial(((ColumnRef *) target->val)->fields), A_Star))
		return false;
	return target->name == NULL;
}

Expr *
parse_condition(const char *argument, const char *text, Relation relation)
{
	ArgumentContext parsed = {.name = argument, .text = text};
	ParseState *pstate = make_parsestate(NULL);
	Bitmapset *columns = NULL;
	List *targets;
	Node *condition;
	int first;

	begin_argument(&parsed);
	targets = get_only_clause(raw_parser(text, RAW_PARSE_PLPGSQL_EXPR), false);
	end_argument(&parsed);
	if (list_length(targets) != 1 ||
		!is_expression(linitial_node(ResTarget, targets)))
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
				errmsg("argument \"%s\" must be one expression", argument));

	pstate->p_sourcetext = text;
	addNSItemToQuery(pstate,
					 addRangeTableEntryForRelation(
						 pstate, relation, AccessShareLock, NULL, false, true),
					 false, true, true);
	begin_argument(&parsed);
	condition = transformExpr(pstate, linitial_node(ResTarget, targets)->val,
							  EXPR_KIND_WHERE);
	condition = coerce_to_boolean(pstate, condition, argument);
	assign_expr_collations(pstate, condition);
	end_argument(&parsed);

	if (pstate->p_hasSubLinks)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot use a subquery in argument \"%s\"", argument));
	pull_varattnos(condition, 1, &columns);
	first = bms_next_member(columns, -1);
	if (first >= 0 && first + FirstLowInvalidHeapAttributeNumber <= 0)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"cannot use a system column or a whole row in argument \"%s\"",
				argument));
	free_parsestate(pstate);
	return (Expr *) condition;
}

int
parse_choice(const char *argument, const char *text,
			 const char *const *choices)
{
	StringInfoData valid;

	initStringInfo(&valid);
	for (int i = 0; choices[i] != NULL; i++)
	{
		if (pg_strcasecmp(text, choices[i]) == 0)
			return i;
		appendStringInfo(&valid, "%s'%s'", i > 0 ? ", " : "", choices[i]);
	}
	ereport(
		ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
		errmsg("invalid value for argument \"%s\": \"%s\"", argument, text),
		errhint("Valid values are %s.", valid.data));
}

OlderPolicy
parse_older(const char *text)
{
	static const char *const choices[] = {[OLDER_REPLACE] = "replace",
										  [OLDER_SKIP] = "skip",
										  [OLDER_ERROR] = "error",
										  NULL};

	return (OlderPolicy) parse_choice("older", text, choices);
}

void
require_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
	if (PG_ARGISNULL(number))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("argument \"%s\" must not be null", name));
}

const char *
get_optional_text(FunctionCallInfo fcinfo, int number)
{
	return PG_ARGISNULL(number) ? NULL
								: text_to_cstring(PG_GETARG_TEXT_PP(number));
}

const char *
get_required_text(FunctionCallInfo fcinfo, int number, const char *name)
{
	require_argument(fcinfo, number, name);
	return get_optional_text(fcinfo, number);
}

int64
get_top_argument(FunctionCallInfo fcinfo, int number)
{
	if (PG_ARGISNULL(number))
		return PG_INT64_MAX;
	if (PG_GETARG_INT64(number) < 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"top\" must not be negative"));
	return PG_GETARG_INT64(number);
}

bool
relkind_has_rows(char relkind)
{
	return relkind == RELKIND_RELATION || relkind == RELKIND_VIEW ||
		   relkind == RELKIND_MATVIEW || relkind == RELKIND_FOREIGN_TABLE ||
		   relkind == RELKIND_PARTITIONED_TABLE;
}

Relation
open_relation_argument(Oid relid, const char *argument)
{
	Relation relation = try_relation_open(relid, AccessShareLock);

	if (relation == NULL)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
			errmsg("relation with OID %u, in argument \"%s\", does not exist",
				   relid, argument));
	if (!relkind_has_rows(relation->rd_rel->relkind))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("cannot read \"%s\" as argument \"%s\"",
					   RelationGetRelationName(relation), argument),
				errdetail_relkind_not_supported(relation->rd_rel->relkind));
	return relation;
}

char *
describe_value(Datum value, Oid type)
{
	Oid output;
	bool is_varlena;
	char *text;
	int length;

	getTypeOutputInfo(type, &output, &is_varlena);
	text = OidOutputFunctionCall(output, value);
	length = (int) strlen(text);
	if (length <= MAX_DESCRIBED_BYTES)
		return text;
	return psprintf("%.*s...", pg_mbcliplen(text, length, MAX_DESCRIBED_BYTES),
					text);
}
