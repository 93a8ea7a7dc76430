/*
 * column_stage.h
 *	  The pipeline stages that turn the fields of a RelationInput into the
 *	  engine's columns.
 */
#ifndef ROWNUM_PIPELINE_COLUMN_STAGE_H
#define ROWNUM_PIPELINE_COLUMN_STAGE_H

#include "base/batch_sink.h"
#include "query/pipeline/field_origins.h"
#include "query/pipeline/metadata.h"
#include "query/pipeline/relation_input.h"

/*
 * The stage that checks for NULL keys, applies casts, and computes file
 * indexes and absence flags.
 */
typedef struct ColumnStage
{
	BatchSink sink;
	const RelationInput *input;
	BatchSink *ranked_output;
	BatchSink *unranked_output;

	Batch
		*computed; /* computed vectors, and NULLs for other inputs' columns */
	Batch view;	   /* the output: vectors of "computed" and of the input */

	/* If "input" is a query, the caller sets these before the first batch. */
	FileIndexMap *file_indexes;		 /* for COLUMN_FILE_INDEX */
	OriginResolver *origin_resolver; /* for COLUMN_ABSENCE_FLAG */
} ColumnStage;

/*
 * Returns a stage that consumes the fields of "input", and produces batches
 * with the columns of "layout".  The rows of an unranked input go to
 * "unranked_output", as do copies of the rows that COLUMN_KEEP_NULL_ROWS
 * selects.  All others go to "ranked_output".
 */
extern ColumnStage *create_column_stage(const RelationInput *input,
										TupleDesc layout,
										BatchSink *ranked_output,
										BatchSink *unranked_output);

/*
 * Returns a stage that computes the virtual generated columns in the batches
 * of input->reader, and passes the batches to "output".  input->virtuals must
 * be set.
 */
extern BatchSink *create_virtual_column_stage(const RelationInput *input,
											  BatchSink *output);

#endif /* ROWNUM_PIPELINE_COLUMN_STAGE_H */
