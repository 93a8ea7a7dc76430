/*
 * writer.h
 *	  Queues the changes to a target, and writes them in one statement.
 *
 * Rows have the target's layout.  Rows to be deleted or updated must already
 * be locked.
 */
#ifndef ROWNUM_APPLY_WRITER_H
#define ROWNUM_APPLY_WRITER_H

#include "merge/apply/counts.h"
#include "merge/apply/row_lock.h"

typedef struct TargetWriter TargetWriter;

/*
 * "key" and "columns" are the target attnums of the key and of all columns
 * that the batch sets, with the key's first.
 */
extern TargetWriter *writer_create(Relation target, List *key, List *columns);

/* Queues the deletion of "row_id", whose key is in "values". */
extern void writer_delete_row(TargetWriter *writer, TargetRowId row_id,
							  const Datum *values, const bool *nulls);

/*
 * Returns true if the rows differ in any byte, and adds the differing columns
 * to the UPDATE's SET list.
 */
extern bool writer_detect_changes(TargetWriter *writer, const Datum *values,
								  const bool *nulls, const Datum *old_values,
								  const bool *old_nulls);

/* Queues an update, for which writer_detect_changes() has returned true. */
extern void writer_update_row(TargetWriter *writer, TargetRowId row_id,
							  const Datum *values, const bool *nulls);

/* Queues an insertion.  The attnums in "absent" get their defaults. */
extern void writer_insert_row(TargetWriter *writer, const Datum *values,
							  const bool *nulls, const Bitmapset *absent);

/*
 * Writes the queued changes through SPI, and adds the rows inserted, updated
 * and deleted to "counts", which must be zero.
 */
extern void writer_finish(TargetWriter *writer, MergeCounts *counts);

#endif /* ROWNUM_APPLY_WRITER_H */
