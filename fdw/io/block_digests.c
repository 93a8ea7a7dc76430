/*
 * block_digests.c
 *	  Proves that a file still has the bytes that it had when it was listed.
 *
 * The proof needs a pass over the file before the scan, which is worthwhile
 * only if the file is still being written.  So the pass is limited to recently
 * changed files, and to a few milliseconds for each listing.
 */
#include "postgres.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/wait_event.h"

#include "fdw/io/block_digests.h"
#include "fdw/io/local_version.h"

#define DIGEST_BLOCK_SIZE ((uint64) 64 * 1024)

#define MAX_DIGESTED_AGE_SECONDS 60
#define MAX_DIGESTED_BYTES ((uint64) 16 * 1024 * 1024)

/* Reads and hashes the block at "offset".  Returns false on a short read. */
static bool
hash_block(const FileEntry *entry, File file, uint64 offset, char *block,
		   uint64 *digest)
{
	int length = (int) Min(entry->size - offset, DIGEST_BLOCK_SIZE);

	CHECK_FOR_INTERRUPTS();
	if (FileRead(file, block, length, (off_t) offset,
				 WAIT_EVENT_COPY_FILE_READ) != length)
		return false;
	*digest = XXH3_64bits(block, length);
	return true;
}

/*
 * Makes the entry describe the version that is about to be hashed, since
 * walking a large directory takes time.  Returns false if it was replaced.
 */
static bool
refresh_entry(FileList *files, FileEntry *entry, File file)
{
	struct stat status;

	if (fstat(FileGetRawDesc(file), &status) != 0 ||
		!is_listed_file(entry, &status))
		return false;
	files->bytes += status.st_size - entry->size;
	set_entry_status(entry, &status);
	return true;
}

/* Appends a digest for each block of the file, or returns false. */
static bool
append_digests(const FileEntry *entry, File file, StringInfo digests)
{
	char block[DIGEST_BLOCK_SIZE];

	for (uint64 offset = 0; offset < entry->size; offset += DIGEST_BLOCK_SIZE)
	{
		uint64 digest;

		if (!hash_block(entry, file, offset, block, &digest))
			return false;
		appendBinaryStringInfo(digests, (const char *) &digest,
							   sizeof(digest));
	}
	return true;
}

/* No resource owner tracks "file", so this closes it after a cancel. */
static bool
append_digests_or_close(const FileEntry *entry, File file, StringInfo digests)
{
	volatile bool is_complete = false;

	PG_TRY();
	{
		is_complete = append_digests(entry, file, digests);
	}
	PG_CATCH();
	{
		FileClose(file);
		PG_RE_THROW();
	}
	PG_END_TRY();
	return is_complete;
}

FileList *
add_block_digests(FileList *files)
{
	time_t oldest = time(NULL) - MAX_DIGESTED_AGE_SECONDS;
	uint64 budget = MAX_DIGESTED_BYTES;
	Size base = MAXALIGN(files->size);
	StringInfoData digests;

	initStringInfo(&digests);

	/* The log that is being written usually sorts last. */
	for (int i = files->nfiles - 1; i >= 0; i--)
	{
		FileEntry *entry = &files->files[i];
		Size offset = base + digests.len;
		File file;

		CHECK_FOR_INTERRUPTS();
		if (get_entry_ctime(entry).tv_sec < oldest || entry->size > budget)
			continue;
		file = open_listed_file(files, i);
		if (file < 0)
			continue; /* the scan reports it, unless the file is pruned */
		if (refresh_entry(files, entry, file) && entry->size <= budget)
		{
			budget -= entry->size;
			if (append_digests_or_close(entry, file, &digests))
				entry->digests_offset = offset;
		}
		FileClose(file);
	}

	if (digests.len > 0)
	{
		files = repalloc(files, base + digests.len);
		files->size = base + digests.len;
		memcpy((char *) files + base, digests.data, digests.len);
	}
	pfree(digests.data);
	return files;
}

bool
read_verified_blocks(const FileList *files, const FileEntry *entry, File file,
					 char *out, uint64 start, uint64 end)
{
	const uint64 *digests =
		(const uint64 *) ((const char *) files + entry->digests_offset);
	char block[DIGEST_BLOCK_SIZE];

	Assert(entry->digests_offset != 0 && end <= entry->size);
	for (uint64 offset = start - start % DIGEST_BLOCK_SIZE; offset < end;
		 offset += DIGEST_BLOCK_SIZE)
	{
		uint64 first = Max(offset, start);
		uint64 digest;

		if (!hash_block(entry, file, offset, block, &digest) ||
			digest != digests[offset / DIGEST_BLOCK_SIZE])
			return false;
		if (out != NULL)
			memcpy(out + (first - start), block + (first - offset),
				   Min(offset + DIGEST_BLOCK_SIZE, end) - first);
	}
	return true;
}
