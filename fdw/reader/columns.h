/*
 * columns.h
 *	  Selects the columns that a scan reads, and prepares their converters.
 */
#ifndef ROWNUM_READER_COLUMNS_H
#define ROWNUM_READER_COLUMNS_H

#include "fdw/format/format.h"
#include "fdw/reader/reader_column.h"

typedef struct ColumnSet ColumnSet;

/*
 * Prepares to read the requested columns from "scan".  If "relid" is valid,
 * errors omit the values of columns that the current user may not select.
 */
extern ColumnSet *columns_create(const FormatRoutine *format, FormatScan *scan,
								 Oid relid, const ReaderColumn *requested,
								 int requested_count);

/* Returns the batch to pass to read_rows(), and then to convert. */
extern Batch *columns_get_batch(const ColumnSet *columns);

/* These implement the corresponding functions of reader.h. */
extern TupleDesc columns_get_descriptor(const ColumnSet *columns);
extern bool columns_is_deferred(const ColumnSet *columns, int column);
extern bool columns_are_parallel_safe(const ColumnSet *columns);

#endif /* ROWNUM_READER_COLUMNS_H */
