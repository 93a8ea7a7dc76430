/*
 * file_ending.h
 *	  Inspects the end of a delimited file, which may still be growing.
 */
#ifndef ROWNUM_CSV_FILE_ENDING_H
#define ROWNUM_CSV_FILE_ENDING_H

#include "fdw/format/format.h"

/* The FormatRoutine callbacks of the same names */
extern bool csv_is_complete(const TableOptions *options, const FileList *files,
							int file);
extern uint64 csv_find_end_offset(const TableOptions *options,
								  const FileList *files, int file,
								  uint64 offset);
extern bool csv_continues_record(const TableOptions *options,
								 const FileList *files, int file,
								 uint64 offset);

#endif /* ROWNUM_CSV_FILE_ENDING_H */
