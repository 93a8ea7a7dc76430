/*
 * column_fetch.h
 *	  Fills a column's vector from the format, from a Hive directory, or from
 *	  the rows' positions.
 */
#ifndef ROWNUM_READER_COLUMN_FETCH_H
#define ROWNUM_READER_COLUMN_FETCH_H

#include "base/batch.h"

typedef struct ColumnSet ColumnSet;

/* Fills the vector of column "index".  Returns true if it then contains text.
 */
extern bool fetch_column(ColumnSet *columns, int index);

/* Sets all of the batch's rows in "vector" to "text", or to NULL. */
extern void fill_constant_text(Batch *batch, ColumnVector *vector,
							   const char *text);

#endif /* ROWNUM_READER_COLUMN_FETCH_H */
