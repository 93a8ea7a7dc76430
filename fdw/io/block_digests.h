/*
 * block_digests.h
 *	  Proves that a file still has the bytes that it had when it was listed.
 *
 * Private to the local source.
 */
#ifndef ROWNUM_IO_BLOCK_DIGESTS_H
#define ROWNUM_IO_BLOCK_DIGESTS_H

#include "storage/fd.h"

#include "fdw/io/file_list.h"

/*
 * Hashes each block of the files that are likely to be appended to, within a
 * fixed budget, and sets their digests_offset.  The digests are stored at the
 * end of the list, which is reallocated and returned.
 */
extern FileList *add_block_digests(FileList *files);

/*
 * Reads the range [start, end) of an entry that has digests into "out", which
 * may be NULL.  Returns false unless its blocks are as they were listed.
 */
[[nodiscard]] extern bool read_verified_blocks(const FileList *files,
											   const FileEntry *entry,
											   File file, char *out,
											   uint64 start, uint64 end);

#endif /* ROWNUM_IO_BLOCK_DIGESTS_H */
