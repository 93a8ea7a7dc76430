/*
 * virtual_columns.h
 *	  Computes the virtual generated columns of a table that a reader reads.
 */
#ifndef ROWNUM_PIPELINE_VIRTUAL_COLUMNS_H
#define ROWNUM_PIPELINE_VIRTUAL_COLUMNS_H

#include "fdw/reader/reader.h"

typedef struct VirtualColumns VirtualColumns;

/*
 * Prepares the virtual columns among "fields", or returns NULL if there are
 * none.  Appends the fields that their expressions reference, and updates
 * *field_count.  "fields" must have capacity for every column of "table", and
 * outlive the result.
 */
extern VirtualColumns *
virtual_columns_create(Relation table, ReaderColumn *fields, int *field_count);

/* Returns true if fields[field] is a virtual column. */
extern bool is_virtual_field(const VirtualColumns *virtuals, int field);

/*
 * Computes the virtual columns for the rows of "input" from row "first", until
 * the result is full.  Keeps *position at the current row, for error reports.
 * The result has the columns of "input", of which only the virtual ones are
 * set, and is valid until the next call.
 */
extern const Batch *virtual_columns_compute(VirtualColumns *virtuals,
											Batch *input, int first,
											uint64 *position);

#endif /* ROWNUM_PIPELINE_VIRTUAL_COLUMNS_H */
