/*
 * record_errors.h
 *	  Builds and raises the errors for invalid records.
 */
#ifndef ROWNUM_CSV_RECORD_ERRORS_H
#define ROWNUM_CSV_RECORD_ERRORS_H

#include "fdw/format/csv/layout.h"

/* The parts of an error report.  Detail, hint and column may be nullptr. */
typedef struct RecordError
{
	int sqlstate;
	const char *message;
	const char *detail;
	const char *hint;
	uint64 line;
	const char *column;
} RecordError;

/*
 * Returns the error of a record of input->index that is unfinished, malformed
 * or not a valid row.  "first_line" is the line number of the index's first
 * record.  "layout" is nullptr for a header, which must not be well-formed.
 */
extern RecordError describe_record_error(const InputBuffer *input,
										 const FileLayout *layout,
										 uint32 record, uint64 first_line);

/* Raises the error that describe_record_error() returns. */
[[noreturn]] extern void report_record_error(const InputBuffer *input,
											 const FileLayout *layout,
											 uint32 record, uint64 first_line);

#endif /* ROWNUM_CSV_RECORD_ERRORS_H */
