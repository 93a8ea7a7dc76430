/*
 * header_search.h
 *	  Finds the line and delimiter that best match the column names.
 */
#ifndef ROWNUM_CSV_HEADER_SEARCH_H
#define ROWNUM_CSV_HEADER_SEARCH_H

#include "fdw/format/csv/layout.h"

/*
 * Implements read_file_header() for binding by name.  Searches from
 * layout->rows_start, trying each of the nullptr-terminated "delimiters".
 * Leaves a child of the current memory context for the caller to delete.
 */
extern void read_header_by_name(FileLayout *layout, InputBuffer *input,
								const char *const *delimiters);

#endif /* ROWNUM_CSV_HEADER_SEARCH_H */
