/*
 * file_inspector.h
 *	  Facts about a rownum foreign table's files that SQL cannot select.
 *
 * The functions provide these callbacks to the verifier, which does not
 * include their headers.  Callers must check privileges.
 */
#ifndef ROWNUM_BASE_FILE_INSPECTOR_H
#define ROWNUM_BASE_FILE_INSPECTOR_H

#include "nodes/bitmapset.h"
#include "nodes/pg_list.h"
#include "utils/relcache.h"
#include "utils/tuplestore.h"

/* The result of one serial scan of a relation that has optional columns */
typedef struct StoredScan
{
	/*
	 * The columns are a1, a2 and so on, named by attribute number; "input_row"
	 * (bigint, counted from 1); and "absent_attnums" (integer[]), the columns
	 * that are absent from the row's files.
	 */
	TupleDesc descriptor;
	Tuplestorestate *rows;
	Bitmapset *absent_attnums; /* the union over all rows */
} StoredScan;

typedef struct FileInspector
{
	/* list_paths and describe_row require a table that passes this test. */
	bool (*is_file_table)(Oid relid);

	/* Returns the paths of the table's files, as C strings, in file order. */
	List *(*list_paths)(Oid relid);

	/*
	 * Scans the columns "attnums" of any relation once, and stores the rows.
	 * Returns NULL, without a scan, if none of the columns is optional.  The
	 * caller must end the tuplestore.
	 */
	StoredScan *(*store_scan)(Relation relation, List *attnums);

	/* Returns the file and line of a serial scan's row, counted from 1. */
	char *(*describe_row)(Relation table, int64 row_number);
} FileInspector;

extern const FileInspector file_inspector;

#endif /* ROWNUM_BASE_FILE_INSPECTOR_H */
