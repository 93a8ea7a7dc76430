/*
 * table_profile.c
 *	  Reads a table's files for inference, retrying with the format's fallback
 *	  options if they are malformed.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/resowner.h"

#include "fdw/infer/option_lists.h"
#include "fdw/infer/table_profile.h"
#include "fdw/io/privileges.h"
#include "fdw/reader/format_registry.h"

/* The arguments that all attempts with fallbacks share */
typedef struct FallbackSearch
{
	const ForeignServer *server;
	List *overrides;
	const OptionFallback *fallbacks;
	TableProfile *profile; /* set by the attempt that succeeds */
} FallbackSearch;

/*
 * Returns the index of the column whose name, or else header name, is "name".
 */
static int
find_column(const CandidateSchema *schema, const char *name)
{
	StringInfoData names;
	int header_match = -1;
	ListCell *cell;

	initStringInfo(&names);
	foreach(cell, schema->columns)
	{
		const CandidateColumn *column = lfirst(cell);

		if (strcmp(column->name, name) == 0)
			return foreach_current_index(cell);
		if (header_match < 0 && strcmp(column->header_name, name) == 0)
			header_match = foreach_current_index(cell);
		appendStringInfo(&names, "%s%s", names.len > 0 ? ", " : "",
						 quote_identifier(column->name));
	}
	if (header_match < 0)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("column \"%s\" of argument \"columns\" is not in the files",
				   name),
			errdetail("The columns are: %s.", names.data));
	pfree(names.data);
	return header_match;
}

/* Returns "overrides" as an array by column index. */
static const ColumnDef **
index_overrides(const CandidateSchema *schema, List *overrides)
{
	const ColumnDef **by_column =
		palloc0(list_length(schema->columns) * sizeof(ColumnDef *));
	ListCell *cell;

	foreach(cell, overrides)
	{
		const ColumnDef *override = lfirst(cell);
		int column = find_column(schema, override->colname);

		if (by_column[column] != NULL)
			ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
					errmsg("column \"%s\" is in argument \"columns\" twice",
						   override->colname));
		by_column[column] = override;
	}
	return by_column;
}

static void
read_files(const ForeignServer *server, List *overrides, List *options,
		   TableProfile *profile)
{
	profile->schema = build_candidate_schema(server, options);

	/* One file's dialect also applies to those that are too short to show it.
	 */
	if (profile->schema->detected_options != NIL)
		profile->schema = build_candidate_schema(
			server,
			list_concat_copy(options, profile->schema->detected_options));
	profile->overrides = index_overrides(profile->schema, overrides);
	profile->scan = run_profile_scan(server, profile->schema);
}

/* Returns true if "error" depends on how the files are split into fields. */
static bool
is_content_error(const ErrorData *error)
{
	return ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_DATA_EXCEPTION ||
		   error->sqlerrcode == ERRCODE_PROGRAM_LIMIT_EXCEEDED ||
		   error->sqlerrcode == ERRCODE_NO_DATA_FOUND;
}

/* Returns true if "error" is one that a fallback may correct. */
static bool
is_malformed_file_error(const ErrorData *error)
{
	/* An unclosed quote can make a record exceed the size limit. */
	return error->sqlerrcode == ERRCODE_BAD_COPY_FILE_FORMAT ||
		   error->sqlerrcode == ERRCODE_INVALID_ESCAPE_SEQUENCE ||
		   error->sqlerrcode == ERRCODE_CHARACTER_NOT_IN_REPERTOIRE ||
		   error->sqlerrcode == ERRCODE_PROGRAM_LIMIT_EXCEEDED;
}

/*
 * Calls read_files() in a subtransaction.  Returns the error if the files
 * cannot be read under "options", or NULL on success.  Throws other errors.
 */
static ErrorData *
try_read_files(const ForeignServer *server, List *overrides, List *options,
			   TableProfile *profile)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext memory = AllocSetContextCreate(
		caller, "rownum table profile", ALLOCSET_DEFAULT_SIZES);
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(memory);
	PG_TRY();
	{
		read_files(server, overrides, options, profile);
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		if (error == NULL)
			pg_unreachable();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
		CurrentResourceOwner = owner;
		MemoryContextDelete(memory);
		if (!is_content_error(error))
			ReThrowError(error);
	}
	PG_END_TRY();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;
	return error;
}

static bool
has_backslashes(const TableProfile *profile)
{
	for (int i = 0; i < list_length(profile->schema->columns); i++)
		if (profile->scan.statistics[i].traits & TRAIT_BACKSLASH)
			return true;
	return false;
}

/* Returns true if "fallback" may correct "error", raised under "options". */
static bool
is_fallback_applicable(const ForeignServer *server,
					   const OptionFallback *fallback, const ErrorData *error,
					   List *options)
{
	const TableOptions *parsed;

	if (!(is_malformed_file_error(error) || fallback->corrects_header) ||
		(fallback->sqlstate != 0 && fallback->sqlstate != error->sqlerrcode) ||
		get_option_value(options, fallback->name) != nullptr ||
		(fallback->conflicting_option != nullptr &&
		 get_option_value(options, fallback->conflicting_option) != nullptr))
		return false;
	if (fallback->is_plausible == nullptr)
		return true;
	parsed = parse_proposed_table_options(server, options);
	return fallback->is_plausible(parsed, list_files(parsed, true));
}

static List *
append_fallback(List *options, const OptionFallback *fallback)
{
	options = append_option(options, fallback->name, fallback->value);
	if (fallback->enabled_option == nullptr)
		return options;
	return append_option_if_unset(options, fallback->enabled_option, "true");
}

static bool
is_same_error(const ErrorData *a, const ErrorData *b)
{
	return strcmp(a->message, b->message) == 0 &&
		   strcmp(a->context != nullptr ? a->context : "",
				  b->context != nullptr ? b->context : "") == 0;
}

/*
 * Reads the files with each fallback for "error", and adds further ones while
 * the error changes.  Returns true on success.  Throws "error" if a required
 * fallback fails.
 */
static bool
try_fallbacks(const FallbackSearch *search, List *options, ErrorData *error)
{
	for (const OptionFallback *fallback = search->fallbacks;
		 fallback->name != nullptr; fallback++)
	{
		List *extended;
		ErrorData *next;

		if (!is_fallback_applicable(search->server, fallback, error, options))
			continue;
		extended = append_fallback(options, fallback);
		next = try_read_files(search->server, search->overrides, extended,
							  search->profile);
		if ((next == nullptr || (!is_same_error(next, error) &&
								 try_fallbacks(search, extended, next))) &&
			!(fallback->forbids_backslashes &&
			  has_backslashes(search->profile)))
		{
			if (fallback->notice != nullptr)
				ereport(NOTICE, errmsg("%s", fallback->notice),
						errhint("%s", fallback->hint));
			return true;
		}
		if (fallback->is_required)
			ReThrowError(error);
	}
	return false;
}

static List *
copy_option(List *to, List *from, const char *name)
{
	return append_option_if_unset(to, name, get_option_value(from, name));
}

/* Invalid rows are ignored only after the fallbacks have failed too. */
TableProfile
build_table_profile(const ForeignServer *server, List *overrides,
					List *options)
{
	const TableOptions *parsed = parse_proposed_table_options(server, options);
	const OptionFallback *fallbacks =
		get_format_routine(parsed)->get_option_fallbacks(parsed);
	TableProfile profile;

	if (fallbacks != nullptr)
	{
		List *strict =
			remove_option(remove_option(options, "on_error"), "reject_limit");
		FallbackSearch search = {server, overrides, fallbacks, &profile};
		ErrorData *error = try_read_files(server, overrides, strict, &profile);

		if (error == nullptr || try_fallbacks(&search, strict, error))
		{
			profile.schema->options = copy_option(
				copy_option(profile.schema->options, options, "on_error"),
				options, "reject_limit");
			return profile;
		}
		if (!parsed->ignore_errors || !is_malformed_file_error(error))
			ReThrowError(error);
	}
	read_files(server, overrides, options, &profile);
	return profile;
}
