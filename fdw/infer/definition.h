/*
 * definition.h
 *	  Infers a CREATE FOREIGN TABLE statement from files.
 */
#ifndef ROWNUM_INFER_DEFINITION_H
#define ROWNUM_INFER_DEFINITION_H

#include "foreign/foreign.h"

typedef struct TableRequest
{
	const RangeVar *name;
	const ForeignServer *server;
	const char *path;
	List *options;	 /* DefElems: table options, and "metadata" */
	List *overrides; /* ColumnDefs: the types that the user specified */
} TableRequest;

/*
 * Reads every row of the requested files and returns the statement, in the
 * current memory context.  Checks the current user's privileges on the files.
 */
extern char *infer_definition(const TableRequest *request);

#endif /* ROWNUM_INFER_DEFINITION_H */
