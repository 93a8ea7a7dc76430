/*
 * log_summary.c
 *	  Aggregates over all the files that a role has applied to a target.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/catalog.h"
#include "base/file_order.h"
#include "base/names.h"
#include "merge/ingest/log_summary.h"

#define SUMMARY_COLUMNS                                                       \
	"fields, terminated_count, unterminated_count, last_by_path, "            \
	"last_by_natural, last_by_modified, last_mtime_seconds, "                 \
	"last_mtime_nanoseconds, legacy_until"
#define SUMMARY_PARAMETERS "$2, $3, $4, $5, $6, $7, $8, $9, $10"

#define LOG_FETCH_ROWS 1000

/* A path is stored as a bytea, which is empty for NULL. */
static Datum
encode_path(const char *path)
{
	return CStringGetTextDatum(path != nullptr ? path : "");
}

static char *
decode_path(Datum bytes)
{
	char *path = TextDatumGetCString(bytes);

	return path[0] != '\0' ? path : nullptr;
}

static Datum
encode_fields(const List *fields)
{
	ArrayBuildState *array =
		initArrayResult(TEXTOID, CurrentMemoryContext, true);
	ListCell *cell;

	foreach(cell, fields)
		accumArrayResult(array, CStringGetTextDatum(lfirst(cell)), false,
						 TEXTOID, CurrentMemoryContext);
	return makeArrayResult(array, CurrentMemoryContext);
}

static List *
decode_fields(Datum array)
{
	List *fields = NIL;
	Datum *names;
	int count;

	deconstruct_array(DatumGetArrayTypeP(array), TEXTOID, -1, false,
					  TYPALIGN_INT, &names, nullptr, &count);
	for (int i = 0; i < count; i++)
		fields = lappend(fields, TextDatumGetCString(names[i]));
	return fields;
}

/* Fills "summary" from SUMMARY_COLUMNS in SPI_tuptable. */
static void
decode_summary(LogSummary *summary)
{
	summary->fields = decode_fields(get_result_value(1).value);
	summary->terminated_count = DatumGetInt64(get_result_value(2).value);
	summary->unterminated_count = DatumGetInt64(get_result_value(3).value);
	summary->last_by_path = decode_path(get_result_value(4).value);
	summary->last_by_natural = decode_path(get_result_value(5).value);
	summary->last_by_modified = decode_path(get_result_value(6).value);
	summary->last_mtime.tv_sec = DatumGetInt64(get_result_value(7).value);
	summary->last_mtime.tv_nsec = DatumGetInt64(get_result_value(8).value);
	summary->legacy_until = DatumGetTimestampTz(get_result_value(9).value);
}

/* Adds the paths and times in SPI_tuptable, and frees it. */
static void
add_legacy_rows(LogSummary *summary)
{
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		HeapTuple row = SPI_tuptable->vals[i];
		char *path = SPI_getvalue(row, SPI_tuptable->tupdesc, 1);
		bool isnull;
		TimestampTz applied_at = DatumGetTimestampTz(
			SPI_getbinval(row, SPI_tuptable->tupdesc, 2, &isnull));

		log_summary_add_path(summary, path, nullptr);
		summary->legacy_until = Max(summary->legacy_until, applied_at);
		pfree(path);
	}
	SPI_freetuptable(SPI_tuptable);
}

/* Adds the files that 0.1.0 applied, which may have been removed since. */
static void
summarize_legacy_log(LogSummary *summary, Oid log)
{
	SavedUser saved = switch_to_owner(log);
	Portal cursor = SPI_cursor_open_with_args(
		nullptr,
		psprintf("SELECT file, applied_at FROM %s WHERE definition IS NULL",
				 format_relation_sql(log)),
		0, nullptr, nullptr, nullptr, false, 0);

	do
	{
		SPI_cursor_fetch(cursor, true, LOG_FETCH_ROWS);
		add_legacy_rows(summary);
	} while (SPI_processed > 0);
	SPI_cursor_close(cursor);
	restore_user(&saved);
	MemoryContextSwitchTo(summary->memory);
}

LogSummary *
log_summary_load(const IngestState *state)
{
	Oid table = state->tables[INGEST_TABLE_SUMMARY];
	LogSummary *summary = palloc(sizeof(LogSummary));

	run_as_owner(table,
				 psprintf("SELECT " SUMMARY_COLUMNS " FROM %s WHERE role = $1",
						  format_relation_sql(table)),
				 1, (Oid[]){OIDOID}, (Datum[]){ObjectIdGetDatum(state->role)});
	*summary = (LogSummary){.legacy_until = DT_NOBEGIN,
							.is_stored = SPI_processed > 0,
							.memory = CurrentMemoryContext};
	if (summary->is_stored)
		decode_summary(summary);
	else
		summarize_legacy_log(summary, state->tables[INGEST_TABLE_LOG]);
	return summary;
}

void
log_summary_store(LogSummary *summary, const IngestState *state)
{
	Oid table = state->tables[INGEST_TABLE_SUMMARY];
	Oid types[] = {OIDOID,	 TEXTARRAYOID, INT8OID, INT8OID, BYTEAOID,
				   BYTEAOID, BYTEAOID,	   INT8OID, INT8OID, TIMESTAMPTZOID};
	Datum values[] = {ObjectIdGetDatum(state->role),
					  encode_fields(summary->fields),
					  Int64GetDatum(summary->terminated_count),
					  Int64GetDatum(summary->unterminated_count),
					  encode_path(summary->last_by_path),
					  encode_path(summary->last_by_natural),
					  encode_path(summary->last_by_modified),
					  Int64GetDatum(summary->last_mtime.tv_sec),
					  Int64GetDatum(summary->last_mtime.tv_nsec),
					  TimestampTzGetDatum(summary->legacy_until)};

	run_as_owner(table,
				 psprintf(summary->is_stored
							  ? "UPDATE %s SET (" SUMMARY_COLUMNS
								") = (" SUMMARY_PARAMETERS ") WHERE role = $1"
							  : "INSERT INTO %s (role, " SUMMARY_COLUMNS
								") VALUES ($1, " SUMMARY_PARAMETERS ")",
						  format_relation_sql(table)),
				 lengthof(types), types, values);
	summary->is_stored = true;
}

static int
compare_mtimes(const struct timespec *left, const struct timespec *right)
{
	if (left->tv_sec != right->tv_sec)
		return left->tv_sec < right->tv_sec ? -1 : 1;
	return (left->tv_nsec > right->tv_nsec) - (left->tv_nsec < right->tv_nsec);
}

/* Compares a file with "last", the summary's last path in "order". */
static int
compare_with_last(const LogSummary *summary, FileOrder order, const char *last,
				  const char *path, const struct timespec *mtime)
{
	int result = 0;

	if (last == nullptr)
		return 1;
	if (order == FILE_ORDER_NATURAL)
		return compare_paths_naturally(path, strlen(path), last, strlen(last));
	if (order == FILE_ORDER_MODIFIED)
		result = compare_mtimes(mtime, &summary->last_mtime);
	return result != 0 ? result : strcmp(path, last);
}

/* Sets *last to "path" if that sorts after it, and returns whether it did. */
static bool
advance_last(LogSummary *summary, FileOrder order, char **last,
			 const char *path, const struct timespec *mtime)
{
	if (compare_with_last(summary, order, *last, path, mtime) <= 0)
		return false;
	if (*last != nullptr)
		pfree(*last);
	*last = MemoryContextStrdup(summary->memory, path);
	return true;
}

void
log_summary_add_path(LogSummary *summary, const char *path,
					 const struct timespec *mtime)
{
	advance_last(summary, FILE_ORDER_PATH, &summary->last_by_path, path,
				 mtime);
	advance_last(summary, FILE_ORDER_NATURAL, &summary->last_by_natural, path,
				 mtime);
	if (mtime != nullptr &&
		advance_last(summary, FILE_ORDER_MODIFIED, &summary->last_by_modified,
					 path, mtime))
		summary->last_mtime = *mtime;
}

const char *
log_summary_find_later_path(const LogSummary *summary, FileOrder order,
							const char *path, const struct timespec *mtime)
{
	const char *last = order == FILE_ORDER_NATURAL ? summary->last_by_natural
					   : order == FILE_ORDER_MODIFIED
						   ? summary->last_by_modified
						   : summary->last_by_path;

	/* New content follows its path's earlier content, whatever its mtime. */
	if (compare_with_last(summary, order, last, path, mtime) >= 0 ||
		strcmp(path, last) == 0)
		return nullptr;
	return last;
}

bool
log_summary_add_field(LogSummary *summary, const char *name)
{
	const char *normalized = normalize_header_name(name);
	MemoryContext caller;
	int low = 0;
	int high = list_length(summary->fields);

	/* A name of only symbols has no normalized form. */
	if (normalized[0] == '\0')
		normalized = name;
	while (low < high)
	{
		int middle = (low + high) / 2;
		int order = strcmp(normalized, list_nth(summary->fields, middle));

		if (order == 0)
			return false;
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	caller = MemoryContextSwitchTo(summary->memory);
	summary->fields =
		list_insert_nth(summary->fields, low, pstrdup(normalized));
	MemoryContextSwitchTo(caller);
	return true;
}

void
log_summary_count_ending(LogSummary *summary, FileEnding ending, int increment)
{
	if (ending == ENDING_NEWLINE)
		summary->terminated_count += increment;
	else if (ending == ENDING_UNTERMINATED)
		summary->unterminated_count += increment;
}
