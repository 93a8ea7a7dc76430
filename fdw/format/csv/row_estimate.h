/*
 * row_estimate.h
 *	  Estimates the row count of a delimited file from its first bytes.
 */
#ifndef ROWNUM_CSV_ROW_ESTIMATE_H
#define ROWNUM_CSV_ROW_ESTIMATE_H

#include "fdw/format/format.h"

/* The FormatRoutine callback of the same name */
extern double csv_estimate_rows(const FileSample *sample,
								const TableOptions *options);

#endif /* ROWNUM_CSV_ROW_ESTIMATE_H */
