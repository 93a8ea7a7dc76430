/*
 * first_row.h
 *	  Decides whether the first row of a table's files is a header.
 */
#ifndef ROWNUM_INFER_FIRST_ROW_H
#define ROWNUM_INFER_FIRST_ROW_H

#include "fdw/infer/table_profile.h"

/*
 * For a "profile" that was built without the option "header": rebuilds it if
 * its header is a row, and throws if the first row could be either.
 */
extern void resolve_first_row(const ForeignServer *server, List *overrides,
							  TableProfile *profile);

#endif /* ROWNUM_INFER_FIRST_ROW_H */
