/*
 * header_fields.h
 *	  Reads the headers of files without reading their rows.
 */
#ifndef ROWNUM_READER_HEADER_FIELDS_H
#define ROWNUM_READER_HEADER_FIELDS_H

#include "utils/relcache.h"

#include "fdw/io/listing.h"

typedef struct HeaderField
{
	char *name;	  /* unquoted, in the server encoding; may be blank */
	bool is_read; /* the foreign table has a column for it */
} HeaderField;

/*
 * Returns the HeaderFields of files->files[file] in header order, or NIL if
 * the file is empty or "table" binds its columns by position.  Raises the
 * error that a scan would for an invalid header.  Checks no privileges.
 */
extern List *read_header_fields(Relation table, const FileList *files,
								int file);

/*
 * Raises the error that a scan would for the first of "files" with an invalid
 * header.  Does nothing if columns are bound by position.
 */
extern void check_file_headers(TupleDesc table, const TableOptions *options,
							   const FileList *files);

#endif /* ROWNUM_READER_HEADER_FIELDS_H */
