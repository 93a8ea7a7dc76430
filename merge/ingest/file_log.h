/*
 * file_log.h
 *	  The applied-file log, and the state of each path.
 *
 * All functions need an SPI connection.  They see the rows of the ingest
 * state's role and the legacy rows, those that 0.1.0 wrote.  Every lookup uses
 * an index.
 */
#ifndef ROWNUM_INGEST_FILE_LOG_H
#define ROWNUM_INGEST_FILE_LOG_H

#include "merge/apply/counts.h"
#include "merge/ingest/file_identity.h"
#include "merge/ingest/state_catalog.h"

/* A row of ingest()'s result: the file's name, then the counts */
#define INGEST_RESULT_COLUMNS (1 + NUM_MERGE_COUNTERS)

/* SQL for a prefix of "path" that fits in a B-tree entry, in byte order */
#define PATH_INDEX_KEY(path) "left(" path ", 600) COLLATE \"C\""

typedef enum FileEnding
{
	ENDING_UNKNOWN, /* an empty file, a zip archive or an unread redelivery */
	ENDING_NEWLINE,
	ENDING_UNTERMINATED
} FileEnding;

/* The content that was last applied, or skipped as a redelivery, at a path */
typedef struct FileState
{
	Digest content;
	uint64 size;
	bool is_duplicate;

	/* Row counts, and the hash_table_definition() that they were found with */
	int64 accepted_count;
	int64 rejected_count;
	Digest definition;

	FileEnding ending;
	RecordLocation resume_at; /* zeros if the file must be read whole */
	int encoding;			  /* the table's, on which resume_at depends */
	char *unterminated_key;	  /* of a last row with no newline, or NULL */
	uint64 unterminated_end;  /* the text offset after that row */
} FileState;

/* What 0.1.0 did with a path */
typedef enum LegacyOutcome
{
	LEGACY_UNKNOWN_PATH,
	LEGACY_OTHER_CONTENT, /* it saw the path, but the content has changed */
	LEGACY_APPLIED,
	LEGACY_DUPLICATE /* it skipped the current content as a copy */
} LegacyOutcome;

typedef struct FileLog FileLog;

/* Opens the log of "state", whose tables must have their current layout. */
extern FileLog *file_log_open(const IngestState *state);

/*
 * Returns the ascending indexes of the files that must be opened: those whose
 * status is not the cached one and, unless "definition" is NULL, those with
 * rows that another table definition rejected.
 */
extern List *file_log_find_candidates(const FileLog *file_log,
									  const FileList *files,
									  const Digest *definition);

/* Returns the state of the path with this digest, or NULL if it has none. */
extern FileState *file_log_get_state(FileLog *file_log, const Digest *path);

/*
 * Stores the state of the file's path, and caches its status if that is
 * settled.  "exists" tells whether the path has a state to replace.
 */
extern void file_log_store_state(FileLog *file_log, const HashedFile *hashed,
								 const FileState *state, bool exists);

/* Appends an application of a file to the log. */
extern void file_log_add_file(FileLog *file_log, const FileState *state,
							  const Datum report[INGEST_RESULT_COLUMNS]);

/*
 * Returns true if state->content was applied with no rejected row or with
 * state->definition, and then sets state->rejected_count.
 */
extern bool file_log_find_content(FileLog *file_log, FileState *state);

/* Returns the applied paths that are adjacent to "path" in byte order. */
extern List *file_log_find_adjacent_paths(FileLog *file_log, const char *path);

/*
 * Returns what 0.1.0 did with the file.  "legacy_until" is when it last
 * applied a file to the target.
 */
extern LegacyOutcome file_log_get_legacy_outcome(FileLog *file_log,
												 const HashedFile *hashed,
												 TimestampTz legacy_until);

/* Returns a column, from 1, of the first row in SPI_tuptable. */
extern NullableDatum get_result_value(int column);

#endif /* ROWNUM_INGEST_FILE_LOG_H */
