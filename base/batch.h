/*
 * batch.h
 *	  Column batches, the form in which rows pass from producers to
 *	  sinks.
 */
#ifndef ROWNUM_BASE_BATCH_H
#define ROWNUM_BASE_BATCH_H

#include "access/tupdesc.h"

#include "base/compat.h"

#define BATCH_MAX_ROWS 512

/*
 * This many bytes past the end of every variable-length value are readable,
 * so that short values can be copied with one fixed-size move.
 */
#define BATCH_PADDING 32

/*
 * One column.  A value of a fixed-length type is its ordinary Datum.  A value
 * of a variable-length type is a pointer to its content, with no varlena
 * header, and a length: a reader can then point into its file buffer.  Where
 * nulls[i] is set, values[i] and lengths[i] mean nothing.
 */
typedef struct ColumnVector
{
	Datum *values;
	uint32 *lengths;
	bool *nulls;
	int16 typlen;
	bool typbyval;
	bool keeps_toast; /* batch_store_value() may leave a value toasted */
} ColumnVector;

/*
 * Set in a length where the value is a whole varlena, header and all, that is
 * compressed or points into a TOAST table.  Such a column cannot be a
 * partition key.
 */
#define LENGTH_TOASTED ((uint32) 1 << 31)

/* Indexes of rows in a batch, ascending */
typedef struct SelectionVector
{
	int count;
	uint16 rows[BATCH_MAX_ROWS];
} SelectionVector;

/*
 * The late materialization callback.  It fills in, for the "selected" rows
 * only, the columns that the producer left empty in case most rows are
 * dropped.  It is called at most once per batch.
 */
typedef struct LateMaterializer
{
	void (*complete)(void *argument, const SelectionVector *selected);
	void *argument;
} LateMaterializer;

typedef struct Batch
{
	int nrows;
	int capacity; /* below BATCH_MAX_ROWS where rows are wide */
	int ncolumns;
	ColumnVector *columns;
	uint64 *positions; /* unique, and ascending in input order */
	LateMaterializer
		materializer; /* all zeros where no column is left empty */

	/* Storage for copied values, valid until batch_reset() */
	MemoryContext memory;
	char *free;
	char *free_end;
	Size bytes;
} Batch;

/* Creates an empty batch for "columns" in the current memory context. */
extern Batch *batch_create(TupleDesc columns);

/* Removes all rows, their storage and the late materializer. */
extern void batch_reset(Batch *batch);

/*
 * Returns "size" MAXALIGNed bytes followed by BATCH_PADDING readable ones,
 * valid until batch_reset().
 */
extern char *batch_alloc(Batch *batch, Size size);

/*
 * Copies "value" to "row" of "column".  Detoasts it unless keeps_toast is
 * set.
 */
extern void batch_store_value(Batch *batch, int column, int row, Datum value,
							  bool isnull);

/* Copies a row to the end of "batch", which must be below its capacity. */
extern void batch_append_row(Batch *batch, const Datum *values,
							 const bool *nulls, uint64 position);

/*
 * Returns true if "batch" has reached its row capacity or its byte limit.
 */
extern bool batch_is_full(const Batch *batch);

/* Sets "selected" to all rows of "batch". */
extern void batch_select_all(const Batch *batch, SelectionVector *selected);

/* Runs the late materializer, if any, on all rows, and clears it. */
extern void batch_materialize(Batch *batch);

/*
 * Returns a copy of a variable-length value, which must not be toasted,
 * with a varlena header.  The copy is valid until batch_reset().
 */
extern Datum batch_get_varlena(Batch *batch, const ColumnVector *vector,
							   int row);

/* Returns a value that is not NULL as a Datum, valid until batch_reset() */
static inline Datum
batch_get_datum(Batch *batch, int column, int row)
{
	const ColumnVector *vector = &batch->columns[column];

	return vector->typlen > 0 ? vector->values[row]
							  : batch_get_varlena(batch, vector, row);
}

/* Returns the part of "vector" that starts at row "first". */
static inline ColumnVector
slice_vector(ColumnVector vector, int first)
{
	vector.values += first;
	vector.lengths += first;
	vector.nulls += first;
	return vector;
}

#endif /* ROWNUM_BASE_BATCH_H */
