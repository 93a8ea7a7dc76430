/*
 * queries.h
 *	  The reference query and the result query of a verifier call.
 */
#ifndef ROWNUM_VERIFY_QUERIES_H
#define ROWNUM_VERIFY_QUERIES_H

#include "verify/request.h"

/*
 * Both queries return the keys, then the values.  Rows with equal keys form a
 * peer group and are interchangeable.  The result query appends
 * TRAILING_NUMBER, and the reference query these columns:
 */
typedef enum TrailingColumn
{
	TRAILING_NUMBER,
	TRAILING_LAST,	   /* the peer group's last row number */
	TRAILING_OPTIONAL, /* the peer group may be absent */
	TRAILING_ERROR,	   /* the merge's error message, or NULL */
	TRAILING_INPUT_ROW /* the batch row that causes the error */
} TrailingColumn;

typedef struct VerifyQueries
{
	List *keys; /* VerifyTerms */
	List *values;
	char *reference;
	char *result;
} VerifyQueries;

/*
 * Returns the queries for "request", both sorted by their keys and values
 * under "ordering".  Raises an error for an invalid column list.
 */
extern VerifyQueries write_verify_queries(const VerifyRequest *request,
										  VerifyOrdering ordering);

#endif /* ROWNUM_VERIFY_QUERIES_H */
