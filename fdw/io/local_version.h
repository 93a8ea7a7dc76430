/*
 * local_version.h
 *	  Relates file list entries to local files.  Private to the local source.
 *
 * The object ID of a local file is its device and inode, and the revision is
 * its ctime.
 */
#ifndef ROWNUM_IO_LOCAL_VERSION_H
#define ROWNUM_IO_LOCAL_VERSION_H

#include <sys/stat.h>

#include "fdw/io/confined_path.h"
#include "fdw/io/file_list.h"

/* Sets the size, mtime and version of "entry" from "status". */
static inline void
set_entry_status(FileEntry *entry, const struct stat *status)
{
	entry->size = status->st_size;
	entry->mtime = status->st_mtim;
	entry->version = (FileVersion) {
		.object_id = {status->st_dev, status->st_ino},
		.revision = {status->st_ctim.tv_sec, status->st_ctim.tv_nsec}};
}

/* Returns the ctime that the file had when it was listed. */
static inline struct timespec
get_entry_ctime(const FileEntry *entry)
{
	return (struct timespec) {.tv_sec = (time_t) entry->version.revision[0],
							  .tv_nsec = (long) entry->version.revision[1]};
}

/* Returns true if "status" describes the entry's file, in any revision. */
static inline bool
is_listed_file(const FileEntry *entry, const struct stat *status)
{
	return S_ISREG(status->st_mode) &&
		   (uint64) status->st_dev == entry->version.object_id[0] &&
		   (uint64) status->st_ino == entry->version.object_id[1];
}

/*
 * Opens a listed file, or returns -1 and sets errno.  PostgreSQL may reopen a
 * virtual file by name at any read, so check is_listed_file() after reading
 * and before exposing any byte.
 */
static inline File
open_listed_file(const FileList *list, int file)
{
	return open_confined_file(get_file_path(list, file), list->root_length);
}

#endif /* ROWNUM_IO_LOCAL_VERSION_H */
