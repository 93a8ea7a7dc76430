/*
 * confined_path.h
 *	  Accesses local paths without leaving a server's "directory".
 *
 * The first "root_length" bytes of a path name the directory, which is
 * trusted. The rest, which must not contain "..", is not: no symbolic link in
 * it is followed.  If "root_length" is 0, paths are unconfined and links are
 * followed.
 *
 * On failure these functions set errno.  Private to the local source.
 */
#ifndef ROWNUM_IO_CONFINED_PATH_H
#define ROWNUM_IO_CONFINED_PATH_H

#include <sys/stat.h>

#include "storage/fd.h"

/* Like lstat(), or stat() if unconfined.  Returns true on success. */
extern bool stat_confined_path(const char *path, Size root_length,
							   struct stat *status);

/* Like AllocateDir().  Returns NULL on failure. */
extern DIR *open_confined_directory(const char *path, Size root_length);

/* Opens a virtual file for reading.  Returns -1 on failure. */
extern File open_confined_file(const char *path, Size root_length);

#endif /* ROWNUM_IO_CONFINED_PATH_H */
