/*
 * backslashes.h
 *	  Checks COPY's text format, and recognizes it in files read as CSV.
 */
#ifndef ROWNUM_CSV_BACKSLASHES_H
#define ROWNUM_CSV_BACKSLASHES_H

#include "fdw/format/csv/layout.h"

typedef enum BackslashError
{
	BACKSLASH_OK,
	BACKSLASH_NULL_IN_CSV,	 /* "\N" in a tab-delimited file */
	BACKSLASH_MIXED_NEWLINE, /* not the newline of the file's first line */
	BACKSLASH_STRAY_MARKER,	 /* "\." that is not alone on its line */
	BACKSLASH_INVALID_BYTE	 /* an escape yields NUL or an invalid character */
} BackslashError;

typedef struct BackslashCheck
{
	BackslashError error;
	uint32 record; /* the index's record count with BACKSLASH_OK */
	uint32 field;  /* counted within the record */
} BackslashCheck;

/* Prepares the checks for the file whose first record is in "index". */
extern void init_backslash_checks(FileLayout *layout, const CsvIndex *index);

/* Returns the first error in the finished records from "first_record" on. */
extern BackslashCheck find_backslash_error(const FileLayout *layout,
										   const CsvIndex *index,
										   uint32 first_record);

/*
 * Decodes a field of a record with no such error into UTF-8, and returns the
 * length.  "out" has the span's length.
 */
extern uint32 decode_text_field(const CsvIndex *index, CsvSpan span,
								char *out);

#endif /* ROWNUM_CSV_BACKSLASHES_H */
