/*
 * option_parser.c
 *	  Option names, and the parsing of values that several options share.
 */
#include "postgres.h"

#include "catalog/pg_attribute.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "commands/defrem.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "fdw/options/option_parser.h"

static const struct
{
	const char *name;
	Oid catalog; /* of the objects that take the option */
} known_options[] = {
	[OPTION_FILENAME] = {"filename", ForeignTableRelationId},
	[OPTION_HEADER] = {"header", ForeignTableRelationId},
	[OPTION_DELIMITER] = {"delimiter", ForeignTableRelationId},
	[OPTION_QUOTE] = {"quote", ForeignTableRelationId},
	[OPTION_ESCAPE] = {"escape", ForeignTableRelationId},
	[OPTION_NULL] = {"null", ForeignTableRelationId},
	[OPTION_ENCODING] = {"encoding", ForeignTableRelationId},
	[OPTION_DATE_ORDER] = {"date_order", ForeignTableRelationId},
	[OPTION_DECIMAL] = {"decimal", ForeignTableRelationId},
	[OPTION_THOUSANDS] = {"thousands", ForeignTableRelationId},
	[OPTION_TRIM] = {"trim", ForeignTableRelationId},
	[OPTION_KEEP_BLANK_ROWS] = {"keep_blank_rows", ForeignTableRelationId},
	[OPTION_ON_ERROR] = {"on_error", ForeignTableRelationId},
	[OPTION_REJECT_LIMIT] = {"reject_limit", ForeignTableRelationId},
	[OPTION_FORMAT] = {"format", ForeignTableRelationId},
	[OPTION_SKIP_LINES] = {"skip_lines", ForeignTableRelationId},
	[OPTION_FILE_ORDER] = {"file_order", ForeignTableRelationId},
	[OPTION_APPEND_ONLY] = {"append_only", ForeignTableRelationId},
	[OPTION_LOG_VERBOSITY] = {"log_verbosity", ForeignTableRelationId},
	[OPTION_FILL_MISSING_FIELDS] = {"fill_missing_fields",
									ForeignTableRelationId},
	[OPTION_DEFAULT] = {"default", ForeignTableRelationId},
	[OPTION_FOOTER] = {"footer", ForeignTableRelationId},
	[OPTION_ROW_NAMES] = {"row_names", ForeignTableRelationId},
	[OPTION_SECOND_HEADER] = {"second_header", ForeignTableRelationId},
	[OPTION_COMMENT] = {"comment", ForeignTableRelationId},
	[OPTION_STRICT_COMMENTS] = {"strict_comments", ForeignTableRelationId},
	[OPTION_COLUMN_NAME] = {"column_name", AttributeRelationId},
	[OPTION_OPTIONAL] = {"optional", AttributeRelationId},
	[OPTION_COLUMN_NULL] = {"null", AttributeRelationId},
	[OPTION_FORCE_NULL] = {"force_null", AttributeRelationId},
	[OPTION_FORCE_NOT_NULL] = {"force_not_null", AttributeRelationId},
	[OPTION_METADATA] = {"metadata", AttributeRelationId},
	[OPTION_EPOCH] = {"epoch", AttributeRelationId},
	[OPTION_NEGATIVE_FORMAT] = {"negative_format", AttributeRelationId},
	[OPTION_TIME_SEPARATOR] = {"time_separator", AttributeRelationId},
	[OPTION_NULL_ZERO_DATES] = {"null_zero_dates", AttributeRelationId},
	[OPTION_UNWRAP_FORMULAS] = {"unwrap_formulas", AttributeRelationId},
	[OPTION_DIRECTORY] = {"directory", ForeignServerRelationId},
};

OptionId
find_option(const char *name, Oid catalog)
{
	StringInfoData valid;

	for (size_t id = 0; id < lengthof(known_options); id++)
	{
		if (known_options[id].catalog == catalog &&
			strcmp(known_options[id].name, name) == 0)
			return (OptionId) id;
	}

	initStringInfo(&valid);
	for (size_t id = 0; id < lengthof(known_options); id++)
	{
		if (known_options[id].catalog == catalog)
			appendStringInfo(&valid, "%s%s", valid.len > 0 ? ", " : "",
							 known_options[id].name);
	}
	ereport(ERROR, errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
			errmsg("invalid option \"%s\"", name),
			valid.len > 0
				? errhint("Valid options in this context are: %s.", valid.data)
				: errhint("There are no valid options in this context."));
}

void
reject_option_value(DefElem *option, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for option \"%s\": \"%s\"", option->defname,
				   defGetString(option)),
			errhint("%s", hint));
}

void
reject_option_conflict(const char *message)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("%s", message));
}

bool
option_has_value(DefElem *option, const char *value)
{
	return pg_strcasecmp(defGetString(option), value) == 0;
}

bool
parse_boolean_option(DefElem *option)
{
	bool value = false;

	if (!parse_bool(defGetString(option), &value))
		reject_option_value(option, "Valid values are true and false.");
	return value;
}

int
parse_keyword_option(DefElem *option, const char *const *keywords,
					 int keyword_count)
{
	StringInfoData hint;

	for (int i = 0; i < keyword_count; i++)
		if (option_has_value(option, keywords[i]))
			return i + 1;

	initStringInfo(&hint);
	appendStringInfo(&hint, "Valid values are %s", keywords[0]);
	for (int i = 1; i < keyword_count; i++)
		appendStringInfo(&hint, "%s %s", i < keyword_count - 1 ? "," : " and",
						 keywords[i]);
	appendStringInfoChar(&hint, '.');
	reject_option_value(option, hint.data);
}

bool
parse_binary_option(DefElem *option, const char *first, const char *second)
{
	if (!option_has_value(option, first) && !option_has_value(option, second))
		reject_option_value(
			option, psprintf("Valid values are %s and %s.", first, second));
	return option_has_value(option, second);
}

const char *
parse_null_option(DefElem *option)
{
	if (strpbrk(defGetString(option), "\r\n") != NULL)
		reject_option_conflict(
			psprintf("%s marker cannot contain a newline or carriage return",
					 option->defname));
	return defGetString(option);
}
