/*
 * row_functions.h
 *	  Descriptors of the SQL functions numbered(), latest() and merged().
 */
#ifndef ROWNUM_FUNCTIONS_ROW_FUNCTIONS_H
#define ROWNUM_FUNCTIONS_ROW_FUNCTIONS_H

#include "nodes/execnodes.h"
#include "fmgr.h"

#include "functions/row_iterator.h"

/* The result column of numbered() that holds the row */
#define NUMBERED_ITEM 1

typedef struct RowFunction
{
	PGFunction address;

	/*
	 * Reads the input, allocating in the current memory context.  "requested"
	 * has attribute numbers of the relation, or ALL_COLUMNS.
	 */
	RowIterator *(*open)(FunctionCallInfo fcinfo, const Bitmapset *requested,
						 EState *estate);

	/* The result is (item, row_number), not the relation's own row type. */
	bool returns_item;
} RowFunction;

extern const RowFunction latest_function;
extern const RowFunction merged_function;

/*
 * Returns the descriptor of "funcid", or NULL if it is another function.  Also
 * returns NULL if it has SECURITY DEFINER or a SET clause, which only take
 * effect in a call through fmgr.
 */
extern const RowFunction *find_row_function(Oid funcid);

#endif /* ROWNUM_FUNCTIONS_ROW_FUNCTIONS_H */
