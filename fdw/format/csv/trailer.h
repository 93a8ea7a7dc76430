/*
 * trailer.h
 *	  Removes the footer and the notes that follow a file's last row.
 */
#ifndef ROWNUM_CSV_TRAILER_H
#define ROWNUM_CSV_TRAILER_H

#include "fdw/format/csv/layout.h"

/*
 * input->index has the records that start from "start" to offset "end".
 * If the file's trailer begins among them, removes it and returns true.
 * "follows_empty_line" is true if only skipped records lie between an empty
 * line and "start".  Sets scan->notes.
 */
extern bool remove_trailer(FormatScan *scan, const FileLayout *layout,
						   InputBuffer *input, RecordLocation start,
						   uint64 end, bool follows_empty_line);

/* Returns true if a well-formed record matches the option "footer". */
extern bool matches_footer(const TableOptions *options, const CsvIndex *index,
						   uint32 record);

/* Returns the index of the last row before "end_record" plus one, or 0. */
extern uint32 count_records_through_last_row(const FileLayout *layout,
											 const InputBuffer *input,
											 uint32 end_record);

/*
 * Returns the first record from "record" on that is an empty line which notes
 * may follow, or index->nrecords.
 */
extern uint32 find_empty_line(const FileLayout *layout, const CsvIndex *index,
							  uint32 record);

#endif /* ROWNUM_CSV_TRAILER_H */
