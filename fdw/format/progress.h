/*
 * progress.h
 *	  Reports a scan's progress in pg_stat_progress_copy.
 */
#ifndef ROWNUM_FORMAT_PROGRESS_H
#define ROWNUM_FORMAT_PROGRESS_H

#include "fdw/format/format.h"

/*
 * Publishes the totals of all the scan's processes.  Does nothing in a
 * parallel worker, or while another command or scan is reporting progress.
 */
extern void report_scan_progress(const FormatScan *scan, Oid relid,
								 uint64 byte_count, uint64 record_count);

/* Ends the scan's report, if any.  Must be called before "scan" is freed. */
extern void end_scan_progress(const FormatScan *scan);

#endif /* ROWNUM_FORMAT_PROGRESS_H */
