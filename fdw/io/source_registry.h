/*
 * source_registry.h
 *	  Selects the byte source of a table or a file list.
 */
#ifndef ROWNUM_IO_SOURCE_REGISTRY_H
#define ROWNUM_IO_SOURCE_REGISTRY_H

#include "fdw/io/byte_source.h"

/*
 * Returns the source that provides the files of a table with "options". During
 * validation, only one of "directory" and "filename" is set.
 */
extern ByteSourceId select_byte_source(const TableOptions *options);

/* Returns the callbacks of a source. */
extern const ByteSource *get_byte_source(ByteSourceId id);

#endif /* ROWNUM_IO_SOURCE_REGISTRY_H */
