/*
 * line_groups.h
 *	  Detects a file's delimiter and field count.
 */
#ifndef ROWNUM_CSV_LINE_GROUPS_H
#define ROWNUM_CSV_LINE_GROUPS_H

#include "fdw/format/csv/line_sample.h"

/*
 * Returns the group that most likely holds the open file's rows.  "delimiter"
 * is empty unless the user specified it.
 */
extern LineGroup detect_line_group(InputBuffer *input,
								   const TableOptions *options,
								   const char *delimiter);

#endif /* ROWNUM_CSV_LINE_GROUPS_H */
