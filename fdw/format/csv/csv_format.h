/*
 * csv_format.h
 *	  The FormatRoutine for CSV and for COPY's text format.
 */
#ifndef ROWNUM_CSV_CSV_FORMAT_H
#define ROWNUM_CSV_CSV_FORMAT_H

#include "fdw/format/format.h"

extern const FormatRoutine csv_format_routine;

#endif /* ROWNUM_CSV_CSV_FORMAT_H */
