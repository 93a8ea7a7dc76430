/*
 * file_list.h
 *	  The list of files that a table reads, from any byte source.
 */
#ifndef ROWNUM_IO_FILE_LIST_H
#define ROWNUM_IO_FILE_LIST_H

#include <time.h>

#include "nodes/pg_list.h"

#include "fdw/options/options.h"

/* Identifies a ByteSource in shared memory, where a pointer cannot */
typedef enum ByteSourceId
{
	BYTE_SOURCE_LOCAL
} ByteSourceId;

/* The start of a record in a file's text, decompressed and in UTF-8 */
typedef struct RecordLocation
{
	uint64 offset;
	uint64 line;
} RecordLocation;

/* The combined result of all processes of a scan for one file */
typedef struct FileReadResult
{
	/*
	 * The location after the last record that ended in a newline.  It is the
	 * file's resume_at if no record was read.
	 */
	RecordLocation end;

	/* A row with no newline starts at "end", and was returned or rejected. */
	bool has_unterminated_row;
	uint64 rejected_count;
} FileReadResult;

/*
 * Identifies one state of a file.  Only the byte source interprets the values;
 * other code may compare or hash them.  Ingest stores such a hash, so a source
 * must never change their meaning.
 */
typedef struct FileVersion
{
	uint64 object_id[2]; /* changes when the file is replaced */
	uint64 revision[2];	 /* changes with every write */
} FileVersion;

/* Identifies a member of a zip archive.  It is all zeros for other files. */
typedef struct ArchiveMember
{
	int number;			/* from 1, in the order of the archive's data */
	uint64 data_offset; /* in the archive, after the local header */
	uint64 text_size;	/* as the central directory declares it */
	uint64 share;		/* of the archive's size, in proportion; at least 1 */
	Size archive_path_offset; /* from the start of the list */
} ArchiveMember;

/*
 * A file as it was when it was listed.  A member of a zip archive has its own
 * path, below the archive's, and otherwise describes the archive.
 */
typedef struct FileEntry
{
	uint64 size;
	struct timespec mtime;
	FileVersion version;
	Size path_offset;  /* from the start of the list */
	int listing_index; /* in the full list that this entry came from */
	ArchiveMember member;

	/* Set by ByteSource.capture_contents, for the source's own use, or 0 */
	uint64 fingerprint;
	Size digests_offset; /* from the start of the list */

	/*
	 * Zeros, or an earlier read's FileReadResult.end for a prefix of the same
	 * bytes, which the owner of a list may set.  A reader then binds the
	 * header as usual, and skips the records before this one.
	 */
	RecordLocation resume_at;
} FileEntry;

/* One allocation with no pointers, so it can be copied to shared memory */
typedef struct FileList
{
	Size size;	  /* of this allocation */
	uint64 bytes; /* the sum of get_entry_bytes() */
	ByteSourceId source_id;
	Size root_length;	 /* of the server's "directory" in each path, or 0 */
	bool is_append_only; /* growth counts as an append without proof */
	bool is_verified_by_caller; /* see list_files_unopened() */
	bool has_several_readers;	/* independent scans must see the same rows */
	int nfiles;
	FileEntry files[FLEXIBLE_ARRAY_MEMBER]; /* in "file_order" */
} FileList;

/* Collects the files that a byte source finds.  Zero-initialize it. */
typedef struct FileListBuilder
{
	List *files;	  /* private to file_list.c */
	Size root_length; /* the source sets it; see FileList */
} FileListBuilder;

/*
 * Adds copies of "path" and "entry", whose size, mtime and version must be
 * set.  Raises an error if there are too many files.
 */
extern void file_list_add(FileListBuilder *builder, const char *path,
						  const FileEntry *entry);

/* Returns the builder's files, sorted, in the current memory context. */
extern FileList *file_list_build(FileListBuilder *builder, FileOrder order);

/* Returns a list of the files at "indexes", without their block digests. */
extern FileList *file_list_copy_subset(const FileList *list,
									   const int *indexes, int index_count);

/*
 * Returns a copy of "list" that has the files of "builder" in their order
 * there.  Their entries must be copies from "list", except for "member".
 */
extern FileList *file_list_replace_files(const FileList *list,
										 const FileListBuilder *builder);

/* Sorts the builder's files from index "first" on, which have one mtime. */
extern void file_list_sort_tail(FileListBuilder *builder, int first,
								FileOrder order);

/* Returns the path of file number "file", which points into "list". */
static inline const char *
get_file_path(const FileList *list, int file)
{
	Assert(file >= 0 && file < list->nfiles);
	return (const char *) list + list->files[file].path_offset;
}

/* Returns the path by which the byte source knows a file or its archive. */
static inline const char *
get_source_path(const FileList *list, const FileEntry *entry)
{
	return (const char *) list + (entry->member.number > 0
									  ? entry->member.archive_path_offset
									  : entry->path_offset);
}

/* Returns the size of a file, or a member's share of its archive's size. */
static inline uint64
get_entry_bytes(const FileEntry *entry)
{
	return entry->member.number > 0 ? entry->member.share : entry->size;
}

#endif /* ROWNUM_IO_FILE_LIST_H */
