/*
 * import.c
 *	  IMPORT FOREIGN SCHEMA: a table for each file and subdirectory of a
 *	  directory.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"

#include "fdw/infer/definition.h"
#include "fdw/infer/import.h"
#include "fdw/infer/option_lists.h"
#include "fdw/infer/sql_names.h"
#include "fdw/io/file_names.h"
#include "fdw/io/listing.h"
#include "fdw/io/privileges.h"

/*
 * Returns the directory to import.  The parser truncates a long schema name at
 * a character boundary, so a name near the limit is an error.
 */
static const char *
get_import_directory(const ImportForeignSchemaStmt *statement)
{
	const char *path = get_option_value(statement->options, "path");

	if (path != NULL)
		return path;
	path = statement->remote_schema;
	if (strlen(path) + pg_database_encoding_max_length() >= NAMEDATALEN)
		ereport(ERROR, errcode(ERRCODE_NAME_TOO_LONG),
				errmsg("directory name \"%s\" may have been truncated", path),
				errhint("Specify the directory as OPTIONS (path '...')."));
	return path;
}

/*
 * Returns the directory entries that are, or contain, data files.  Deriving
 * them from list_files() confines the listing to a server's directory.
 */
static List *
list_entries(const TableOptions *options)
{
	const FileList *files = list_files(options, false);
	List *entries = NIL;
	char *directory =
		options->directory != NULL
			? psprintf("%s/%s", options->directory, options->filename)
			: pstrdup(options->filename);

	canonicalize_path(directory);
	for (int i = 0; i < files->nfiles; i++)
	{
		char *path = pstrdup(get_source_path(files, &files->files[i]));
		char *entry;
		char *slash;

		canonicalize_path(path);
		if (!path_is_prefix_of_path(directory, path) ||
			strcmp(directory, path) == 0)
			ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
					errmsg("\"%s\" is not a directory", options->filename),
					errhint("Use rownum.attach() for a file or a pattern."));
		entry = path + strlen(directory) + 1;
		slash = strchr(entry, '/');
		if (slash != NULL)
			slash[1] = '\0';
		if (entries == NIL || strcmp(llast(entries), entry) != 0)
			entries = lappend(entries, entry);
	}
	return entries;
}

static void
import_error_callback(void *request)
{
	errcontext("importing \"%s\"", ((TableRequest *) request)->path);
}

List *
import_directory(ImportForeignSchemaStmt *statement, Oid serverid)
{
	const char *directory = get_import_directory(statement);
	TableRequest request = {
		.server = GetForeignServer(serverid),
		.options = remove_option(statement->options, "path"),
	};
	ErrorContextCallback context = {error_context_stack, import_error_callback,
									&request};
	List *entries = list_entries(parse_proposed_table_options(
		request.server, append_option(NIL, "filename", directory)));
	List *stems = NIL;
	List *names;
	List *definitions = NIL;
	ListCell *entry;
	ListCell *name;

	foreach(entry, entries)
		stems = lappend(stems, strip_data_suffixes(lfirst(entry)));
	names = make_unique_names(stems, "table", false);

	forboth(entry, entries, name, names)
	{
		bool has_slash = directory[strlen(directory) - 1] == '/';

		if (!IsImportableForeignTable(lfirst(name), statement))
			continue;
		request.name = makeRangeVar(NULL, lfirst(name), -1);
		request.path = psprintf("%s%s%s", directory, has_slash ? "" : "/",
								(char *) lfirst(entry));
		error_context_stack = &context;
		definitions = lappend(definitions, infer_definition(&request));
		error_context_stack = context.previous;
	}
	return definitions;
}
