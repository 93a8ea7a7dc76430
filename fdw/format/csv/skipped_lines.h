/*
 * skipped_lines.h
 *	  Recognizes a second header, and a repeat of the file's preamble.
 */
#ifndef ROWNUM_CSV_SKIPPED_LINES_H
#define ROWNUM_CSV_SKIPPED_LINES_H

#include "fdw/format/csv/layout.h"

/*
 * Sets the layout's second_header and preamble_lines, and the input's
 * min_lookahead, once the header is read.  Makes select_rows() stop at such
 * lines.  Invalidates the data of input->index.
 */
extern void init_skipped_lines(FileLayout *layout, InputBuffer *input);

/*
 * Returns true if a finished record is the option "second_header", or repeats
 * a line above the header at the same distance from a repeat of the header.
 */
extern bool is_skipped_line(const FileLayout *layout, const CsvIndex *index,
							uint32 record);

#endif /* ROWNUM_CSV_SKIPPED_LINES_H */
