/*
 * log_summary.h
 *	  Aggregates over all the files that a role has applied to a target.
 *
 * They are stored, so that no call has to scan the applied-file log.
 */
#ifndef ROWNUM_INGEST_LOG_SUMMARY_H
#define ROWNUM_INGEST_LOG_SUMMARY_H

#include "merge/ingest/file_log.h"

typedef struct LogSummary
{
	/* The fields of all headers: sorted, normalized names */
	List *fields;

	/* How many paths have each FileEnding */
	int64 terminated_count;
	int64 unterminated_count;

	/* The applied path that sorts last in each file order, or NULL */
	char *last_by_path;
	char *last_by_natural;
	char *last_by_modified;
	struct timespec last_mtime; /* that of last_by_modified */

	/* When 0.1.0 last applied a file, or DT_NOBEGIN */
	TimestampTz legacy_until;

	bool is_stored;
	MemoryContext memory;
} LogSummary;

/*
 * Reads the summary of state->role, or computes it from the legacy log if none
 * is stored.  Needs SPI.
 */
extern LogSummary *log_summary_load(const IngestState *state);

/* Inserts or updates the summary of state->role.  Needs SPI. */
extern void log_summary_store(LogSummary *summary, const IngestState *state);

/* Adds an applied file.  "mtime" is NULL if it is unknown. */
extern void log_summary_add_path(LogSummary *summary, const char *path,
								 const struct timespec *mtime);

/* Returns an applied path that sorts after this file in "order", or NULL. */
extern const char *log_summary_find_later_path(const LogSummary *summary,
											   FileOrder order,
											   const char *path,
											   const struct timespec *mtime);

/* Adds a header's field, and returns true if no earlier header had it. */
extern bool log_summary_add_field(LogSummary *summary, const char *name);

/* Adds "increment" to the number of paths with this ending. */
extern void log_summary_count_ending(LogSummary *summary, FileEnding ending,
									 int increment);

#endif /* ROWNUM_INGEST_LOG_SUMMARY_H */
