/*
 * row_cursor.h
 *	  Reads an SPI cursor one deformed row at a time.
 */
#ifndef ROWNUM_VERIFY_ROW_CURSOR_H
#define ROWNUM_VERIFY_ROW_CURSOR_H

#include "executor/spi.h"

typedef struct CursorRow
{
	Datum *values; /* NULL where there is no row */
	bool *nulls;
} CursorRow;

typedef struct RowCursor
{
	Portal portal;
	SPITupleTable *fetched;
	uint64 next; /* index into "fetched" */
	CursorRow buffer;
	CursorRow row; /* the current row */
} RowCursor;

/*
 * Fetches the next row into cursor->row, which invalidates the previous one.
 */
extern void row_cursor_advance(RowCursor *cursor);

/*
 * Opens the zeroed "cursor" on a read-only query and fetches the first row.
 * The caller must close cursor->portal.
 */
extern void row_cursor_open(RowCursor *cursor, const char *sql);

/* Returns a copy of the current row, which must exist. */
extern CursorRow row_cursor_copy_row(const RowCursor *cursor);

#endif /* ROWNUM_VERIFY_ROW_CURSOR_H */
