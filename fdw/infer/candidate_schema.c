/*
 * candidate_schema.c
 *	  Builds a table's columns, without types, from the schemas and Hive
 *	  partitions of its files.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/names.h"
#include "fdw/infer/candidate_schema.h"
#include "fdw/infer/column_union.h"
#include "fdw/infer/option_lists.h"
#include "fdw/infer/sql_names.h"
#include "fdw/io/hive_partitions.h"
#include "fdw/io/privileges.h"
#include "fdw/reader/format_registry.h"

bool
is_unnamed_column(List *options)
{
	const char *header_name = get_option_value(options, "column_name");

	return header_name != NULL && is_blank_name(header_name);
}

/*
 * Returns the names of a file's fields, which are empty if it has no header.
 */
static List *
get_field_names(const DetectedSchema *header, HeaderMode mode)
{
	List *header_names = NIL;

	if (mode != HEADER_NONE)
		return header->names;
	for (int i = 0; i < list_length(header->names); i++)
		header_names = lappend(header_names, "");
	return header_names;
}

void
report_ambiguous_header(const char *path, uint64 line, const char *detail)
{
	ereport(
		ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
		errmsg("the first row looks like data, but could be a header"),
		errdetail_internal("%s", detail),
		errhint(
			"Set the option \"header\" to false if the file has none, or to true if this line is one."),
		errcontext_file(path, line, nullptr));
}

/* Records the first line of the first non-empty file in "schema". */
static void
store_first_row(CandidateSchema *schema, const DetectedSchema *header,
				const char *path)
{
	MemoryContext caller =
		MemoryContextSwitchTo(GetMemoryChunkContext(schema));
	ListCell *cell;

	schema->first_path = path;
	schema->first_line = (int) Min(header->line, PG_INT32_MAX);
	foreach(cell, header->names)
		schema->first_row = lappend(schema->first_row, pstrdup(lfirst(cell)));
	MemoryContextSwitchTo(caller);
}

/*
 * Returns true if "header" is probably a row, and the option "header" is
 * unset.  Throws if the files so far cannot be bound by position either.
 */
static bool
is_headerless(const CandidateSchema *schema, const DetectedSchema *header,
			  const char *path)
{
	if (!header->looks_like_data ||
		get_option_value(schema->options, "header") != nullptr)
		return false;
	if (header->titles != nullptr)
		report_ambiguous_header(
			path, header->line,
			"It has another field count than the lines above it. If the file is one column, set \"delimiter\" to a character that does not occur in it.");
	if (list_length(header->names) != list_length(schema->first_row))
		report_ambiguous_header(
			path, header->line,
			psprintf("It has another field count than file \"%s\".",
					 schema->first_path));
	return true;
}

/* Adds a table option to schema->detected_options, unless it is set. */
static void
add_detected_option(CandidateSchema *schema, const char *name,
					const char *value)
{
	MemoryContext caller =
		MemoryContextSwitchTo(GetMemoryChunkContext(schema));

	if (get_option_value(schema->options, name) == nullptr)
		schema->detected_options =
			append_option_if_unset(schema->detected_options, name, value);
	MemoryContextSwitchTo(caller);
}

/* A delimiter that the table stores must be that of every file with fields. */
static void
check_same_delimiter(const DetectedSchema *header, const char *path,
					 const char *previous, bool is_stored)
{
	if (is_stored && previous[0] != '\0' &&
		strcmp(header->delimiter, previous) != 0)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("files have different delimiters"),
			errhint(
				"Attach the files separately, or set the option \"delimiter\"."),
			errcontext_file(path, header->line, nullptr));
}

static void
accumulate_dialect(CandidateSchema *schema, const DetectedSchema *header,
				   const char *path)
{
	if (header->has_row_names)
		add_detected_option(schema, "row_names", "true");
	if (header->has_uncommon_delimiter)
		add_detected_option(schema, "delimiter",
							pg_any_to_server(header->delimiter,
											 (int) strlen(header->delimiter),
											 PG_UTF8));
	if (list_length(header->names) < 2)
		return;
	check_same_delimiter(
		header, path, schema->delimiter,
		get_option_value(schema->detected_options, "delimiter") != nullptr);
	strlcpy(schema->delimiter, header->delimiter, sizeof(schema->delimiter));
}

static void
accumulate_header_properties(CandidateSchema *schema,
							 const DetectedSchema *header, const char *path)
{
	if (schema->first_row == NIL)
		store_first_row(schema, header, path);
	schema->is_header_assumed_absent = is_headerless(schema, header, path);
	accumulate_dialect(schema, header, path);
	schema->has_semicolon_delimiter |= strcmp(header->delimiter, ";") == 0;
	schema->has_other_delimiter |=
		strcmp(header->delimiter, ";") != 0 && list_length(header->names) > 1;
	if (header->titles != NULL && schema->titled_file_count++ == 0)
	{
		MemoryContext memory = GetMemoryChunkContext(schema);

		schema->titled_path = MemoryContextStrdup(memory, path);
		schema->titles = MemoryContextStrdup(memory, header->titles);
	}
}

/*
 * Adds the columns of each file to "column_union".  Returns the delimiter of
 * the last file that is not empty.  Stops at a file that is headerless.
 */
static const char *
read_file_schemas(ColumnUnion *column_union, CandidateSchema *schema,
				  const TableOptions *options)
{
	const FormatRoutine *format = get_format_routine(options);
	MemoryContext memory = AllocSetContextCreate(
		CurrentMemoryContext, "rownum schemas", ALLOCSET_DEFAULT_SIZES);
	MemoryContext file_memory =
		AllocSetContextCreate(memory, "rownum file", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	bool has_delimiter =
		get_option_value(schema->options, "delimiter") != NULL;
	SchemaDetector *detector = format->create_detector(
		options, has_delimiter ? options->delimiter : "");
	char delimiter[MAX_TOKEN_LENGTH + 1] = ",";

	MemoryContextSwitchTo(file_memory);
	for (int file = 0; file < schema->files->nfiles; file++)
	{
		const DetectedSchema *header;

		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(file_memory);
		header = format->detect_schema(detector, schema->files, file);
		accumulate_header_properties(schema, header,
									 get_file_path(schema->files, file));
		if (schema->is_header_assumed_absent)
			break;
		if (header->names == NIL)
			continue;
		strlcpy(delimiter, header->delimiter, sizeof(delimiter));
		column_union_add_file(column_union,
							  get_field_names(header, options->header),
							  get_hive_partitions(schema->files, file));
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
	return pstrdup(delimiter);
}

static CandidateColumn *
make_candidate_column(const UnionColumn *source, const char *name,
					  int file_count, bool by_name)
{
	CandidateColumn *column = palloc0(sizeof(CandidateColumn));

	column->name = name;
	column->header_name = source->header_name;
	column->is_hive_partition = source->is_hive_partition;
	if (by_name && strcmp(name, source->header_name) != 0 &&
		(strcmp(name, normalize_header_name(source->header_name)) != 0 ||
		 !have_same_symbols(name, source->header_name) ||
		 list_length(source->group->columns) > 1))
		column->options =
			append_option(NIL, "column_name", source->header_name);
	if (source->file_count < file_count)
		column->options = append_option(column->options, "optional", "true");
	return column;
}

CandidateSchema *
build_candidate_schema(const ForeignServer *server, List *options)
{
	const TableOptions *parsed = parse_proposed_table_options(server, options);
	bool by_name = parsed->header == HEADER_MATCH;
	const FileList *files = list_files(parsed, false);
	ColumnUnion *column_union = column_union_create();
	CandidateSchema *schema = palloc0(sizeof(CandidateSchema));
	List *header_names = NIL;
	List *names;
	const char *delimiter;
	ListCell *cell;
	ListCell *name;

	schema->files = files;
	schema->options = options;
	delimiter = read_file_schemas(column_union, schema, parsed);
	if (schema->is_header_assumed_absent)
	{
		schema = build_candidate_schema(
			server, append_option(options, "header", "false"));
		schema->is_header_assumed_absent = true;
		return schema;
	}
	if (column_union->file_count == 0)
		ereport(
			ERROR, errcode(ERRCODE_NO_DATA_FOUND),
			errmsg("cannot infer columns from \"%s\"", parsed->filename),
			files->nfiles == 0
				? errdetail(
					  "It contains no delimited file, such as .csv or .tsv, or matches no file.")
				: errdetail("There is no line to read."));

	/* The reader can detect the delimiter only from a header. */
	if (!by_name && strcmp(delimiter, parsed->delimiter) != 0)
		schema->options = append_option(
			options, "delimiter",
			pg_any_to_server(delimiter, (int) strlen(delimiter), PG_UTF8));

	foreach(cell, column_union->columns)
		header_names = lappend(
			header_names,
			unconstify(char *, ((UnionColumn *) lfirst(cell))->header_name));
	names = make_unique_names(header_names, "column", true);
	schema->has_no_common_column = true;
	forboth(cell, column_union->columns, name, names)
	{
		const UnionColumn *source = lfirst(cell);

		if (source->file_count == column_union->file_count)
			schema->has_no_common_column = false;
		schema->columns =
			lappend(schema->columns,
					make_candidate_column(source, lfirst(name),
										  column_union->file_count, by_name));
	}
	return schema;
}
