/*
 * defaults.h
 *	  Evaluates column defaults for the table option "default".
 */
#ifndef ROWNUM_READER_DEFAULTS_H
#define ROWNUM_READER_DEFAULTS_H

#include "fdw/format/format.h"

typedef struct ColumnDefault ColumnDefault;

/* Prepares a column's default in the current memory context. */
extern ColumnDefault *column_default_create(Oid relid, AttrNumber attnum);

/* Records the rows of a newly filled "vector" that have the default marker. */
extern void column_default_find_rows(ColumnDefault *column_default,
									 ColumnVector *vector, int row_count);

/* Returns true if "row" is one of those.  "column_default" may be nullptr. */
extern bool column_default_has_row(const ColumnDefault *column_default,
								   int row);

/* Returns true if there is any such row.  "column_default" may be nullptr. */
extern bool column_default_has_rows(const ColumnDefault *column_default);

/* Stores the default in "batch", or raises an error if the column has none. */
extern void column_default_store(ColumnDefault *column_default, Batch *batch,
								 int column, int row);

/* Returns true if workers may evaluate the defaults that "options" can use. */
extern bool defaults_are_parallel_safe(Oid relid, const TableOptions *options);

#endif /* ROWNUM_READER_DEFAULTS_H */
