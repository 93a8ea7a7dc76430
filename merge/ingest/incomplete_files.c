/*
 * incomplete_files.c
 *	  Defers a file that its writer may not have finished.
 *
 * A row that is truncated inside its key writes to another key, and the rest
 * of the file cannot undo that.  So a file with no final newline is skipped
 * until it has been unmodified for a delay.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "merge/ingest/incomplete_files.h"
#include "merge/ingest/pending_files.h"

#define SHORT_DELAY_SECONDS 5

/* The delay if all earlier files ended in a newline */
#define LONG_DELAY_SECONDS SECS_PER_HOUR

static bool
is_older_than(const InputFile *file, int seconds)
{
	return TimestampDifferenceExceeds(
		get_file_write_time(file->hashed->raw.files, file->hashed->raw.entry),
		GetCurrentTimestamp(), seconds * 1000);
}

/* Returns how many seconds the file waits if it has no final newline. */
static int
get_delay(const LogSummary *summary, const InputFile *file, bool has_pending)
{
	/* An empty file has no row that could be truncated. */
	if (file->hashed->file->bytes == 0 || summary->unterminated_count > 0)
		return SHORT_DELAY_SECONDS;
	return summary->terminated_count > 0 || has_pending ? LONG_DELAY_SECONDS
														: SHORT_DELAY_SECONDS;
}

bool
defer_incomplete_file(IngestCall *ingest, const InputFile *file)
{
	int delay = get_delay(ingest->summary, file, ingest->pending_count > 0);

	if (is_older_than(file, delay) ||
		hashed_file_is_complete(file->hashed, ingest->options))
		return false;

	/* Pending files are earlier too, and applying them finds their endings. */
	apply_pending_files(ingest);
	delay = get_delay(ingest->summary, file, false);
	if (is_older_than(file, delay))
		return false;

	ereport(
		NOTICE,
		errmsg("skipping possibly incomplete file \"%s\"",
			   file->hashed->raw.path),
		delay == LONG_DELAY_SECONDS
			? errdetail(
				  "Unlike the earlier files, it has no trailing newline, and it was modified less than an hour ago.")
			: errdetail(
				  "It has no trailing newline and was modified less than %d seconds ago.",
				  delay),
		ingest->input_order_decides
			? errhint("Later files wait for it, as input order decides.")
			: 0);
	return true;
}
