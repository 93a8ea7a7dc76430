/*
 * byte_source.c
 *	  Support functions for the implementations of ByteSource.
 */
#include "postgres.h"

#include "fdw/io/byte_source.h"

void
report_file_change(const char *path)
{
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("file \"%s\" changed while it was being read", path),
		errhint(
			"Run the statement again when the file is completely written."));
}
