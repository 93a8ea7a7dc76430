/*
 * row_iterator.h
 *	  Iterates over the result rows of numbered(), latest() or merged().
 */
#ifndef ROWNUM_FUNCTIONS_ROW_ITERATOR_H
#define ROWNUM_FUNCTIONS_ROW_ITERATOR_H

#include "utils/expandedrecord.h"

#include "query/pipeline/pipeline.h"

/* In a set of requested columns, this attribute number means all. */
#define ALL_COLUMNS InvalidAttrNumber

typedef enum OutputOrder
{
	OUTPUT_SORTED,
	OUTPUT_INPUT,
	OUTPUT_ANY
} OutputOrder;

typedef struct RowIterator RowIterator;

struct RowIterator
{
	/* Advances to the next row.  Returns false at the end. */
	bool (*fetch_next)(RowIterator *iterator);

	/*
	 * The current row, indexed by attribute number - 1, and valid until the
	 * next fetch.  Columns that are not requested may be NULL.
	 */
	Datum *values;
	bool *nulls;
	int64 number;
	uint64 position; /* sorts the rows into input order */

	TupleDesc columns;
	AttrNumber *requested;
	int *input_indexes; /* of each requested column */
	int requested_count;
	ExpandedRecordHeader *record; /* owns "values" and "nulls" */
	MemoryContext row_memory;

	List *inputs;
	Engine *engine;
	EngineStats stats; /* of engines already destroyed */
};

/*
 * Allocates "size" bytes that begin with a RowIterator for the row type of
 * "input".  Requires SELECT on every column, in "requested" or not, so that
 * privilege checks do not depend on the plan.
 */
extern RowIterator *row_iterator_create(Size size, RelationInput *input,
										const Bitmapset *requested);

/* Adds the requested columns to "input", with the InputColumn "flags". */
extern void row_iterator_add_columns(RowIterator *iterator,
									 RelationInput *input, int flags);

/* Stores the combined statistics of the iterator's engines in *stats. */
extern void row_iterator_get_stats(const RowIterator *iterator,
								   EngineStats *stats);

/*
 * Loads "inputs", a List of RelationInputs, and takes ownership of them.
 * iterator->fetch_next must be set.
 */
extern void row_iterator_load(RowIterator *iterator, List *inputs,
							  EngineSpec *spec, OutputOrder output);

/*
 * Destroys the engine and closes the inputs.  The iterator itself is freed
 * with the memory context in which it was created.
 */
extern void row_iterator_close(RowIterator *iterator);

/* Sets the requested columns from "row", which must come from "input". */
static inline void
row_iterator_fill(RowIterator *iterator, const RelationInput *input,
				  const EngineRow *row)
{
	for (int i = 0; i < iterator->requested_count; i++)
	{
		int index = iterator->requested[i] - 1;

		iterator->values[index] = relation_input_get_value(
			input, iterator->input_indexes[i], row, &iterator->nulls[index]);
	}
}

/*
 * Discards the flattened size that "record" cached for its previous values.
 *
 * This writes a private field.  The supported way,
 * expanded_record_set_fields(), copies every by-reference value of every row.
 * sql/functions_plans.sql flattens consecutive items of different sizes, and
 * fails if this has no effect.
 */
static inline void
invalidate_flat_size(ExpandedRecordHeader *record)
{
	record->flat_size = 0;
}

/* Returns the current row as a read-only expanded record, without copying. */
static inline Datum
row_iterator_get_composite(RowIterator *iterator)
{
	invalidate_flat_size(iterator->record);
	return ExpandedRecordGetRODatum(iterator->record);
}

#endif /* ROWNUM_FUNCTIONS_ROW_ITERATOR_H */
