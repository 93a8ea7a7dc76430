/*
 * file_identity.h
 *	  Identifies a listed file by its path, status and content.
 */
#ifndef ROWNUM_INGEST_FILE_IDENTITY_H
#define ROWNUM_INGEST_FILE_IDENTITY_H

#include "datatype/timestamp.h"
#include "utils/relcache.h"
#include "utils/uuid.h"

#include "fdw/io/listing.h"
#include "fdw/io/raw_file.h"

/* An XXH3-128 hash, in the bytes of a uuid */
typedef pg_uuid_t Digest;

/* The identity of a file that is known without opening it */
typedef struct StatCacheEntry
{
	Digest path;
	Digest status; /* of its FileVersion, size and mtime */
} StatCacheEntry;

typedef struct HashedFile
{
	FileList *file;				/* a list of only this file */
	StatCacheEntry cache_entry; /* as it was listed */
	Digest content;				/* of its bytes and its Hive values */
	Digest prefix; /* likewise, of its first "prefix_size" bytes */

	/* Any write after the hashing is certain to change the status. */
	bool is_settled;
	RawFile raw;
} HashedFile;

/* Returns true if the digests have the same bytes. */
static inline bool
digests_equal(const Digest *left, const Digest *right)
{
	return memcmp(left, right, sizeof(Digest)) == 0;
}

/* Returns the digests of the path and status of file number "file". */
extern StatCacheEntry make_stat_cache_entry(const FileList *files, int file);

/*
 * Returns when the file was last written: the earlier of its mtime and ctime.
 */
extern TimestampTz get_file_write_time(const FileList *files,
									   const FileEntry *entry);

/* Returns get_file_change_time() as a timestamp. */
extern TimestampTz get_file_ctime(const FileList *files,
								  const FileEntry *entry);

/* Returns "path" as text, escaped like a bytea if its encoding is invalid. */
extern Datum path_to_text(const char *path);

/* Hashes the columns and options of a foreign table.  A dump preserves it. */
extern Digest hash_table_definition(Relation table);

/*
 * Hashes a file, and in the same pass its first "prefix_size" bytes, or all of
 * them if it has fewer.  The file stays open until the current memory context
 * is reset.
 */
extern HashedFile *hashed_file_open(const FileList *files, int file,
									uint64 prefix_size);

/*
 * Returns true if the file ends in a newline, and false also if it is empty or
 * its compressed data is truncated.
 */
extern bool hashed_file_is_complete(const HashedFile *hashed,
									const TableOptions *options);

/* Raises an error unless the listed bytes are still those that were hashed. */
extern void hashed_file_check_unchanged(HashedFile *hashed);

#endif /* ROWNUM_INGEST_FILE_IDENTITY_H */
