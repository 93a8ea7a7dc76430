/*
 * file_checks.h
 *	  Rejects a new file that ingest() cannot apply without losing data.
 */
#ifndef ROWNUM_INGEST_FILE_CHECKS_H
#define ROWNUM_INGEST_FILE_CHECKS_H

#include "merge/ingest/ingest_call.h"

/* Returns true if the result depends on the order of the files. */
extern bool depends_on_file_order(const IngestCall *ingest);

/* Raises an error if "file" is out of order, or the order is ambiguous. */
extern void check_new_file_order(const IngestCall *ingest,
								 const InputFile *file);

/* Raises the error for a new "late_path" that sorts before "applied_path". */
[[noreturn]] extern void report_late_file(const IngestCall *ingest,
										  const char *late_path,
										  const char *applied_path);

/*
 * Adds the file's header to the summary.  Raises an error for a new field that
 * the batch does not read and the target has a column for.
 */
extern void check_new_fields(IngestCall *ingest, const InputFile *file);

/* Adds the header of a file that 0.1.0 applied, if it is still readable. */
extern void add_legacy_fields(IngestCall *ingest, const InputFile *file);

#endif /* ROWNUM_INGEST_FILE_CHECKS_H */
