/*
 * reader_column.h
 *	  A caller's request for one column of a foreign table.
 */
#ifndef ROWNUM_READER_READER_COLUMN_H
#define ROWNUM_READER_READER_COLUMN_H

#include "access/attnum.h"

typedef struct ReaderColumn
{
	AttrNumber attnum;

	/*
	 * The caller may discard most rows, and can convert this column with
	 * reader_convert_deferred() in those that it keeps.  The column may also
	 * be left to the batch's LateMaterializer.
	 */
	bool may_defer;
} ReaderColumn;

#endif /* ROWNUM_READER_READER_COLUMN_H */
