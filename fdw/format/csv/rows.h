/*
 * rows.h
 *	  Selects the records of a tokenized chunk that form the next batch.
 */
#ifndef ROWNUM_CSV_ROWS_H
#define ROWNUM_CSV_ROWS_H

#include "fdw/format/csv/backslashes.h"
#include "fdw/format/csv/chunks.h"

/* The rows of a batch, as references to the chunk's index */
typedef struct RecordSelection
{
	uint32 next_record;
	bool all_null; /* the batch is one blank line, with no fields to read */
	BackslashCheck backslash_check;		 /* cached result for this chunk */
	uint32 first_fields[BATCH_MAX_ROWS]; /* by row */

	/* For "fill_missing_fields" */
	bool has_short_rows;
	uint16 missing_counts[BATCH_MAX_ROWS]; /* by row, if has_short_rows */
} RecordSelection;

/*
 * Sets the batch's nrows and positions from the chunk's next records.  Stops
 * before an invalid record, and returns false if no row precedes it. Otherwise
 * an empty batch means that the chunk is exhausted.  Raises the errors that
 * "on_error" must not ignore, because later rows could be misread too.
 */
extern bool select_rows(const ChunkScan *scan, RecordSelection *selection,
						Batch *batch);

#endif /* ROWNUM_CSV_ROWS_H */
