/*
 * merge_reference.h
 *	  The reference query of verify_merged().
 */
#ifndef ROWNUM_VERIFY_MERGE_REFERENCE_H
#define ROWNUM_VERIFY_MERGE_REFERENCE_H

#include "verify/request.h"

/*
 * Returns the query for the rows that the merge may leave.  Its columns are
 * the target's, then last, optional, error and input_row; see TrailingColumn.
 */
extern char *write_merge_reference(const VerifyRequest *request,
								   VerifyOrdering ordering);

#endif /* ROWNUM_VERIFY_MERGE_REFERENCE_H */
