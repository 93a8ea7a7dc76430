/*
 * source_registry.c
 *	  Selects the byte source of a table or a file list.
 *
 * This is the only file that names the implementations.
 */
#include "postgres.h"

#include "fdw/io/local_source.h"
#include "fdw/io/source_registry.h"

static const ByteSource *const byte_sources[] = {
	[BYTE_SOURCE_LOCAL] = &local_byte_source,
};

ByteSourceId
select_byte_source(const TableOptions *options)
{
	/* Every "filename" is a path in the server's file system. */
	return BYTE_SOURCE_LOCAL;
}

const ByteSource *
get_byte_source(ByteSourceId id)
{
	Assert(id < lengthof(byte_sources));
	return byte_sources[id];
}
