/*
 * cast.h
 *	  Converts a batch column's values to the type of its target column.
 */
#ifndef ROWNUM_PIPELINE_CAST_H
#define ROWNUM_PIPELINE_CAST_H

#include "catalog/pg_attribute.h"

typedef struct Cast Cast;

/*
 * Returns a cast from the type of "from" to "type" and "typmod", or NULL if
 * the values need no conversion.  Raises an error if there is no such cast.
 * An "exact" cast raises an error instead of rounding a value or dropping a
 * time zone other than UTC.
 */
extern Cast *cast_create(Form_pg_attribute from, Oid type, int32 typmod,
						 bool exact);

/*
 * Returns the cast of "value" and updates *isnull, allocating in the current
 * memory context.  Call it for NULLs too, which a domain may reject.
 */
extern Datum cast_apply(Cast *cast, Datum value, bool *isnull);

/* Returns true if workers may evaluate "cast". */
extern bool cast_is_parallel_safe(const Cast *cast);

#endif /* ROWNUM_PIPELINE_CAST_H */
