/*
 * preamble.h
 *	  Skips the lines that precede the search for a header.
 */
#ifndef ROWNUM_CSV_PREAMBLE_H
#define ROWNUM_CSV_PREAMBLE_H

#include "fdw/format/csv/layout.h"

/* Where the search for a header starts, or else the rows do */
typedef struct CsvFileStart
{
	uint64 offset;
	uint64 line;
	char delimiter[2]; /* from a line such as "sep=;", or empty */
} CsvFileStart;

/* Skips the open file's byte-order mark, "sep=" line and "skip_lines". */
extern CsvFileStart find_file_start(InputBuffer *input,
									const TableOptions *options);

#endif /* ROWNUM_CSV_PREAMBLE_H */
