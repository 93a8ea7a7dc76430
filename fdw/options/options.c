/*
 * options.c
 *	  Parses the options of a rownum foreign table and of its server.
 *
 * The validator and the readers share this code, so they accept the same
 * options.  It reads the catalogs, and accesses no file.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/rel.h"

#include "base/catalog.h"
#include "base/compat.h"
#include "fdw/options/option_parser.h"
#include "fdw/options/options.h"

static HeaderMode
parse_header(DefElem *option)
{
	bool present = true;

	if (option_has_value(option, "skip"))
		return HEADER_SKIP;
	if (!option_has_value(option, "match") &&
		!parse_bool(defGetString(option), &present))
		reject_option_value(option,
							"Valid values are true, match, false and skip.");
	return present ? HEADER_MATCH : HEADER_NONE;
}

/* Returns the value of "delimiter" or "comment", converted to UTF-8. */
static const char *
parse_token(DefElem *option)
{
	const char *value = defGetString(option);

	value = pg_server_to_any(value, (int) strlen(value), PG_UTF8);
	if (strcmp(value, "\\t") == 0)
		reject_option_value(option, "Write a tab as E'\\t'.");
	if (value[0] == '\0' || strlen(value) > MAX_TOKEN_LENGTH)
		reject_option_value(
			option, psprintf("It must have 1 to %d bytes.", MAX_TOKEN_LENGTH));
	if (strpbrk(value, "\r\n") != nullptr)
		reject_option_value(option,
							"It cannot contain a newline or carriage return.");
	return value;
}

static char
parse_character(DefElem *option)
{
	const char *value = defGetString(option);

	if (strcmp(value, "\\t") == 0)
		reject_option_value(option, "Write a tab as E'\\t'.");
	if (strlen(value) != 1 || IS_HIGHBIT_SET(value[0]))
		reject_option_value(option, "It must be a single ASCII character.");
	if (value[0] == '\r' || value[0] == '\n')
		reject_option_value(option,
							"It cannot be a newline or carriage return.");
	return value[0];
}

static void
parse_keep_blank_rows(DefElem *option, TableOptions *options)
{
	options->keep_blank_rows = false;
	options->keep_delimited_rows = option_has_value(option, "delimited");
	if (!options->keep_delimited_rows &&
		!parse_bool(defGetString(option), &options->keep_blank_rows))
		reject_option_value(option,
							"Valid values are true, false and delimited.");
}

static FileFormat
parse_format(DefElem *option)
{
	static const char *const keywords[] = {"csv", "text"};

	return (FileFormat) parse_keyword_option(option, keywords,
											 lengthof(keywords));
}

static FileOrder
parse_file_order(DefElem *option)
{
	static const char *const keywords[] = {"path", "natural", "modified"};

	return (FileOrder) parse_keyword_option(option, keywords,
											lengthof(keywords));
}

static LogVerbosity
parse_log_verbosity(DefElem *option)
{
	static const char *const keywords[] = {"default", "verbose", "silent"};

	return (LogVerbosity) (parse_keyword_option(option, keywords,
												lengthof(keywords)) -
						   1);
}

static const char *
parse_footer(DefElem *option)
{
	if (defGetString(option)[0] == '\0')
		reject_option_value(
			option,
			"It must be the text of the footer's first non-empty field.");
	return defGetString(option);
}

static const char *
parse_second_header(DefElem *option)
{
	if (defGetString(option)[0] == '\0')
		reject_option_value(
			option, "It must be the text of the line, without its newline.");
	return defGetString(option);
}

static int
parse_encoding(DefElem *option)
{
	int encoding = pg_char_to_encoding(defGetString(option));

	if (encoding < 0)
		reject_option_value(
			option,
			"It must be an encoding that PostgreSQL knows, such as UTF8, WIN1252 or LATIN1.");
	return encoding;
}

static const char *
parse_thousands(DefElem *option)
{
	const char *value = defGetString(option);

	/* SQL_ASCII counts bytes, and its files are read as UTF-8. */
	int encoding = GetDatabaseEncoding() == PG_SQL_ASCII
					   ? PG_UTF8
					   : GetDatabaseEncoding();

	if (value[0] != '\0' &&
		(strlen(value) != (size_t) pg_encoding_mblen(encoding, value) ||
		 strchr("0123456789+-eE\r\n", value[0]) != NULL))
		reject_option_value(
			option,
			"It must be a single character that is not otherwise part of a number.");
	return value;
}

static int64
parse_reject_limit(DefElem *option)
{
	int64 limit = pg_strtoint64(defGetString(option));

	if (limit <= 0)
		reject_option_value(option, "It must be greater than zero.");
	return limit;
}

static int64
parse_skip_lines(DefElem *option)
{
	int64 line_count = pg_strtoint64(defGetString(option));

	if (line_count < 0)
		reject_option_value(option, "It must be zero or greater.");
	return line_count;
}

static const char *
parse_path_option(DefElem *option)
{
	const char *value = defGetString(option);

	if (value[0] == '\0')
		reject_option_value(option,
							"It must name a file, a directory or a pattern.");
	if (strlen(value) >= MAXPGPATH)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a path can have at most %d bytes", MAXPGPATH - 1));
	return value;
}

static void
check_marker(const TableOptions *options, const char *name, const char *marker)
{
	if (options->quote != '\0' && strchr(marker, options->quote) != NULL)
		reject_option_conflict(
			psprintf("%s marker cannot contain the quote character", name));
	if (options->delimiter[0] != '\0' &&
		strstr(marker, pg_any_to_server(options->delimiter,
										(int) strlen(options->delimiter),
										PG_UTF8)) != NULL)
		reject_option_conflict(
			psprintf("%s marker cannot contain the delimiter", name));
}

static void
check_null_marker(const TableOptions *options, const char *null)
{
	check_marker(options, "null", null);
	if (options->default_marker != NULL &&
		strcmp(null, options->default_marker) == 0)
		reject_option_conflict(
			"null marker and default marker must be different");
}

static bool
contains_character(const char *text, char character)
{
	return character != '\0' && strchr(text, character) != nullptr;
}

static void
check_tokens(const TableOptions *options)
{
	const char *delimiter = options->delimiter;
	const char *comment = options->comment;
	bool is_multibyte = strlen(delimiter) > 1;

	if (contains_character(delimiter, options->quote))
		reject_option_conflict(
			is_multibyte ? "delimiter cannot contain the quote character"
						 : "delimiter and quote must be different");
	if (is_multibyte && contains_character(delimiter, options->escape))
		reject_option_conflict(
			"delimiter cannot contain the escape character");
	if (contains_character(comment, options->quote) ||
		contains_character(comment, options->escape))
		reject_option_conflict(
			"comment cannot contain the quote or escape character");
	if (delimiter[0] != '\0' && comment[0] != '\0' &&
		strncmp(comment, delimiter, Min(strlen(comment), strlen(delimiter))) ==
			0)
		reject_option_conflict(
			"comment and delimiter cannot be a prefix of each other");
	if (options->strict_comments && comment[0] == '\0')
		reject_option_conflict(
			"option \"strict_comments\" requires option \"comment\"");
}

static void
check_conflicts(const TableOptions *options)
{
	check_tokens(options);
	if (options->format != FORMAT_TEXT && options->quote == '\0' &&
		options->escape != '\0')
		reject_option_conflict(
			"option \"escape\" cannot be used with an empty \"quote\"");
	if (options->format == FORMAT_TEXT &&
		strchr("\\.abcdefghijklmnopqrstuvwxyz0123456789",
			   options->delimiter[0]))
		reject_option_conflict(
			"delimiter cannot be a backslash, period, digit or lowercase letter in text format");
	check_null_marker(options, options->null);
	if (options->default_marker != NULL)
		check_marker(options, "default", options->default_marker);
	if (options->thousands[0] == options->decimal)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("decimal and thousands separators must be different"),
				errhint("Set both \"decimal\" and \"thousands\"."));

	/* The values of a row without a name would move to other columns. */
	if (options->row_names && options->fill_missing_fields)
		reject_option_conflict(
			"option \"row_names\" cannot be used with \"fill_missing_fields\"");
	if (options->reject_limit >= 0 && !options->ignore_errors)
		reject_option_conflict(
			"option \"reject_limit\" requires \"on_error\" to be \"ignore\"");
}

static void
set_table_option(TableOptions *options, DefElem *option)
{
	OptionId id = find_option(option->defname, ForeignTableRelationId);

	if (options->format == FORMAT_TEXT &&
		(id == OPTION_QUOTE || id == OPTION_ESCAPE))
		reject_option_conflict(psprintf(
			"option \"%s\" cannot be used with text format", option->defname));
	switch (id)
	{
		case OPTION_FILENAME:
			options->filename = parse_path_option(option);
			break;
		case OPTION_HEADER:
			options->header = parse_header(option);
			break;
		case OPTION_DELIMITER:
			options->delimiter = parse_token(option);
			break;
		case OPTION_COMMENT:
			options->comment = parse_token(option);
			break;
		case OPTION_STRICT_COMMENTS:
			options->strict_comments = parse_boolean_option(option);
			break;
		case OPTION_QUOTE:
			options->quote =
				option_has_value(option, "") ? '\0' : parse_character(option);
			break;
		case OPTION_ESCAPE:
			options->escape = parse_character(option);
			break;
		case OPTION_NULL:
			options->null = parse_null_option(option);
			options->has_default_null = false;
			break;
		case OPTION_ENCODING:
			options->encoding = parse_encoding(option);
			break;
		case OPTION_DATE_ORDER:
			options->date_order = parse_binary_option(option, "dmy", "mdy")
									  ? MONTH_FIRST
									  : DAY_FIRST;
			break;
		case OPTION_DECIMAL:
			if (!option_has_value(option, ".") &&
				!option_has_value(option, ","))
				reject_option_value(option,
									"Valid values are \".\" and \",\".");
			options->decimal = defGetString(option)[0];
			break;
		case OPTION_THOUSANDS:
			options->thousands = parse_thousands(option);
			break;
		case OPTION_TRIM:
			options->trim = parse_boolean_option(option);
			break;
		case OPTION_KEEP_BLANK_ROWS:
			parse_keep_blank_rows(option, options);
			break;
		case OPTION_ON_ERROR:
			options->ignore_errors =
				parse_binary_option(option, "stop", "ignore");
			break;
		case OPTION_REJECT_LIMIT:
			options->reject_limit = parse_reject_limit(option);
			break;
		case OPTION_FORMAT:
			/* get_default_options() has parsed it. */
			break;
		case OPTION_SKIP_LINES:
			options->skip_lines = parse_skip_lines(option);
			break;
		case OPTION_APPEND_ONLY:
			options->append_only = parse_boolean_option(option);
			break;
		case OPTION_LOG_VERBOSITY:
			options->log_verbosity = parse_log_verbosity(option);
			break;
		case OPTION_FILL_MISSING_FIELDS:
			options->fill_missing_fields = parse_boolean_option(option);
			break;
		case OPTION_DEFAULT:
			options->default_marker = parse_null_option(option);
			break;
		case OPTION_FOOTER:
			options->footer = parse_footer(option);
			break;
		case OPTION_ROW_NAMES:
			options->row_names = parse_boolean_option(option);
			break;
		case OPTION_SECOND_HEADER:
			options->second_header = parse_second_header(option);
			break;
		case OPTION_FILE_ORDER:
			options->file_order = parse_file_order(option);
			break;
		default:
			pg_unreachable();
	}
}

/* Returns the defaults for the "format" in a list of DefElems. */
static TableOptions
get_default_options(List *list)
{
	TableOptions options = {.header = HEADER_MATCH,
							.delimiter = "",
							.comment = "",
							.quote = '"',
							.null = "",
							.has_default_null = true,
							.encoding = PG_UTF8,
							.decimal = '.',
							.thousands = "",
							.reject_limit = -1};
	ListCell *cell;

	foreach(cell, list)
		if (strcmp(lfirst_node(DefElem, cell)->defname, "format") == 0)
			options.format = parse_format(lfirst(cell));
	if (options.format == FORMAT_TEXT)
	{
		options.header = HEADER_NONE;
		options.delimiter = "\t";
		options.quote = '\0';
		options.escape = '\\';
		options.null = TEXT_FORMAT_NULL;
		options.keep_blank_rows = true;
	}
	return options;
}

TableOptions *
parse_table_options(List *list)
{
	TableOptions *options = palloc(sizeof(TableOptions));
	ListCell *cell;

	*options = get_default_options(list);
	foreach(cell, list)
		set_table_option(options, lfirst_node(DefElem, cell));

	if (options->filename == NULL)
		ereport(
			ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
			errmsg(
				"option \"filename\" is required for rownum foreign tables"));
	if (options->escape == '\0')
		options->escape = options->quote;
	if (options->delimiter[0] == '\0' && options->header != HEADER_MATCH)
		options->delimiter = ",";
	check_conflicts(options);
	return options;
}

const char *
parse_server_options(List *list)
{
	const char *directory = NULL;
	ListCell *cell;

	foreach(cell, list)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		find_option(option->defname, ForeignServerRelationId);
		directory = parse_path_option(option);
		if (!is_absolute_path(directory))
			reject_option_value(option,
								"It must be an absolute path on the server.");
	}
	return directory;
}

TableOptions *
get_table_options(Oid relid)
{
	const ForeignTable *foreign = GetForeignTable(relid);
	TableOptions *options = parse_table_options(foreign->options);
	Relation table = table_open(relid, AccessShareLock);
	TupleDesc columns = RelationGetDescr(table);

	options->directory =
		parse_server_options(GetForeignServer(foreign->serverid)->options);
	options->show_raw =
		has_privs_of_role(GetUserId(), table->rd_rel->relowner);
	options->columns = palloc0(columns->natts * sizeof(ColumnOptions));
	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(columns, i);

		if (attribute->attisdropped || is_virtual_column(attribute))
			continue;
		options->columns[i] = parse_column_options(
			NameStr(attribute->attname), attribute->atttypid,
			GetForeignColumnOptions(relid, attribute->attnum));

		/* By position it takes no field, so it is absent from every file. */
		if (attribute->attgenerated && options->header != HEADER_MATCH)
			options->columns[i].optional = true;
		if (options->columns[i].null != NULL)
			check_null_marker(options, options->columns[i].null);
	}
	table_close(table, NoLock);
	return options;
}
