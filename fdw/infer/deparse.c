/*
 * deparse.c
 *	  Writes the CREATE FOREIGN TABLE statement of an inferred table.
 */
#include "postgres.h"

#include "catalog/heap.h"
#include "catalog/namespace.h"
#include "commands/defrem.h"
#include "parser/parse_type.h"
#include "utils/builtins.h"
#include "utils/ruleutils.h"

#include "fdw/infer/deparse.h"

/*
 * Trailing delimiters produce columns with no name and no value.  Unnamed
 * columns are bound in order, so they can be omitted only all together, and
 * only if another column remains.
 */
static bool
needs_unnamed_columns(const TableProfile *profile)
{
	bool all_unnamed = true;
	ListCell *cell;

	foreach(cell, profile->schema->columns)
	{
		const CandidateColumn *column = lfirst(cell);
		int i = foreach_current_index(cell);

		if (!is_unnamed_column(column->options))
			all_unnamed = false;
		else if (profile->overrides[i] != NULL ||
				 column_statistics_count_values(&profile->scan.statistics[i]) >
					 0)
			return true;
	}
	return all_unnamed;
}

/* The option names have been validated, and need no quoting. */
static void
append_options(StringInfo sql, List *options)
{
	ListCell *cell;

	foreach(cell, options)
	{
		DefElem *option = lfirst(cell);

		appendStringInfo(
			sql, "%s%s %s",
			foreach_current_index(cell) == 0 ? " OPTIONS (" : ", ",
			option->defname, quote_literal_cstr(defGetString(option)));
	}
	if (options != NIL)
		appendStringInfoChar(sql, ')');
}

static void
append_type(StringInfo sql, Oid type, const ColumnDef *override)
{
	int32 typmod = -1;

	if (override != NULL)
		typenameTypeIdAndMod(NULL, override->typeName, &type, &typmod);
	appendStringInfoString(sql, format_type_with_typemod(type, typmod));
}

static void
append_default(StringInfo sql, const char *name, const ColumnDef *override)
{
	Oid type;
	int32 typmod;
	Node *expression;

	typenameTypeIdAndMod(NULL, override->typeName, &type, &typmod);
	expression = cookDefault(make_parsestate(NULL), override->raw_default,
							 type, typmod, name, '\0');
	appendStringInfo(sql, " DEFAULT %s",
					 deparse_expression(expression, NIL, false, false));
}

static void
append_columns(StringInfo sql, const TableProfile *profile,
			   const InferredColumn *types)
{
	bool keep_unnamed = needs_unnamed_columns(profile);
	const char *separator = "";
	ListCell *cell;

	foreach(cell, profile->schema->columns)
	{
		const CandidateColumn *column = lfirst(cell);
		int i = foreach_current_index(cell);
		const ColumnDef *override = profile->overrides[i];

		if (is_unnamed_column(column->options) && !keep_unnamed)
			continue;
		appendStringInfo(sql, "%s\n    %s ", separator,
						 quote_identifier(column->name));
		append_type(sql, types[i].type, override);
		append_options(sql, column->options);
		if (override != NULL && override->collClause != NULL)
			appendStringInfo(
				sql, " COLLATE %s",
				NameListToQuotedString(override->collClause->collname));
		if (override != NULL && override->raw_default != NULL)
			append_default(sql, column->name, override);
		separator = ",";
	}
}

void
append_create_statement(StringInfo sql, const RangeVar *name,
						const ForeignServer *server,
						const TableProfile *profile,
						const InferredColumn *types, bool metadata)
{
	appendStringInfo(
		sql, "CREATE FOREIGN TABLE %s (",
		quote_qualified_identifier(name->schemaname, name->relname));
	append_columns(sql, profile, types);
	if (metadata)
		appendStringInfoString(sql, ",\n    _file text,\n    _line bigint");
	appendStringInfo(sql, "\n) SERVER %s",
					 quote_identifier(server->servername));
	append_options(sql, profile->schema->options);
	appendStringInfoChar(sql, ';');
}
