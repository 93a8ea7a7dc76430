/*
 * deparse.h
 *	  Writes the CREATE FOREIGN TABLE statement of an inferred table.
 */
#ifndef ROWNUM_INFER_DEPARSE_H
#define ROWNUM_INFER_DEPARSE_H

#include "lib/stringinfo.h"

#include "fdw/infer/table_profile.h"
#include "fdw/infer/type_selection.h"

/*
 * Appends the statement to "sql".  "types" has an element for each column of
 * "profile".  If "metadata" is true, adds the columns _file and _line.
 */
extern void append_create_statement(StringInfo sql, const RangeVar *name,
									const ForeignServer *server,
									const TableProfile *profile,
									const InferredColumn *types,
									bool metadata);

#endif /* ROWNUM_INFER_DEPARSE_H */
