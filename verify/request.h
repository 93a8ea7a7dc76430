/*
 * request.h
 *	  The arguments and open relations of a verifier call.
 */
#ifndef ROWNUM_VERIFY_REQUEST_H
#define ROWNUM_VERIFY_REQUEST_H

#include "base/arguments.h"
#include "base/column_pairing.h"
#include "base/file_inspector.h"

typedef enum VerifyOperation
{
	VERIFY_NUMBERED,
	VERIFY_LATEST,
	VERIFY_MERGED
} VerifyOperation;

typedef enum VerifyOrdering
{
	ORDERING_POSTGRES,
	ORDERING_SPARK,
	ORDERING_DUCKDB,
	NUM_ORDERINGS
} VerifyOrdering;

/* Arguments that do not apply to the operation are NULL. */
typedef struct VerifyRequest
{
	VerifyOperation operation;
	Relation source; /* or the target of a merge */
	Relation batch;
	Relation result;			   /* NULL to check rownum's own function */
	ColumnPairing *result_pairing; /* "source" with "result" */
	const char *partition_by;
	const char *order_by; /* or latest_by */
	int64 top;			  /* PG_INT64_MAX for all */
	const char *number_column;
	const char *older;
	const char *deleted_when;

	/* Not the caller's ordering: a merge error only fails the checks. */
	bool is_alternative;

	/* Set by store_batch_scan() */
	StoredScan *batch_scan;
	List *batch_attnums;
} VerifyRequest;

#endif /* ROWNUM_VERIFY_REQUEST_H */
