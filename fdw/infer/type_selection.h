/*
 * type_selection.h
 *	  Selects column types and table options from the statistics of all
 *	  columns.
 *
 * The converter reads every value with the selected types and options, without
 * error or loss.
 */
#ifndef ROWNUM_INFER_TYPE_SELECTION_H
#define ROWNUM_INFER_TYPE_SELECTION_H

#include "fdw/infer/type_inference.h"

/*
 * Sets the types and options in "inference".  Warns of a column that is text
 * although most of its values are typed.  Throws if the decimal separator or
 * the order of day and month is ambiguous.
 */
extern void select_column_types(TypeInference *inference);

#endif /* ROWNUM_INFER_TYPE_SELECTION_H */
