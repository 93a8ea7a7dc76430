/*
 * quote_detection.h
 *	  Detects tab-delimited files in which quotes are data.
 */
#ifndef ROWNUM_CSV_QUOTE_DETECTION_H
#define ROWNUM_CSV_QUOTE_DETECTION_H

#include "fdw/format/csv/line_sample.h"

/*
 * The files are malformed under "options".  Returns true if they are all
 * tab-delimited, and show no sign of a writer that quotes fields.
 */
extern bool may_be_unquoted_tsv(const TableOptions *options,
								const FileList *files);

#endif /* ROWNUM_CSV_QUOTE_DETECTION_H */
