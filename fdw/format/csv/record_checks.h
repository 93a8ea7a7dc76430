/*
 * record_checks.h
 *	  Tests a tokenized record for size limits, quoting and encoding.
 */
#ifndef ROWNUM_CSV_RECORD_CHECKS_H
#define ROWNUM_CSV_RECORD_CHECKS_H

#include "fdw/format/csv/input_buffer.h"

/* Returns true if a record, finished or not, exceeds CSV_MAX_FIELDS. */
extern bool has_too_many_fields(const CsvIndex *index, uint32 record);

/* Returns true if a record, finished or not, exceeds neither size limit. */
extern bool is_record_within_limits(const InputBuffer *input, uint32 record);

/*
 * Returns the offset of a finished record's first quoting or encoding error,
 * and sets *is_invalid_byte for the latter.  Returns CSV_NO_OFFSET if it has
 * none, or is a comment.
 */
extern uint32 find_syntax_error(const InputBuffer *input, uint32 record,
								bool *is_invalid_byte);

/* Returns true if a finished record passes both of the preceding tests. */
extern bool is_record_well_formed(const InputBuffer *input, uint32 record);

#endif /* ROWNUM_CSV_RECORD_CHECKS_H */
