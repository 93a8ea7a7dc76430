/*
 * local_listing.h
 *	  Expands a local path or wildcard pattern.  Private to the local source.
 */
#ifndef ROWNUM_IO_LOCAL_LISTING_H
#define ROWNUM_IO_LOCAL_LISTING_H

#include "fdw/io/file_list.h"

/* Implements ByteSource.list_files. */
extern void list_local_files(const TableOptions *options, bool missing_ok,
							 FileListBuilder *builder);

#endif /* ROWNUM_IO_LOCAL_LISTING_H */
