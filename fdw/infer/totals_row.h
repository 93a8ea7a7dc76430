/*
 * totals_row.h
 *	  Detects a last row that holds the sums of its columns.
 */
#ifndef ROWNUM_INFER_TOTALS_ROW_H
#define ROWNUM_INFER_TOTALS_ROW_H

#include "fdw/infer/table_profile.h"

/*
 * Sets the option "footer" in "profile", and scans again, if files end in a
 * labelled totals row.  Warns of a totals row that remains.
 */
extern void detect_totals_row(const ForeignServer *server,
							  TableProfile *profile);

#endif /* ROWNUM_INFER_TOTALS_ROW_H */
