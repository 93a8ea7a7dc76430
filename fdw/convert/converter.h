/*
 * converter.h
 *	  Converts text to the values of a column's type.
 *
 * A text is in the database encoding, contains no NUL, is not terminated, and
 * is followed by BATCH_PADDING readable bytes.
 */
#ifndef ROWNUM_CONVERT_CONVERTER_H
#define ROWNUM_CONVERT_CONVERTER_H

#include "base/batch.h"
#include "fdw/options/options.h"

typedef struct Converter Converter;

/* Creates a converter for "attribute" in the current memory context. */
extern Converter *converter_create(Form_pg_attribute attribute,
								   const TableOptions *options);

/* Returns true if every text is its own value and needs no conversion. */
extern bool converter_is_identity(const Converter *converter);

/* Returns true if parallel workers may use the converter. */
extern bool converter_is_parallel_safe(const Converter *converter);

/*
 * Replaces the first "nrows" texts of "vector", a column of "batch", with
 * values, which may point into the texts or the batch's memory.  If it throws,
 * *row is the index of the invalid row, which still holds its text.
 */
extern void convert_vector(Converter *converter, Batch *batch,
						   ColumnVector *vector, int nrows, int *row);

/*
 * Like convert_vector(), but uses only the fast paths, and so raises no error
 * for invalid input.  Stores the indexes of the rows that it left unconverted
 * in "declined", in ascending order, and returns their count.
 */
extern int convert_vector_fast(Converter *converter, Batch *batch,
							   ColumnVector *vector, int nrows,
							   uint16 *declined);

/*
 * Converts one text, which needs no padding, in the current memory context,
 * and checks any domain constraints.  Throws if the text is invalid.
 */
extern Datum convert_value(Converter *converter, const char *text,
						   uint32 length, bool isnull);

/*
 * Like convert_value(), but checks no domain constraint.  Follows the soft
 * error convention of InputFunctionCallSafe().
 */
extern bool convert_base_value(Converter *converter, const char *text,
							   uint32 length, Node *escontext, Datum *value);

#endif /* ROWNUM_CONVERT_CONVERTER_H */
