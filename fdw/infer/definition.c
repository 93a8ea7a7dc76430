/*
 * definition.c
 *	  Infers a CREATE FOREIGN TABLE statement from files.
 *
 * This is the entry point of inference.  row_roles.c reads the files,
 * type_selection.c selects types and options from the column statistics, and
 * deparse.c writes the statement.
 */
#include "postgres.h"

#include "parser/parse_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "fdw/infer/definition.h"
#include "fdw/infer/deparse.h"
#include "fdw/infer/option_lists.h"
#include "fdw/infer/row_roles.h"
#include "fdw/infer/type_selection.h"
#include "fdw/io/privileges.h"

static void
report_titles(const CandidateSchema *schema)
{
	if (schema->titled_file_count == 0)
		return;
	ereport(
		NOTICE,
		schema->titled_file_count == 1
			? errmsg("skipping the lines above the header of \"%s\"",
					 schema->titled_path)
			: errmsg(
				  "skipping the lines above the header of %d files, such as \"%s\"",
				  schema->titled_file_count, schema->titled_path),
		errdetail_internal("%s", schema->titles));
}

static char *
describe_position(uint64 position, void *reader)
{
	return psprintf("file \"%s\", line " INT64_FORMAT,
					reader_get_path(reader, position),
					POSITION_LINE(position));
}

/* Warns of the named columns that have no value and no specified type. */
static void
report_empty_columns(const TableProfile *profile)
{
	StringInfoData names;
	int empty_count = 0;
	ListCell *cell;

	initStringInfo(&names);
	foreach(cell, profile->schema->columns)
	{
		const CandidateColumn *column = lfirst(cell);
		int i = foreach_current_index(cell);
		const ColumnStatistics *statistics = &profile->scan.statistics[i];

		if (profile->overrides[i] == nullptr &&
			!is_unnamed_column(column->options) &&
			column_statistics_count_values(statistics) ==
				statistics->classes[VALUE_MARKER].count)
			appendStringInfo(&names, "%s\"%s\"", empty_count++ > 0 ? ", " : "",
							 column->name);
	}
	if (empty_count > 0)
		ereport(
			WARNING,
			errmsg_plural(
				"column %s is inferred as text because it has no values",
				"columns %s are inferred as text because they have no values",
				empty_count, names.data),
			errhint(
				"As text, 4 sorts after 10. Give the types in the argument \"columns\"."));
}

/* Raises an error for a column that has default markers but no default. */
static void
check_column_defaults(const TableProfile *profile, const InferredColumn *types)
{
	for (int i = 0; i < list_length(profile->schema->columns); i++)
	{
		const ColumnDef *override = profile->overrides[i];

		if (!(types[i].statistics->traits & TRAIT_DEFAULT_MARKER) ||
			(override != nullptr && override->raw_default != nullptr) ||
			get_typdefault(types[i].type) != nullptr)
			continue;
		ereport(
			ERROR, errcode(ERRCODE_INVALID_COLUMN_DEFINITION),
			errmsg(
				"column \"%s\" has the marker of option \"default\", but no default",
				types[i].name),
			errhint(
				"Add \"%s %s DEFAULT expression\" to the argument \"columns\" of rownum.attach, or use the option \"null\" to read the marker as NULL.",
				quote_identifier(types[i].name),
				format_type_be(types[i].type)));
	}
}

/* Adds the options that type selection chose in "inferred" to "column". */
static void
append_column_options(CandidateColumn *column, const InferredColumn *inferred,
					  const TableOptions *options)
{
	const char *null = inferred->null;

	if (inferred->negative_format != NEGATIVE_UNSET)
		column->options =
			append_option(column->options, "negative_format",
						  negative_format_names[inferred->negative_format -
												NEGATIVE_UNICODE_MINUS]);
	if (inferred->has_dotted_times)
		column->options =
			append_option(column->options, "time_separator", ".");
	if (inferred->null_zero_dates)
		column->options =
			append_option(column->options, "null_zero_dates", "true");
	if (inferred->unwrap_formulas)
		column->options =
			append_option(column->options, "unwrap_formulas", "true");
	if (!inferred->force_null)
		return;

	/* The table's "null" option has replaced the default, the empty string. */
	if (null == NULL && options->null[0] != '\0')
		null = "";
	column->options =
		append_option(append_option_if_unset(column->options, "null", null),
					  "force_null", "true");
}

/*
 * If \N is NULL in one column, makes it NULL in each that has no other marker.
 * Unlike the table option, the column option leaves empty fields NULL.
 */
static void
propagate_text_null(CandidateSchema *schema, const InferredColumn *types)
{
	bool has_text_null = false;
	bool is_propagated = false;
	ListCell *cell;

	for (int i = 0; i < list_length(schema->columns); i++)
		has_text_null |= types[i].null != nullptr &&
						 strcmp(types[i].null, TEXT_FORMAT_NULL) == 0;
	if (!has_text_null)
		return;
	foreach(cell, schema->columns)
	{
		CandidateColumn *column = lfirst(cell);

		if (column->is_hive_partition ||
			get_option_value(column->options, "null") != nullptr)
			continue;
		column->options =
			append_option(column->options, "null", TEXT_FORMAT_NULL);
		is_propagated = true;
	}
	if (is_propagated)
		ereport(
			NOTICE, errmsg("reading unquoted \\N as NULL"),
			errhint(
				"If it is data in text columns, set the option \"format\" to 'csv'."));
}

/* Returns the column types, and adds the options they need to the schema. */
static InferredColumn *
infer_column_types(const TableRequest *request, const TableProfile *profile)
{
	CandidateSchema *schema = profile->schema;
	const TableOptions *options =
		parse_proposed_table_options(request->server, schema->options);
	int ncolumns = list_length(schema->columns);
	TypeInference inference = {
		.columns = palloc0(ncolumns * sizeof(InferredColumn)),
		.ncolumns = ncolumns,
		.has_semicolon_delimiter = schema->has_semicolon_delimiter,
		.mixed_delimiters =
			schema->has_semicolon_delimiter && schema->has_other_delimiter,
		.describe_position = describe_position,
		.argument = profile->scan.reader,
		.decimal = get_option_value(schema->options, "decimal"),
		.thousands = get_option_value(schema->options, "thousands"),
		.date_order = options->date_order,
	};

	for (int i = 0; i < ncolumns; i++)
	{
		InferredColumn *column = &inference.columns[i];
		const CandidateColumn *candidate = list_nth(schema->columns, i);

		column->name = candidate->name;
		column->is_hive_partition = candidate->is_hive_partition;
		column->statistics = &profile->scan.statistics[i];
		if (profile->overrides[i] != NULL)
			column->type =
				typenameTypeId(NULL, profile->overrides[i]->typeName);
	}
	select_column_types(&inference);

	for (int i = 0; i < ncolumns; i++)
		append_column_options(list_nth(schema->columns, i),
							  &inference.columns[i], options);
	if (options->format == FORMAT_UNSET && options->has_default_null)
		propagate_text_null(schema, inference.columns);
	schema->options =
		append_option_if_unset(schema->options, "decimal", inference.decimal);
	schema->options = append_option_if_unset(schema->options, "thousands",
											 inference.thousands);
	if (inference.date_order != DAY_MONTH_UNKNOWN)
		schema->options = append_option_if_unset(
			schema->options, "date_order",
			inference.date_order == DAY_FIRST ? "dmy" : "mdy");
	return inference.columns;
}

static bool
parse_metadata_option(List *options)
{
	const char *value = get_option_value(options, "metadata");
	bool result = false;

	if (value != NULL && !parse_bool(value, &result))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid value for option \"metadata\": \"%s\"", value),
				errhint("Valid values are true and false."));
	return result;
}

char *
infer_definition(const TableRequest *request)
{
	bool metadata = parse_metadata_option(request->options);
	MemoryContext memory = AllocSetContextCreate(
		CurrentMemoryContext, "rownum inference", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller;
	const InferredColumn *types;
	TableProfile profile;
	StringInfoData sql;

	if (get_option_value(request->options, "filename") != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("option \"filename\" cannot be set along with a path"));

	initStringInfo(&sql);
	caller = MemoryContextSwitchTo(memory);
	profile = build_data_profile(
		request->server, request->overrides,
		list_concat(append_option(NIL, "filename", request->path),
					remove_option(request->options, "metadata")));
	report_titles(profile.schema);
	if (profile.schema->has_no_common_column)
		ereport(
			WARNING,
			errmsg("the files of \"%s\" have no column in common",
				   request->path),
			errhint(
				"Check that they belong to one table, and that each has a header."));
	types = infer_column_types(request, &profile);
	check_typed_headers(request->server, profile.schema, types);
	check_column_defaults(&profile, types);
	report_empty_columns(&profile);

	append_create_statement(&sql, request->name, request->server, &profile,
							types, metadata);

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
	return sql.data;
}
