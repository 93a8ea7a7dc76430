/*
 * soft_converter.h
 *	  Converts a column of text, recording invalid values instead of throwing.
 */
#ifndef ROWNUM_CONVERT_SOFT_CONVERTER_H
#define ROWNUM_CONVERT_SOFT_CONVERTER_H

#include "fdw/convert/converter.h"
#include "fdw/convert/recode.h"

typedef struct SoftConverter SoftConverter;

/* Creates a soft converter for "attribute" in the current memory context. */
extern SoftConverter *soft_converter_create(Form_pg_attribute attribute,
											const TableOptions *options);

/*
 * Replaces the UTF-8 texts in "column" of "batch" with values.  For each row
 * with an invalid value, sets errors[row] to the message, unless it is already
 * set.  The messages are in the batch's memory.  Other errors are thrown.
 */
extern void soft_convert_column(SoftConverter *soft_converter, Batch *batch,
								int column, const char **errors);

/* Returns true if recoverable input reports invalid values with "sqlstate". */
extern bool is_invalid_value_error(int sqlstate);

/* Returns true if workers may soft-convert every column of "table". */
extern bool soft_conversion_is_parallel_safe(TupleDesc table);

/*
 * Returns true if invalid input for "type" needs no subtransaction: its input
 * function reports soft errors, and holds only memory when it throws.
 */
extern bool has_recoverable_input(Oid type);

#endif /* ROWNUM_CONVERT_SOFT_CONVERTER_H */
