/*
 * cast.c
 *	  Converts a batch column's values to the type of its target column.
 *
 * The cast is the one that INSERT would apply, except that text goes through
 * the input function of a type that it has no such cast to.
 *
 * A cast is exact if the reverse cast returns the original value.  That test
 * does not apply to text, as a value has many representations, so rounding.c
 * checks text.  The members of a container are checked with their own casts.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "pgtime.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "base/arguments.h"
#include "base/catalog.h"
#include "fdw/convert/dates.h"
#include "fdw/convert/members.h"
#include "query/pipeline/cast.h"
#include "query/pipeline/rounding.h"

struct Cast
{
	Oid from;
	Oid to;
	int32 to_typmod;
	ExprContext *context; /* supplies the value, as caseValue_datum */
	ExprState *convert;
	List *expressions;

	/* The tests of an exact cast; those that do not apply are zero. */
	ExprState *is_exact;
	bool needs_utc;		/* it drops a zone, and TimeZone is not UTC */
	Cast *element_cast; /* from an array to an array */

	/* The tests of the value's text */
	FmgrInfo *output;
	InputCheck input_check;
	Oid zoneless_type; /* set if a zone offset in the text is an error */
	FmgrInfo *zoneless_input;
	Oid container_type;
	List *member_casts; /* from text, for the member types seen so far */
};

static Node *
coerce_expression(Node *value, Oid type, int32 typmod, CoercionContext context)
{
	return coerce_to_target_type(NULL, value, exprType(value), type, typmod,
								 context, COERCE_IMPLICIT_CAST, -1);
}

static Node *
make_io_coercion(Node *text, Oid type)
{
	CoerceViaIO *input = makeNode(CoerceViaIO);

	input->arg = (Expr *) text;
	input->resulttype = type;
	input->coerceformat = COERCE_IMPLICIT_CAST;
	input->location = -1;
	return (Node *) input;
}

static Node *
strip_relabeling(Node *node)
{
	while (IsA(node, RelabelType))
		node = (Node *) ((RelabelType *) node)->arg;
	return node;
}

static bool
is_float(Oid type)
{
	return type == FLOAT4OID || type == FLOAT8OID;
}

/*
 * Returns true if the cast between these base types fails rather than lose
 * anything.  name truncates, varchar drops trailing spaces to fit, and a
 * float's text depends on extra_float_digits.
 */
static bool
is_lossless(Oid from, Oid to)
{
	if (!is_string_type(to))
		return is_integer_type(from) && is_integer_type(to);
	return to != NAMEOID && !is_float(from) &&
		   !(to == VARCHAROID && is_string_type(from));
}

/*
 * Returns an expression that is true if "result" casts back to
 * "value", or NULL if no test is needed or possible.
 */
static Node *
make_exactness_test(Node *value, Node *result)
{
	Oid from = getBaseType(exprType(value));
	Oid to = getBaseType(exprType(result));
	Oid equality = lookup_type_cache(from, TYPECACHE_EQ_OPR)->eq_opr;
	Node *reverse_cast =
		coerce_expression(copyObject(result), from, -1, COERCION_EXPLICIT);

	if (is_lossless(from, to))
		return NULL;

	/* A time of day has no reverse cast, and the date is always lost. */
	if (reverse_cast == NULL && (to == TIMEOID || to == TIMETZOID) &&
		(from == TIMESTAMPOID || from == TIMESTAMPTZOID))
		return makeBoolConst(false, false);
	if (reverse_cast == NULL || !OidIsValid(equality))
		return NULL;
	return (Node *) make_opclause(
		equality, BOOLOID, false, (Expr *) reverse_cast,
		(Expr *) copyObject(value), InvalidOid, InvalidOid);
}

static ExprState *
compile_expression(Cast *cast, Node *expression)
{
	assign_expr_collations(NULL, expression);
	cast->expressions = lappend(cast->expressions, expression);
	return ExecInitExpr(expression_planner((Expr *) expression), NULL);
}

static bool
is_session_zone_utc(void)
{
	long offset;

	return pg_get_timezone_offset(session_timezone, &offset) && offset == 0;
}

static FmgrInfo *
create_function_info(Oid function)
{
	FmgrInfo *info = palloc(sizeof(FmgrInfo));

	fmgr_info(function, info);
	return info;
}

/* "to" is a base type, whose input function reads the value as "read_type". */
static void
add_text_tests(Cast *cast, Oid to, Oid read_type)
{
	Oid output;
	bool is_varlena;

	cast->input_check = find_input_check(to);
	if (read_type == TIMESTAMPOID || read_type == TIMEOID)
	{
		cast->zoneless_type = read_type;
		cast->zoneless_input = create_function_info(
			read_type == TIMEOID ? F_TIME_IN : F_TIMESTAMP_IN);
	}
	if (is_container_type(to))
		cast->container_type = to;
	if (cast->input_check == NULL && !OidIsValid(cast->container_type))
		return;
	getTypeOutputInfo(cast->from, &output, &is_varlena);
	cast->output = create_function_info(output);
}

static Cast *
create_member_cast(Oid from, Oid to, int32 typmod)
{
	FormData_pg_attribute member = {.atttypid = from,
									.atttypmod = -1,
									.attcollation = get_typcollation(from)};

	return cast_create(&member, to, typmod, true);
}

/*
 * "value" is the input after any input function, and "result" the whole cast.
 */
static void
add_exactness_tests(Cast *cast, Node *value, Node *result)
{
	int32 typmod = cast->to_typmod;
	Oid from = getBaseType(cast->from);
	Oid to = getBaseTypeAndTypmod(cast->to, &typmod);
	Node *test;

	if (type_is_array(from) && type_is_array(to))
	{
		cast->element_cast = create_member_cast(get_element_type(from),
												get_element_type(to), typmod);
		return;
	}

	/* The cast from a float to numeric keeps too few digits to be a test. */
	if (from == NUMERICOID && is_float(to))
	{
		add_text_tests(cast, to, to);
		return;
	}
	if (is_string_type(from))
		add_text_tests(cast, to, exprType(value));
	if ((from == TIMESTAMPTZOID && (to == TIMESTAMPOID || to == DATEOID)) ||
		(from == TIMETZOID && to == TIMEOID))
		cast->needs_utc = !is_session_zone_utc();
	test = strip_relabeling(result) != value
			   ? make_exactness_test(value, result)
			   : NULL;
	if (test != NULL)
		cast->is_exact = compile_expression(cast, test);
}

Cast *
cast_create(Form_pg_attribute from, Oid type, int32 typmod, bool exact)
{
	CaseTestExpr *input = makeNode(CaseTestExpr);
	Node *value = (Node *) input;
	Node *result;
	Cast *cast;

	input->typeId = from->atttypid;
	input->typeMod = from->atttypmod;
	input->collation = from->attcollation;
	result = coerce_expression(value, type, typmod, COERCION_ASSIGNMENT);
	if (result == NULL && is_string_type(from->atttypid))
	{
		Oid base = getBaseType(type);

		/* The input function of date silently drops a time of day. */
		value = make_io_coercion(value, exact && base == DATEOID ? TIMESTAMPOID
																 : base);
		result = coerce_expression(value, type, typmod, COERCION_ASSIGNMENT);
	}
	if (result == NULL)
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg(
				"column \"%s\" is of type %s in the target but of type %s in the batch",
				NameStr(from->attname), format_type_be(type),
				format_type_be(from->atttypid)),
			errhint("Give the column the target's type in the batch."));

	if (strip_relabeling(result) == (Node *) input)
		return NULL;

	cast = palloc0(sizeof(Cast));
	cast->from = from->atttypid;
	cast->to = type;
	cast->to_typmod = typmod;
	cast->context = CreateStandaloneExprContext();
	if (exact)
		add_exactness_tests(cast, value, result);
	cast->convert = compile_expression(cast, result);
	return cast;
}

[[noreturn]] static void
report_rounding(const Cast *cast, Datum value)
{
	ereport(
		ERROR, errcode(ERRCODE_DATA_EXCEPTION),
		errmsg("cast to type %s would round the value \"%s\"",
			   format_type_with_typemod(cast->to, cast->to_typmod),
			   describe_value(value, cast->from)),
		errdetail("The columns of key and latest_by must convert exactly."));
}

[[noreturn]] static void
report_dropped_zone(const Cast *cast, Datum value)
{
	ereport(
		ERROR, errcode(ERRCODE_DATA_EXCEPTION),
		errmsg("cast to type %s would drop the time zone of the value \"%s\"",
			   format_type_with_typemod(cast->to, cast->to_typmod),
			   describe_value(value, cast->from)),
		errdetail(
			"The columns of key and latest_by must not depend on TimeZone, which is \"%s\".",
			pg_get_timezone_name(session_timezone)),
		errhint(
			"Give the target column the type %s, or set TimeZone to 'UTC'.",
			format_type_be(cast->from)));
}

static void
check_elements(Cast *element_cast, Datum array)
{
	ArrayIterator iterator =
		array_create_iterator(DatumGetArrayTypeP(array), 0, NULL);
	Datum element;
	bool isnull;

	while (array_iterate(iterator, &element, &isnull))
	{
		CHECK_FOR_INTERRUPTS();
		cast_apply(element_cast, element, &isnull);
	}
	array_free_iterator(iterator);
}

/* Returns the cached cast from text to "type", or NULL if none is needed. */
static Cast *
get_member_cast(Cast *cast, Oid type, int32 typmod)
{
	MemoryContext old_context;
	Cast *member_cast;
	ListCell *cell;

	foreach(cell, cast->member_casts)
	{
		member_cast = lfirst(cell);
		if (member_cast->to == type && member_cast->to_typmod == typmod)
			return member_cast;
	}
	old_context = MemoryContextSwitchTo(cast->context->ecxt_per_query_memory);
	member_cast = create_member_cast(TEXTOID, type, typmod);
	if (member_cast != NULL)
		cast->member_casts = lappend(cast->member_casts, member_cast);
	MemoryContextSwitchTo(old_context);
	return member_cast;
}

static void
check_member(const char *text, Oid type, int32 typmod, void *cast)
{
	Cast *member_cast;
	bool isnull = false;

	/* These types store the text unchanged. */
	if (is_string_type(type) && type != NAMEOID && typmod < 0)
		return;
	member_cast = get_member_cast(cast, type, typmod);
	if (member_cast != NULL)
		cast_apply(member_cast, CStringGetTextDatum(text), &isnull);
}

static void
check_text(Cast *cast, Datum value, Datum result)
{
	char *text = OutputFunctionCall(cast->output, value);

	/* These input functions ignore an offset; the reader's do not. */
	if (cast->zoneless_input != NULL)
		call_strict_date_input(
			cast->zoneless_input, cast->zoneless_type, cast->zoneless_type, -1,
			text, DateOrder == DATEORDER_DMY ? DAY_FIRST : MONTH_FIRST);
	if (OidIsValid(cast->container_type))
		visit_members(text, cast->container_type, check_member, cast);
	else if (!cast->input_check(text, result))
		report_rounding(cast, value);
}

Datum
cast_apply(Cast *cast, Datum value, bool *isnull)
{
	Datum result;
	bool is_unknown;

	cast->context->caseValue_datum = value;
	cast->context->caseValue_isNull = *isnull;
	result = ExecEvalExpr(cast->convert, cast->context, isnull);
	if (cast->context->caseValue_isNull)
		return result;

	if (cast->needs_utc)
		report_dropped_zone(cast, value);
	if (cast->element_cast != NULL)
		check_elements(cast->element_cast, value);
	if (cast->output != NULL)
		check_text(cast, value, result);
	if (cast->is_exact != NULL &&
		!DatumGetBool(
			ExecEvalExpr(cast->is_exact, cast->context, &is_unknown)))
		report_rounding(cast, value);
	return result;
}

bool
cast_is_parallel_safe(const Cast *cast)
{
	Query *query = makeNode(Query);

	/* is_parallel_safe() needs a PlannerInfo, so use the test for a Query. */
	query->havingQual = (Node *) cast->expressions;
	return max_parallel_hazard(query) == PROPARALLEL_SAFE;
}
