/*
 * local_source.h
 *	  The byte source for the server's file system.
 */
#ifndef ROWNUM_IO_LOCAL_SOURCE_H
#define ROWNUM_IO_LOCAL_SOURCE_H

#include "fdw/io/byte_source.h"

extern const ByteSource local_byte_source;

#endif /* ROWNUM_IO_LOCAL_SOURCE_H */
