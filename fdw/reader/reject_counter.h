/*
 * reject_counter.h
 *	  Counts the rows that a scan rejects, and enforces "reject_limit".
 */
#ifndef ROWNUM_READER_REJECT_COUNTER_H
#define ROWNUM_READER_REJECT_COUNTER_H

#include "fdw/format/format.h"

/* Contains no pointers, so it can be in shared memory. */
typedef struct RejectCounter RejectCounter;

/* Returns the size in bytes of a counter for "file_count" files. */
extern Size reject_counter_get_size(int file_count);

/* Zeroes the counts.  "is_reported" suppresses the final notice. */
extern void reject_counter_init(RejectCounter *counter, int file_count,
								bool is_reported);

/*
 * Each process attaches before reading, and detaches at the end of the input.
 * The last one to detach reports the total.
 */
extern void reject_counter_attach(RejectCounter *counter);
extern void reject_counter_detach(RejectCounter *counter);

/* Counts a row.  Raises an error if the total exceeds "limit", unless -1. */
extern void reject_counter_add(RejectCounter *counter, int file,
							   const RejectedRow *reject, int64 limit);

/* Returns the count of one file's rejected rows, from all processes. */
extern uint64 reject_counter_get_file_count(RejectCounter *counter, int file);

/* Emits the notice about one rejected row, which must have a message. */
extern void report_rejected_row(const RejectedRow *reject);

/* Emits the notice about rejected rows, unless "row_count" is zero. */
extern void report_rejected_rows(uint64 row_count);

#endif /* ROWNUM_READER_REJECT_COUNTER_H */
