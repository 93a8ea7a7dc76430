/*
 * row_cursor.c
 *	  Reads an SPI cursor one deformed row at a time.
 */
#include "postgres.h"

#include "access/htup_details.h"

#include "verify/row_cursor.h"

#define ROWS_PER_FETCH 64

static CursorRow
make_row(int ncolumns)
{
	return (CursorRow){palloc(ncolumns * sizeof(Datum)), palloc(ncolumns)};
}

void
row_cursor_advance(RowCursor *cursor)
{
	if (cursor->fetched == NULL || cursor->next == cursor->fetched->numvals)
	{
		MemoryContext caller = CurrentMemoryContext;

		SPI_freetuptable(cursor->fetched);
		SPI_cursor_fetch(cursor->portal, true, ROWS_PER_FETCH);
		MemoryContextSwitchTo(caller);
		cursor->fetched = SPI_tuptable;
		cursor->next = 0;
	}
	cursor->row = cursor->next < cursor->fetched->numvals ? cursor->buffer
														  : (CursorRow){};
	if (cursor->row.values != NULL)
		heap_deform_tuple(cursor->fetched->vals[cursor->next++],
						  cursor->fetched->tupdesc, cursor->row.values,
						  cursor->row.nulls);
}

void
row_cursor_open(RowCursor *cursor, const char *sql)
{
	cursor->portal = SPI_cursor_open_with_args(NULL, sql, 0, NULL, NULL, NULL,
											   true, CURSOR_OPT_NO_SCROLL);
	cursor->buffer = make_row(cursor->portal->tupDesc->natts);
	row_cursor_advance(cursor);
}

CursorRow
row_cursor_copy_row(const RowCursor *cursor)
{
	TupleDesc columns = cursor->fetched->tupdesc;
	CursorRow copy = make_row(columns->natts);

	Assert(cursor->row.values != NULL);
	heap_deform_tuple(heap_copytuple(cursor->fetched->vals[cursor->next - 1]),
					  columns, copy.values, copy.nulls);
	return copy;
}
