/*
 * compare.h
 *	  Compares a result with its reference.
 */
#ifndef ROWNUM_VERIFY_COMPARE_H
#define ROWNUM_VERIFY_COMPARE_H

#include "lib/stringinfo.h"

#include "verify/queries.h"

typedef enum VerifyCheck
{
	CHECK_MISSING,
	CHECK_EXTRA,
	CHECK_CHANGED,
	CHECK_NUMBERS,
	CHECK_TIES,
	NUM_CHECKS
} VerifyCheck;

typedef struct CheckResult
{
	int64 rows;
	int example_count;
	StringInfoData examples; /* each on a line of its own */
} CheckResult;

/*
 * Runs "queries" in the current SPI connection, and returns an array indexed
 * by VerifyCheck.  If the merge would fail, raises its error, unless
 * request->is_alternative.
 */
extern CheckResult *compare_with_reference(const VerifyRequest *request,
										   const VerifyQueries *queries);

#endif /* ROWNUM_VERIFY_COMPARE_H */
