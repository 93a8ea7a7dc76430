/*
 * confined_path.c
 *	  Accesses local paths without leaving a server's "directory".
 *
 * A user who can write there can replace a directory with a symbolic link
 * offset any time, so checking a name before using it is a race.  Paths are
 * resolved with one openat() for each component instead.  PostgreSQL opens
 * files only by name, so its descriptor is kept only if it has the inode found
 * that way.
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "fdw/io/confined_path.h"

/* Opening must not block if the file was replaced with a FIFO. */
#define READ_FLAGS (O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | PG_BINARY)

static void
close_keeping_errno(int fd)
{
	int saved_errno = errno;

	close(fd);
	errno = saved_errno;
}

/* Opens the parent directory of "path", and sets *last_component. */
static int
open_parent(const char *path, Size root_length, const char **last_component)
{
	char *name = pstrdup(path);
	Size offset = root_length;
	int fd;
	char after_root = name[root_length];

	name[root_length] = '\0';
	fd = open(name, READ_FLAGS | O_DIRECTORY);
	name[root_length] = after_root;
	while (fd >= 0)
	{
		int parent = fd;
		Size length;

		offset += strspn(path + offset, "/");
		length = strcspn(path + offset, "/");
		if (path[offset + length] == '\0')
			break;
		name[offset + length] = '\0';
		fd = openat(parent, name + offset,
					READ_FLAGS | O_DIRECTORY | O_NOFOLLOW);
		close_keeping_errno(parent);
		offset += length;
	}
	*last_component = path[offset] == '\0' ? "." : path + offset;
	pfree(name);
	return fd;
}

bool
stat_confined_path(const char *path, Size root_length, struct stat *status)
{
	const char *name;
	int parent;
	bool found;

	if (root_length == 0)
		return stat(path, status) == 0;
	parent = open_parent(path, root_length, &name);
	if (parent < 0)
		return false;
	found = fstatat(parent, name, status, AT_SYMLINK_NOFOLLOW) == 0;
	close_keeping_errno(parent);
	return found;
}

/* Callers report this errno, since that of opening by name could reveal files
 * outside the directory. */
static bool
is_confined_path_readable(const char *path, Size root_length)
{
	const char *name;
	int parent = open_parent(path, root_length, &name);
	int fd;

	if (parent < 0)
		return false;
	fd = openat(parent, name, READ_FLAGS | O_NOFOLLOW);
	close_keeping_errno(parent);
	return fd >= 0 && close(fd) == 0;
}

/* Returns true if "fd" is the file offset the confined "path".  While a
 * descriptor is open, no other file can have its inode. */
static bool
is_confined_descriptor(int fd, const char *path, Size root_length)
{
	struct stat opened;
	struct stat resolved;

	return fd >= 0 && fstat(fd, &opened) == 0 &&
		   stat_confined_path(path, root_length, &resolved) &&
		   opened.st_dev == resolved.st_dev &&
		   opened.st_ino == resolved.st_ino;
}

DIR *
open_confined_directory(const char *path, Size root_length)
{
	DIR *dir;

	if (root_length > 0 && !is_confined_path_readable(path, root_length))
		return NULL;
	dir = AllocateDir(path);
	if (root_length == 0 ||
		(dir != NULL && is_confined_descriptor(dirfd(dir), path, root_length)))
		return dir;
	FreeDir(dir);
	errno = ESTALE;
	return NULL;
}

File
open_confined_file(const char *path, Size root_length)
{
	File file;

	if (root_length == 0)
		return PathNameOpenFile(path, READ_FLAGS);
	if (!is_confined_path_readable(path, root_length))
		return -1;
	file = PathNameOpenFile(path, READ_FLAGS | O_NOFOLLOW);
	if (file >= 0)
	{
		if (is_confined_descriptor(FileGetRawDesc(file), path, root_length))
			return file;
		FileClose(file);
	}
	errno = ESTALE;
	return -1;
}
