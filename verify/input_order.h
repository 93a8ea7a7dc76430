/*
 * input_order.h
 *	  Input order and file order, where they determine a key's latest row.
 */
#ifndef ROWNUM_VERIFY_INPUT_ORDER_H
#define ROWNUM_VERIFY_INPUT_ORDER_H

#include "verify/terms.h"

/* Returns true if the foreign table's option "file_order" is "value". */
extern bool has_file_order(Oid table, const char *value);

/*
 * Returns true if file_inspector may be applied to "table", which "input" is
 * or reads.  Without any SELECT privilege on "input", the verifier's query
 * fails instead.
 */
extern bool can_inspect_files(Relation input, Oid table);

/*
 * Returns the foreign table whose file metadata the column returns, also
 * through views, or InvalidOid for any other column.
 */
extern Oid find_file_column_table(Relation input, AttrNumber attnum);

/*
 * Raises an error if the order of files decides and is ambiguous.  "latest_by"
 * has attribute numbers of "input", and is NIL if input order decides; the
 * files are then those from which the column "key_attnum" comes.
 */
extern void check_file_order(Relation input, AttrNumber key_attnum,
							 List *latest_by);

/*
 * Returns an expression that sorts "path" in the file order of "table".  Under
 * 'modified', it is NULL for a path that is not one of the table's files.
 */
extern char *write_path_sort_key(Oid table, const char *path);

/*
 * Returns the ORDER BY item for a column of latest_by in the relation "alias".
 * "file_table" is the column's find_file_column_table().
 */
extern char *write_latest_order(const VerifyTerm *term, Oid file_table,
								const char *alias);

/*
 * Makes a serial scan of "input" return its rows in input order, until the
 * caller passes the result to AtEOXact_GUC().
 */
extern int enforce_input_order(Relation input);

#endif /* ROWNUM_VERIFY_INPUT_ORDER_H */
