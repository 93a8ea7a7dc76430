/*
 * filter_stage.h
 *	  The pipeline stage that applies a scan's qual and target list to
 *	  batches.
 */
#ifndef ROWNUM_PIPELINE_FILTER_STAGE_H
#define ROWNUM_PIPELINE_FILTER_STAGE_H

#include "nodes/execnodes.h"

#include "base/batch_sink.h"
#include "fdw/reader/reader.h"

/* How a column of the output is computed */
typedef struct ProjectedColumn
{
	ExprState *expression; /* NULL for a plain column of the table */
	int field;			   /* a plain column's index in the reader's batches */
	bool is_deferred;	   /* it is passed on as unconverted text */
} ProjectedColumn;

typedef struct FilterStage
{
	BatchSink sink;
	BatchSink *output; /* the caller sets this before the first batch */

	/* Counters, which the caller may reset */
	uint64 input_row_count;
	uint64 output_row_count;

	/* The columns of the input */
	Reader *reader;
	List *attnums;		 /* the attribute number of each field */
	int evaluated_count; /* leading fields that expressions reference */

	ExprContext *context;
	ExprState *qual;

	/* The columns of the output; a deferred column has type text. */
	TupleDesc descriptor;
	ProjectedColumn *columns;
	Batch *batch;
} FilterStage;

/*
 * Returns a stage for "plan", a scan of "table", with a new reader of the
 * fields that it needs; the caller ends that reader.  "deferrable_columns"
 * lists the zero-based output columns whose conversion may be deferred.
 * "parent" is the scan's state, or NULL outside the executor, in which case
 * "plan" must have no Param or SubPlan.
 */
extern FilterStage *create_filter_stage(Relation table, const Scan *plan,
										List *deferrable_columns,
										PlanState *parent);

/* Returns true if any output column is deferred. */
extern bool filter_stage_has_deferred_columns(const FilterStage *stage);

/*
 * Converts the deferred columns of the output row at "position" in place,
 * allocating in the current memory context.
 */
extern void filter_stage_convert_deferred(const FilterStage *stage,
										  Datum *values, const bool *nulls,
										  uint64 position);

#endif /* ROWNUM_PIPELINE_FILTER_STAGE_H */
