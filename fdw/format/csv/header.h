/*
 * header.h
 *	  Reads the start of a file to bind a table's columns to its fields.
 */
#ifndef ROWNUM_CSV_HEADER_H
#define ROWNUM_CSV_HEADER_H

#include "fdw/format/csv/layout.h"

/*
 * Fills "layout" for files->files[file], which "input" has open.  If
 * layout->header is then not empty, input->index has that record.
 */
extern void read_file_header(FileLayout *layout, InputBuffer *input,
							 const FileList *files, int file);

#endif /* ROWNUM_CSV_HEADER_H */
