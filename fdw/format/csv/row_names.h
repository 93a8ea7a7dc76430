/*
 * row_names.h
 *	  Detects a header that has no field for the row names, as R writes it.
 */
#ifndef ROWNUM_CSV_ROW_NAMES_H
#define ROWNUM_CSV_ROW_NAMES_H

#include "fdw/format/csv/line_sample.h"

/* Returns true if "header" is one field short of rows that start with names.
 */
extern bool has_row_names(LineSample *sample, int header);

#endif /* ROWNUM_CSV_ROW_NAMES_H */
