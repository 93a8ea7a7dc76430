/*
 * batch_scan.h
 *	  The batch's rows, with their input row numbers and absent columns.
 */
#ifndef ROWNUM_VERIFY_BATCH_SCAN_H
#define ROWNUM_VERIFY_BATCH_SCAN_H

#include "verify/request.h"

/*
 * If the merge reads an optional column of the batch, sets request->batch_scan
 * and registers it with the current SPI connection.  The caller must end its
 * tuplestore.
 */
extern void store_batch_scan(VerifyRequest *request);

/*
 * Returns the end of a select list, with input_row, and a FROM clause in which
 * b has the batch's columns.  A stored scan adds absent_attnums to the list.
 */
extern char *write_batch_scan(const VerifyRequest *request);

/*
 * Returns a condition that column "batch_attnum", named c<attnum> in b, is
 * absent from b's file.  Returns NULL if it is absent in no row.
 */
extern char *write_absence_test(const VerifyRequest *request,
								AttrNumber batch_attnum, int attnum);

#endif /* ROWNUM_VERIFY_BATCH_SCAN_H */
