/*
 * header_position.h
 *	  Binds a table's columns by position, and skips a header if there is one.
 */
#ifndef ROWNUM_CSV_HEADER_POSITION_H
#define ROWNUM_CSV_HEADER_POSITION_H

#include "fdw/format/csv/layout.h"

/*
 * Implements read_file_header() for the "header" options 'false' and 'skip',
 * starting at layout->rows_start.
 */
extern void read_header_by_position(FileLayout *layout, InputBuffer *input);

#endif /* ROWNUM_CSV_HEADER_POSITION_H */
