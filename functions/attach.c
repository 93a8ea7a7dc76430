/*
 * attach.c
 *	  rownum.attach() and rownum.describe(), the SQL interface of fdw/infer/.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "parser/parse_type.h"
#include "parser/parser.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "fdw/infer/definition.h"
#include "fdw/infer/import.h"
#include "fdw/infer/option_lists.h"

PG_FUNCTION_INFO_V1(rownum_attach);
PG_FUNCTION_INFO_V1(rownum_describe);

/* Removes the error position, which refers to an internal statement. */
static void
columns_error_callback(void *unused)
{
	errposition(0);
	errcontext("argument \"columns\"");
}

[[noreturn]] static void
reject_column_list(void)
{
	ereport(
		ERROR, errcode(ERRCODE_SYNTAX_ERROR),
		errmsg("expected a list of column names with types"),
		errhint(
			"Write each as: name type [COLLATE collation] [DEFAULT expression]."));
}

/* Validates an element of "columns", and moves its DEFAULT to raw_default. */
static void
analyze_override(Node *element)
{
	ColumnDef *column = (ColumnDef *) element;
	ListCell *cell;

	if (!IsA(element, ColumnDef) || column->fdwoptions != NIL ||
		column->compression != nullptr)
		reject_column_list();
	foreach(cell, column->constraints)
	{
		const Constraint *constraint = lfirst(cell);

		if (constraint->contype != CONSTR_DEFAULT ||
			column->raw_default != nullptr)
			reject_column_list();
		column->raw_default = constraint->raw_expr;
	}
	typenameTypeId(NULL, column->typeName);
}

/* Parses the argument "columns", as the column list of a table. */
static List *
parse_overrides(const char *text)
{
	ErrorContextCallback context = {error_context_stack,
									columns_error_callback, NULL};
	List *statements;
	const CreateStmt *create;
	List *overrides;
	ListCell *cell;

	error_context_stack = &context;
	statements =
		raw_parser(psprintf("CREATE TABLE t (%s\n)", text), RAW_PARSE_DEFAULT);
	create = (CreateStmt *) linitial_node(RawStmt, statements)->stmt;
	if (list_length(statements) != 1 || !IsA(create, CreateStmt) ||
		create->inhRelations != NIL || create->partspec != nullptr ||
		create->options != NIL)
		reject_column_list();
	overrides = create->tableElts;
	foreach(cell, overrides)
		analyze_override(lfirst(cell));
	error_context_stack = context.previous;
	return overrides;
}

static char *
format_json_scalar(const char *name, const JsonbValue *value)
{
	switch (value->type)
	{
		case jbvString:
			return pnstrdup(value->val.string.val, value->val.string.len);
		case jbvBool:
			return pstrdup(value->val.boolean ? "true" : "false");
		case jbvNumeric:
			return numeric_normalize(value->val.numeric);
		default:
			ereport(
				ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("option \"%s\" must be a string, a number or a boolean",
					   name));
	}
}

/* Returns the server name, and stores the other options in "request". */
static const char *
parse_options(Jsonb *object, TableRequest *request)
{
	JsonbIterator *iterator = JsonbIteratorInit(&object->root);
	const char *server = "rownum";
	JsonbValue item;

	if (JsonbIteratorNext(&iterator, &item, true) != WJB_BEGIN_OBJECT)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"options\" must be a JSON object"));
	while (JsonbIteratorNext(&iterator, &item, true) == WJB_KEY)
	{
		const char *name = format_json_scalar("", &item);

		CHECK_FOR_INTERRUPTS();
		JsonbIteratorNext(&iterator, &item, true);
		if (strcmp(name, "server") == 0)
			server = format_json_scalar(name, &item);
		else
			request->options = list_concat(
				request->options,
				append_option(NIL, name, format_json_scalar(name, &item)));
	}
	return server;
}

static TableRequest
parse_request(FunctionCallInfo fcinfo)
{
	TableRequest request = {};
	const char *server = "rownum";

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("argument \"%s\" cannot be null",
					   PG_ARGISNULL(0) ? "table_name" : "path"));
	request.name = makeRangeVarFromNameList(
		textToQualifiedNameList(PG_GETARG_TEXT_PP(0)));
	request.path = text_to_cstring(PG_GETARG_TEXT_PP(1));
	if (!PG_ARGISNULL(2))
		request.overrides =
			parse_overrides(text_to_cstring(PG_GETARG_TEXT_PP(2)));
	if (!PG_ARGISNULL(3))
		server = parse_options(PG_GETARG_JSONB_P(3), &request);

	request.server = GetForeignServerByName(server, false);
	if (GetFdwRoutineByServerId(request.server->serverid)
			->ImportForeignSchema != import_directory)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("server \"%s\" does not use rownum_fdw", server));
	return request;
}

/*
 * Returns the CREATE FOREIGN TABLE statement that rownum.attach() would run.
 */
Datum
rownum_describe(PG_FUNCTION_ARGS)
{
	TableRequest request = parse_request(fcinfo);

	PG_RETURN_TEXT_P(cstring_to_text(infer_definition(&request)));
}

/* Creates a foreign table with an inferred definition, and returns its OID. */
Datum
rownum_attach(PG_FUNCTION_ARGS)
{
	TableRequest request = parse_request(fcinfo);
	RangeVar *name = copyObject(unconstify(RangeVar *, request.name));
	const char *definition;
	Oid existing;
	Oid schema;

	/* Make the cheap checks before reading the files. */
	PreventCommandIfReadOnly("rownum.attach()");
	schema = RangeVarGetAndCheckCreationNamespace(name, NoLock, &existing);
	if (OidIsValid(existing))
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
				errmsg("relation \"%s\" already exists", name->relname));

	definition = infer_definition(&request);
	SPI_connect();
	if (SPI_execute(definition, false, 0) != SPI_OK_UTILITY)
		elog(ERROR, "could not create foreign table \"%s\"", name->relname);
	SPI_finish();
	PG_RETURN_OID(get_relname_relid(name->relname, schema));
}
