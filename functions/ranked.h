/*
 * ranked.h
 *	  Row iterators for numbered() and latest().
 */
#ifndef ROWNUM_FUNCTIONS_RANKED_H
#define ROWNUM_FUNCTIONS_RANKED_H

#include "nodes/execnodes.h"

#include "functions/row_iterator.h"

/*
 * Returns the rows of numbered(), and takes ownership of the open "relation".
 * "partition_by" and "order_by" may be NULL.  "estate" identifies the query
 * to get_statement_file_list().
 */
extern RowIterator *
create_numbered_iterator(Relation relation, const char *partition_by,
						 const char *order_by, int64 top, OutputOrder output,
						 const Bitmapset *requested, EState *estate);

/* Likewise for latest().  "latest_by" may be NULL. */
extern RowIterator *create_latest_iterator(Relation relation, const char *key,
										   const char *latest_by,
										   OutputOrder output,
										   const Bitmapset *requested,
										   EState *estate);

#endif /* ROWNUM_FUNCTIONS_RANKED_H */
