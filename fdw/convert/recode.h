/*
 * recode.h
 *	  Converts the text in a vector from UTF-8 to the database encoding.
 */
#ifndef ROWNUM_CONVERT_RECODE_H
#define ROWNUM_CONVERT_RECODE_H

#include "mb/pg_wchar.h"

#include "base/batch.h"

/* Returns true if UTF-8 text must be converted for the current database. */
static inline bool
texts_need_recoding(void)
{
	return GetDatabaseEncoding() != PG_UTF8 &&
		   GetDatabaseEncoding() != PG_SQL_ASCII;
}

/*
 * Converts the text at "row" of "vector", a column of "batch", into the
 * batch's memory.  Throws if the database encoding lacks a character.
 */
extern void recode_text(Batch *batch, ColumnVector *vector, int row);

/*
 * Like recode_text(), but returns the error message instead of throwing, or
 * nullptr on success.  Allocates in the current memory context.
 */
extern const char *try_recode_text(Batch *batch, ColumnVector *vector,
								   int row);

#endif /* ROWNUM_CONVERT_RECODE_H */
