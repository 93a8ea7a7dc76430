/*
 * file_log.c
 *	  The applied-file log, and the state of each path.
 *
 * file_log_tables.c describes the tables.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "base/catalog.h"
#include "merge/ingest/file_log.h"
#include "query/pipeline/select.h"

typedef enum FileLogQuery
{
	QUERY_GET_STATE,
	QUERY_INSERT_STATE,
	QUERY_UPDATE_STATE,
	QUERY_ADD_FILE,
	QUERY_FIND_CONTENT,
	QUERY_ADJACENT_PATHS,
	QUERY_LEGACY_STATUS,
	QUERY_LEGACY_PATH,
	QUERY_LEGACY_CONTENT,
	NUM_QUERIES
} FileLogQuery;

/* The order of STATE_COLUMNS */
enum
{
	STATE_CONTENT = 1,
	STATE_SIZE,
	STATE_OUTCOME,
	STATE_ACCEPTED,
	STATE_REJECTED,
	STATE_DEFINITION,
	STATE_ENDS_IN_NEWLINE,
	STATE_RESUME_OFFSET,
	STATE_RESUME_LINE,
	STATE_ENCODING,
	STATE_UNTERMINATED_KEY,
	STATE_UNTERMINATED_END
};

#define STATE_COLUMNS                                                         \
	"content, size, outcome, accepted, rejected, definition, "                \
	"ends_in_newline, resume_offset, resume_line, encoding, "                 \
	"unterminated_key, unterminated_end"
#define STATE_PARAMETERS "$4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15"
#define STATE_CONDITION "role = $1 AND path = $2 AND content IS NOT NULL"

#define OUTCOME_APPLIED "applied"
#define OUTCOME_DUPLICATE "duplicate"

/* clang-format off */
#define NEAREST_PATH(condition, operator, direction)                          \
	"(SELECT file FROM %1$s WHERE " condition " AND "                         \
	PATH_INDEX_KEY("file") operator PATH_INDEX_KEY("$2")                      \
	" ORDER BY " PATH_INDEX_KEY("file") direction " LIMIT 1)"
#define ADJACENT_PATHS(condition)                                             \
	NEAREST_PATH(condition, " < ", " DESC") ", "                              \
	NEAREST_PATH(condition, " > ", " ASC")

/* In each, %1$s is the table and $1 the role. */
static const struct
{
	IngestTable table;
	const char *sql;
} queries[NUM_QUERIES] = {
	[QUERY_GET_STATE] = {INGEST_TABLE_PATHS,
		"SELECT " STATE_COLUMNS " FROM %1$s WHERE " STATE_CONDITION},
	[QUERY_INSERT_STATE] = {INGEST_TABLE_PATHS,
		"INSERT INTO %1$s (role, path, status, " STATE_COLUMNS ") "
		"VALUES ($1, $2, $3, " STATE_PARAMETERS ")"},
	[QUERY_UPDATE_STATE] = {INGEST_TABLE_PATHS,
		"UPDATE %1$s SET (status, " STATE_COLUMNS ") = "
		"($3, " STATE_PARAMETERS ") WHERE " STATE_CONDITION},
	[QUERY_ADD_FILE] = {INGEST_TABLE_LOG,
		"INSERT INTO %1$s (role, content, rejected, definition, applied_by, "
		"applied_at, file, read, superseded, inserted, updated, unchanged, "
		"deleted, stale) VALUES ($1, $2, $3, $4, pg_get_userbyid($5), "
		"clock_timestamp(), $6, $7, $8, $9, $10, $11, $12, $13)"},
	[QUERY_FIND_CONTENT] = {INGEST_TABLE_LOG,
		"SELECT rejected FROM %1$s WHERE content = $2 "
		"AND (role = $1 OR definition IS NULL) "
		"AND (rejected = 0 OR definition = $3) LIMIT 1"},
	[QUERY_ADJACENT_PATHS] = {INGEST_TABLE_LOG,
		"SELECT " ADJACENT_PATHS("role = $1 AND definition IS NOT NULL") ", "
		ADJACENT_PATHS("definition IS NULL")},
	[QUERY_LEGACY_STATUS] = {INGEST_TABLE_PATHS,
		"SELECT status FROM %1$s WHERE path = $2 AND content IS NULL"},
	[QUERY_LEGACY_PATH] = {INGEST_TABLE_LOG,
		"SELECT content FROM %1$s WHERE definition IS NULL AND file = $2 AND "
		PATH_INDEX_KEY("file") " = " PATH_INDEX_KEY("$2")
		" ORDER BY applied_at DESC LIMIT 1"},
	[QUERY_LEGACY_CONTENT] = {INGEST_TABLE_LOG,
		"SELECT FROM %1$s WHERE content = $2 AND definition IS NULL LIMIT 1"},
};
/* clang-format on */

#define MAX_PARAMETERS 15

typedef struct Parameter
{
	Oid type; /* InvalidOid after the last parameter */
	Datum value;
	bool isnull;
} Parameter;

/* The parameters from $2 on */
#define PARAMETERS(...) ((Parameter[MAX_PARAMETERS]){__VA_ARGS__})

struct FileLog
{
	const IngestState *state;
	SPIPlanPtr plans[NUM_QUERIES]; /* each is prepared at its first use */
};

static Parameter
make_digest_parameter(const Digest *digest)
{
	return (Parameter){UUIDOID, PointerGetDatum(digest), digest == nullptr};
}

static Parameter
make_bigint_parameter(int64 value)
{
	return (Parameter){INT8OID, Int64GetDatum(value)};
}

static Parameter
make_text_parameter(const char *value)
{
	if (value == nullptr)
		return (Parameter){TEXTOID, .isnull = true};
	return (Parameter){TEXTOID, CStringGetTextDatum(value)};
}

/* Returns true if the query has a row.  The caller frees SPI_tuptable. */
static bool
run_query(FileLog *file_log, FileLogQuery query, const Parameter *parameters)
{
	MemoryContext caller = CurrentMemoryContext;
	Oid table = file_log->state->tables[queries[query].table];
	Oid types[MAX_PARAMETERS] = {OIDOID};
	Datum values[MAX_PARAMETERS] = {ObjectIdGetDatum(file_log->state->role)};
	char nulls[MAX_PARAMETERS] = {' '};
	int count = 1;
	SavedUser saved = switch_to_owner(table);
	int result;

	for (; OidIsValid(parameters->type); parameters++, count++)
	{
		types[count] = parameters->type;
		values[count] = parameters->value;
		nulls[count] = parameters->isnull ? 'n' : ' ';
	}

	/* The cached plan must stay efficient as a small table grows. */
	set_local_option("enable_seqscan", "off");
	if (file_log->plans[query] == nullptr)
		file_log->plans[query] = SPI_prepare_cursor(
			psprintf(queries[query].sql, format_relation_sql(table)), count,
			types, CURSOR_OPT_GENERIC_PLAN);
	result = SPI_execute_plan(file_log->plans[query], values, nulls, false, 0);
	if (result < 0)
		elog(ERROR, "could not run \"%s\": %s", queries[query].sql,
			 SPI_result_code_string(result));
	restore_user(&saved);
	MemoryContextSwitchTo(caller);
	return SPI_processed > 0;
}

NullableDatum
get_result_value(int column)
{
	NullableDatum result;

	result.value = SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc,
								 column, &result.isnull);
	return result;
}

static char *
get_result_text(int column)
{
	return SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, column);
}

static int64
get_result_bigint(int column)
{
	return DatumGetInt64(get_result_value(column).value);
}

static Digest
get_result_digest(int column)
{
	NullableDatum digest = get_result_value(column);

	return digest.isnull ? (Digest){} : *DatumGetUUIDP(digest.value);
}

FileLog *
file_log_open(const IngestState *state)
{
	FileLog *file_log = palloc0(sizeof(FileLog));

	file_log->state = state;
	return file_log;
}

/* Sets arrays[0] and arrays[1] to the files' path and status digests. */
static void
build_digest_arrays(const FileList *files, Datum *arrays)
{
	ArrayBuildState *paths =
		initArrayResult(UUIDOID, CurrentMemoryContext, true);
	ArrayBuildState *statuses =
		initArrayResult(UUIDOID, CurrentMemoryContext, true);

	for (int i = 0; i < files->nfiles; i++)
	{
		StatCacheEntry cache_entry = make_stat_cache_entry(files, i);

		CHECK_FOR_INTERRUPTS();
		accumArrayResult(paths, UUIDPGetDatum(&cache_entry.path), false,
						 UUIDOID, CurrentMemoryContext);
		accumArrayResult(statuses, UUIDPGetDatum(&cache_entry.status), false,
						 UUIDOID, CurrentMemoryContext);
	}
	arrays[0] = makeArrayResult(paths, CurrentMemoryContext);
	arrays[1] = makeArrayResult(statuses, CurrentMemoryContext);
}

List *
file_log_find_candidates(const FileLog *file_log, const FileList *files,
						 const Digest *definition)
{
	Oid table = file_log->state->tables[INGEST_TABLE_PATHS];
	Oid types[] = {UUIDARRAYOID, UUIDARRAYOID, OIDOID, UUIDOID};
	Datum values[] = {[2] = ObjectIdGetDatum(file_log->state->role),
					  PointerGetDatum(definition)};
	List *candidates = NIL;

	build_digest_arrays(files, values);
	run_as_owner(
		table,
		psprintf(
			"SELECT number::int - 1 "
			"FROM unnest($1, $2) WITH ORDINALITY f (path, status, number) "
			"WHERE NOT EXISTS (SELECT FROM %s s WHERE s.path = f.path "
			"AND s.status = f.status AND role = $3 AND content IS NOT NULL%s) "
			"ORDER BY 1",
			format_relation_sql(table),
			definition ? " AND (rejected = 0 OR definition = $4)" : ""),
		definition ? 4 : 3, types, values);
	for (uint64 row = 0; row < SPI_processed; row++)
	{
		bool isnull;

		candidates = lappend_int(
			candidates,
			DatumGetInt32(SPI_getbinval(SPI_tuptable->vals[row],
										SPI_tuptable->tupdesc, 1, &isnull)));
	}
	SPI_freetuptable(SPI_tuptable);
	return candidates;
}

static FileState *
build_state_from_result(void)
{
	FileState *state = palloc(sizeof(FileState));
	NullableDatum ends_in_newline = get_result_value(STATE_ENDS_IN_NEWLINE);

	*state = (FileState){
		.content = get_result_digest(STATE_CONTENT),
		.size = get_result_bigint(STATE_SIZE),
		.is_duplicate =
			strcmp(get_result_text(STATE_OUTCOME), OUTCOME_DUPLICATE) == 0,
		.accepted_count = get_result_bigint(STATE_ACCEPTED),
		.rejected_count = get_result_bigint(STATE_REJECTED),
		.definition = get_result_digest(STATE_DEFINITION),
		.resume_at = {get_result_bigint(STATE_RESUME_OFFSET),
					  get_result_bigint(STATE_RESUME_LINE)},
		.encoding = pg_char_to_encoding(get_result_text(STATE_ENCODING)),
		.unterminated_key = get_result_text(STATE_UNTERMINATED_KEY),
		.unterminated_end = get_result_bigint(STATE_UNTERMINATED_END)};
	if (!ends_in_newline.isnull)
		state->ending = DatumGetBool(ends_in_newline.value)
							? ENDING_NEWLINE
							: ENDING_UNTERMINATED;
	return state;
}

FileState *
file_log_get_state(FileLog *file_log, const Digest *path)
{
	FileState *state = nullptr;

	if (run_query(file_log, QUERY_GET_STATE,
				  PARAMETERS(make_digest_parameter(path))))
		state = build_state_from_result();
	SPI_freetuptable(SPI_tuptable);
	return state;
}

void
file_log_store_state(FileLog *file_log, const HashedFile *hashed,
					 const FileState *state, bool exists)
{
	const StatCacheEntry *cache_entry = &hashed->cache_entry;

	run_query(
		file_log, exists ? QUERY_UPDATE_STATE : QUERY_INSERT_STATE,
		PARAMETERS(make_digest_parameter(&cache_entry->path),
				   make_digest_parameter(
					   hashed->is_settled ? &cache_entry->status : nullptr),
				   make_digest_parameter(&state->content),
				   make_bigint_parameter((int64) state->size),
				   make_text_parameter(state->is_duplicate ? OUTCOME_DUPLICATE
														   : OUTCOME_APPLIED),
				   make_bigint_parameter(state->accepted_count),
				   make_bigint_parameter(state->rejected_count),
				   make_digest_parameter(&state->definition),
				   {BOOLOID, BoolGetDatum(state->ending == ENDING_NEWLINE),
					state->ending == ENDING_UNKNOWN},
				   make_bigint_parameter((int64) state->resume_at.offset),
				   make_bigint_parameter((int64) state->resume_at.line),
				   make_text_parameter(pg_encoding_to_char(state->encoding)),
				   make_text_parameter(state->unterminated_key),
				   make_bigint_parameter((int64) state->unterminated_end)));
}

void
file_log_add_file(FileLog *file_log, const FileState *state,
				  const Datum report[INGEST_RESULT_COLUMNS])
{
	constexpr int first_report_column = 4;
	Parameter *parameters =
		PARAMETERS(make_digest_parameter(&state->content),
				   make_bigint_parameter(state->rejected_count),
				   make_digest_parameter(&state->definition),
				   {OIDOID, ObjectIdGetDatum(GetUserId())});

	for (int i = 0; i < INGEST_RESULT_COLUMNS; i++)
		parameters[first_report_column + i] =
			(Parameter){i == 0 ? TEXTOID : INT8OID, report[i]};
	run_query(file_log, QUERY_ADD_FILE, parameters);
}

bool
file_log_find_content(FileLog *file_log, FileState *state)
{
	bool found =
		run_query(file_log, QUERY_FIND_CONTENT,
				  PARAMETERS(make_digest_parameter(&state->content),
							 make_digest_parameter(&state->definition)));

	if (found)
		state->rejected_count = get_result_bigint(1);
	SPI_freetuptable(SPI_tuptable);
	return found;
}

List *
file_log_find_adjacent_paths(FileLog *file_log, const char *path)
{
	List *paths = NIL;

	run_query(file_log, QUERY_ADJACENT_PATHS,
			  PARAMETERS({TEXTOID, path_to_text(path)}));
	for (int column = 1; column <= SPI_tuptable->tupdesc->natts; column++)
		if (!get_result_value(column).isnull)
			paths = lappend(paths, get_result_text(column));
	SPI_freetuptable(SPI_tuptable);
	return paths;
}

/* Returns true if the query has a row, and its value in any "digest". */
static bool
find_legacy_row(FileLog *file_log, FileLogQuery query, Parameter key,
				Digest *digest)
{
	bool found = run_query(file_log, query, PARAMETERS(key));

	if (found && digest != nullptr)
		*digest = get_result_digest(1);
	SPI_freetuptable(SPI_tuptable);
	return found;
}

/*
 * 0.1.0 logged each content once.  Of a copy it kept only a stat cache entry,
 * and not even that if the file had just been written.
 */
LegacyOutcome
file_log_get_legacy_outcome(FileLog *file_log, const HashedFile *hashed,
							TimestampTz legacy_until)
{
	Digest content;
	Digest status;
	bool is_logged = find_legacy_row(
		file_log, QUERY_LEGACY_PATH,
		(Parameter){TEXTOID, path_to_text(hashed->raw.path)}, &content);
	bool is_cached;
	bool is_untouched;

	if (is_logged && digests_equal(&content, &hashed->content))
		return LEGACY_APPLIED;

	is_cached = find_legacy_row(
		file_log, QUERY_LEGACY_STATUS,
		make_digest_parameter(&hashed->cache_entry.path), &status);
	is_untouched =
		(is_cached && digests_equal(&status, &hashed->cache_entry.status)) ||
		get_file_ctime(hashed->raw.files, hashed->raw.entry) <= legacy_until;

	/* A logged path may have returned to an earlier content since. */
	if ((is_untouched || (is_cached && !is_logged)) &&
		find_legacy_row(file_log, QUERY_LEGACY_CONTENT,
						make_digest_parameter(&hashed->content), nullptr))
		return LEGACY_DUPLICATE;
	return is_logged || is_cached ? LEGACY_OTHER_CONTENT : LEGACY_UNKNOWN_PATH;
}
