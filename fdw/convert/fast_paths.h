/*
 * fast_paths.h
 *	  The converter's state and its per-type fast paths.  Private to
 *	  fdw/convert/.
 */
#ifndef ROWNUM_CONVERT_FAST_PATHS_H
#define ROWNUM_CONVERT_FAST_PATHS_H

#include "fmgr.h"
#include "utils/uuid.h"

#include "base/batch.h"
#include "fdw/convert/epoch.h"
#include "fdw/convert/fast_numbers.h"

typedef struct Converter Converter;

/* Storage for any by-reference value that a fast path builds */
typedef union FastPathBuffer
{
	uint16 numeric[FAST_NUMERIC_WORDS];
	pg_uuid_t uuid;
} FastPathBuffer;

/* A value in the representation of a ColumnVector's elements */
typedef struct FastPathResult
{
	Datum value;
	uint32 length;
} FastPathResult;

/* Stores the value of a padded text in "result", or returns false to decline.
 */
typedef bool (*FastPathFunction)(const Converter *converter, const char *text,
								 uint32 length, FastPathBuffer *buffer,
								 FastPathResult *result);

/*
 * Applies a FastPathFunction to "nrows" rows in place.  Stores the indexes of
 * the rows that remain text in "declined", and returns their count.
 */
typedef int (*VectorPathFunction)(Converter *converter, Batch *batch,
								  ColumnVector *vector, int nrows,
								  uint16 *declined);

/* Selects the table options and normalization that apply to a type. */
typedef enum ValueNotation
{
	NOTATION_VERBATIM,
	NOTATION_WORD, /* surrounding spaces are ignored, as in those below */
	NOTATION_NUMBER,
	NOTATION_DATE
} ValueNotation;

struct Converter
{
	Oid column_type;
	Oid type; /* the base type of column_type */
	int32 typmod;
	int16 typlen;
	bool typbyval;
	FmgrInfo input;
	Oid input_parameter;
	ValueNotation notation;
	char decimal;
	const char *thousands;
	DayMonthOrder date_order;
	bool contains_dates;
	EpochFormat epoch;
	NegativeFormat negative_format;
	bool has_dotted_times;
	FastPathFunction fast_path;
	VectorPathFunction vector_path;
	void *domain_cache;
	MemoryContext memory;
};

/* Sets "notation", "fast_path" and "vector_path" from the other fields. */
extern void select_fast_paths(Converter *converter);

/* Returns true if apply_column_format() can change a text. */
static inline bool
has_column_format(const Converter *converter)
{
	return converter->negative_format != NEGATIVE_UNSET ||
		   converter->has_dotted_times;
}

/*
 * Copies "text" to "out", which needs length + 1 bytes, trimmed, terminated
 * and rewritten by the column's options.  Returns the new length.
 */
extern uint32 apply_column_format(const Converter *converter, const char *text,
								  uint32 length, char *out);

/*
 * Normalizes a text that the fast path declined, and calls the fast path
 * again.  The contract is that of a FastPathFunction.
 */
extern bool retry_with_normalized_text(const Converter *converter,
									   const char *text, uint32 length,
									   FastPathBuffer *buffer,
									   FastPathResult *result);

#endif /* ROWNUM_CONVERT_FAST_PATHS_H */
