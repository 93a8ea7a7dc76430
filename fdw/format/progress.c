/*
 * progress.c
 *	  Reports a scan's progress in pg_stat_progress_copy.
 *
 * A backend has one progress entry.  A scan acquires it only when it is free,
 * so as not to hide a COPY, an ANALYZE or another scan.  The scan can lose the
 * entry at any time, to a command that runs while a cursor is open, or to a
 * rollback.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "commands/progress.h"
#include "utils/backend_status.h"

#include "fdw/format/progress.h"

static const FormatScan *reporting_scan = NULL;
static Oid reporting_relid = InvalidOid;

static bool
owns_progress_entry(const FormatScan *scan)
{
	return reporting_scan == scan &&
		   MyBEEntry->st_progress_command == PROGRESS_COMMAND_COPY &&
		   MyBEEntry->st_progress_command_target == reporting_relid;
}

void
report_scan_progress(const FormatScan *scan, Oid relid, uint64 byte_count,
					 uint64 record_count)
{
	static const int parameters[] = {PROGRESS_COPY_COMMAND, PROGRESS_COPY_TYPE,
									 PROGRESS_COPY_BYTES_PROCESSED,
									 PROGRESS_COPY_BYTES_TOTAL,
									 PROGRESS_COPY_TUPLES_PROCESSED};
	const int64 values[] = {PROGRESS_COPY_COMMAND_FROM,
							PROGRESS_COPY_TYPE_FILE, (int64) byte_count,
							(int64) scan->files->bytes, (int64) record_count};

	/* The leader's counts include those of the workers. */
	if (IsParallelWorker() || MyBEEntry == NULL)
		return;
	if (MyBEEntry->st_progress_command == PROGRESS_COMMAND_INVALID)
	{
		pgstat_progress_start_command(PROGRESS_COMMAND_COPY, relid);
		reporting_scan = scan;
		reporting_relid = relid;
	}
	if (owns_progress_entry(scan))
		pgstat_progress_update_multi_param(lengthof(parameters), parameters,
										   values);
}

void
end_scan_progress(const FormatScan *scan)
{
	if (reporting_scan != scan)
		return;
	if (MyBEEntry != NULL && owns_progress_entry(scan))
		pgstat_progress_end_command();
	reporting_scan = NULL;
}
