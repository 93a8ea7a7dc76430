/*
 * column_options.c
 *	  Parses the options of a foreign table's columns.
 */
#include "postgres.h"

#include "catalog/pg_attribute.h"
#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "utils/builtins.h"

#include "fdw/options/column_options.h"
#include "fdw/options/option_parser.h"

const char *const negative_format_names[] = {"unicode_minus", "trailing_minus",
											 "parentheses"};

static EpochUnit
parse_epoch(DefElem *option)
{
	static const char *const keywords[] = {"seconds", "milliseconds",
										   "microseconds", "nanoseconds"};

	return (EpochUnit) parse_keyword_option(option, keywords,
											lengthof(keywords));
}

ColumnOptions
parse_column_option_list(List *list)
{
	ColumnOptions column = {};
	ListCell *cell;

	foreach(cell, list)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		switch (find_option(option->defname, AttributeRelationId))
		{
			case OPTION_COLUMN_NAME:
				column.column_name = defGetString(option);
				break;
			case OPTION_OPTIONAL:
				column.optional = parse_boolean_option(option);
				break;
			case OPTION_COLUMN_NULL:
				column.null = parse_null_option(option);
				break;
			case OPTION_FORCE_NULL:
				column.force_null = parse_boolean_option(option);
				break;
			case OPTION_FORCE_NOT_NULL:
				column.force_not_null = parse_boolean_option(option);
				break;
			case OPTION_METADATA:
				column.metadata = parse_binary_option(option, "file", "line")
									  ? METADATA_LINE
									  : METADATA_FILE;
				break;
			case OPTION_EPOCH:
				column.epoch = parse_epoch(option);
				break;
			case OPTION_NEGATIVE_FORMAT:
				column.negative_format = (NegativeFormat) parse_keyword_option(
					option, negative_format_names,
					lengthof(negative_format_names));
				break;
			case OPTION_TIME_SEPARATOR:
				column.has_dotted_times =
					parse_binary_option(option, ":", ".");
				break;
			case OPTION_NULL_ZERO_DATES:
				column.null_zero_dates = parse_boolean_option(option);
				break;
			case OPTION_UNWRAP_FORMULAS:
				column.unwrap_formulas = parse_boolean_option(option);
				break;
			default:
				pg_unreachable();
		}
	}
	if (column.metadata != METADATA_NONE && column.column_name != NULL)
		reject_option_conflict(
			"a column cannot have both \"metadata\" and \"column_name\"");
	return column;
}

ColumnOptions
parse_column_options(const char *name, Oid type, List *list)
{
	ColumnOptions column = parse_column_option_list(list);
	Oid expected;

	if (column.metadata == METADATA_NONE && column.column_name == NULL)
	{
		if (strcmp(name, "_file") == 0)
			column.metadata = METADATA_FILE;
		else if (strcmp(name, "_line") == 0)
			column.metadata = METADATA_LINE;
	}

	expected = column.metadata == METADATA_FILE ? TEXTOID : INT8OID;
	if (column.metadata != METADATA_NONE && type != expected)
		ereport(ERROR, errcode(ERRCODE_FDW_INVALID_DATA_TYPE),
				errmsg("metadata column \"%s\" must have type %s", name,
					   format_type_be(expected)));
	return column;
}
