/*
 * column_conversion.h
 *	  Converts a batch's columns, one at a time, and reports invalid values.
 */
#ifndef ROWNUM_READER_COLUMN_CONVERSION_H
#define ROWNUM_READER_COLUMN_CONVERSION_H

#include "fdw/reader/columns.h"

/* The first error in each row of a batch */
typedef struct RowErrors
{
	const char *messages[BATCH_MAX_ROWS]; /* nullptr for a valid row */
	const char *columns[BATCH_MAX_ROWS];
	bool is_hidden[BATCH_MAX_ROWS]; /* see RejectedRow */
} RowErrors;

/* Fills the batch, or raises the error of its first invalid value. */
extern void columns_fill(ColumnSet *columns);

/*
 * Fills the batch if the options ignore errors.  Validates all of the table's
 * columns, and sets "errors" for each row, but removes none.
 */
extern void columns_fill_soft(ColumnSet *columns, RowErrors *errors);

/* Removes from the batch the rows that have an error. */
extern void columns_remove_invalid_rows(ColumnSet *columns,
										const RowErrors *errors);

/* Implements reader_convert_deferred(). */
extern Datum columns_convert_deferred(ColumnSet *columns,
									  const FileList *files, int column,
									  Datum text, bool isnull,
									  uint64 position);

#endif /* ROWNUM_READER_COLUMN_CONVERSION_H */
