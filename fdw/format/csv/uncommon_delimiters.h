/*
 * uncommon_delimiters.h
 *	  Detects the delimiters that a scan does not try.
 */
#ifndef ROWNUM_CSV_UNCOMMON_DELIMITERS_H
#define ROWNUM_CSV_UNCOMMON_DELIMITERS_H

#include "fdw/format/csv/line_sample.h"

/*
 * "common" is the best group under candidate_delimiters, sampled from "start".
 * Returns it, unless another delimiter clearly separates the file's fields.
 */
extern LineGroup try_uncommon_delimiters(LineGroup common, CsvFileStart start);

#endif /* ROWNUM_CSV_UNCOMMON_DELIMITERS_H */
