/*
 * merged.h
 *	  The row iterator for merged().
 */
#ifndef ROWNUM_FUNCTIONS_MERGED_H
#define ROWNUM_FUNCTIONS_MERGED_H

#include "nodes/execnodes.h"

#include "functions/row_iterator.h"
#include "merge/rules/rules.h"

/*
 * Returns the rows of merged(), and takes ownership of the open "target" and
 * "batch".  "estate" identifies the query to get_statement_file_list().
 */
extern RowIterator *create_merged_iterator(Relation target, Relation batch,
										   const MergeOptions *options,
										   OutputOrder output,
										   const Bitmapset *requested,
										   EState *estate);

#endif /* ROWNUM_FUNCTIONS_MERGED_H */
