/*
 * local_listing.c
 *	  Expands a local path or wildcard pattern, and walks directories.
 *
 * Wildcards are expanded here, a path component at a time, because glob(3)
 * cannot be canceled, and cannot prefer a literal name where one exists.
 */
#include "postgres.h"

#include <fnmatch.h>

#include "miscadmin.h"

#include "fdw/io/file_names.h"
#include "fdw/io/local_listing.h"
#include "fdw/io/local_version.h"

/* An error level that, unlike DEBUG5, can never reach the client */
#define SILENT_LEVEL (DEBUG5 - 1)

#define WILDCARDS "*?["

/* Files of a directory that are not read */
typedef struct SkippedFiles
{
	int64 count;
	const char *first_path; /* in byte order */
} SkippedFiles;

typedef struct DirectoryWalk
{
	FileListBuilder *builder;
	SkippedFiles other_formats;
	Size root_length; /* see confined_path.h */
	int error_level;  /* for ereport(), if a path is inaccessible */
} DirectoryWalk;

/* The directories that enclose the current path, innermost first */
typedef struct AncestorDirectory
{
	const struct stat *status;
	const struct AncestorDirectory *parent;
} AncestorDirectory;

static char *
join_path(const char *directory, const char *name)
{
	return psprintf("%s%s%s", directory,
					directory[strlen(directory) - 1] == '/' ? "" : "/", name);
}

/* Returns true if "path" exists, even as a broken symbolic link. */
static bool
path_exists(const DirectoryWalk *walk, const char *path)
{
	struct stat status;

	if (walk->root_length > 0
			? stat_confined_path(path, walk->root_length, &status)
			: lstat(path, &status) == 0)
		return true;
	if (errno != ENOENT && errno != ENOTDIR)
		ereport(
			walk->error_level, errcode_for_file_access(),
			errmsg("could not access \"%s\": %m", path),
			errhint(
				"The server's operating system user must be able to reach it."));
	return false;
}

/* Like stat(), but rejects a symbolic link below a server's "directory". */
static bool
stat_path(const DirectoryWalk *walk, const char *path, struct stat *status)
{
	if (!stat_confined_path(path, walk->root_length, status))
		return false;
	if (!S_ISLNK(status->st_mode))
		return true;
	ereport(
		walk->error_level, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
		errmsg("cannot follow symbolic link \"%s\"", path),
		errdetail("Links are not followed below a server's \"directory\"."));
	errno = ELOOP;
	return false;
}

/* Reads all names at once, so that a deep walk holds no descriptors. */
static List *
read_directory_names(const DirectoryWalk *walk, const char *directory)
{
	DIR *dir = open_confined_directory(directory, walk->root_length);
	List *names = NIL;
	const struct dirent *entry;

	while ((entry = ReadDirExtended(dir, directory, walk->error_level)) !=
		   NULL)
	{
		CHECK_FOR_INTERRUPTS();
		if (strcmp(entry->d_name, ".") != 0 &&
			strcmp(entry->d_name, "..") != 0)
			names = lappend(names, pstrdup(entry->d_name));
	}
	FreeDir(dir);
	return names;
}

static void
add_file(DirectoryWalk *walk, const char *path, const struct stat *status)
{
	FileEntry entry = {};

	if (!S_ISREG(status->st_mode))
	{
		ereport(walk->error_level, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a regular file", path));
		return;
	}
	set_entry_status(&entry, status);
	file_list_add(walk->builder, path, &entry);
}

static void
report_missing(const DirectoryWalk *walk, const char *path)
{
	ereport(
		walk->error_level, errcode_for_file_access(),
		errmsg("could not find file or directory \"%s\": %m", path),
		errhint(
			"The path is read on the database server, not on the client."));
}

/*
 * Reports a path that stat_path() has failed on.  A broken link matters only
 * if its name is that of a data file or a Hive directory.
 */
static void
report_inaccessible(const DirectoryWalk *walk, const char *path)
{
	const char *name = strrchr(path, '/') + 1;

	if ((errno != ENOENT && errno != ELOOP) || strchr(name, '=') != NULL ||
		classify_file_name(name) == FILE_NAME_DELIMITED)
		report_missing(walk, path);
}

static void
count_skipped_file(SkippedFiles *skipped, const char *path)
{
	if (skipped->count++ == 0 || strcmp(path, skipped->first_path) < 0)
		skipped->first_path = pstrdup(path);
}

/* Adds a file that was found in a directory, if it has a data file's name. */
static void
add_file_by_name(DirectoryWalk *walk, const char *path, const char *name,
				 const struct stat *status)
{
	FileNameKind kind = classify_file_name(name);

	if (kind == FILE_NAME_DELIMITED)
		add_file(walk, path, status);
	else if (kind == FILE_NAME_OTHER_FORMAT)
		count_skipped_file(&walk->other_formats, path);
}

static void
report_skipped_files(const DirectoryWalk *walk)
{
	const SkippedFiles *skipped = &walk->other_formats;
	bool is_empty = walk->builder->files == NIL;

	if (skipped->count == 0)
		return;
	ereport(
		is_empty ? ERROR : WARNING,
		errcode(is_empty ? ERRCODE_WRONG_OBJECT_TYPE : ERRCODE_WARNING),
		skipped->count == 1
			? errmsg("data file \"%s\" is not read", skipped->first_path)
			: errmsg("%lld data files are not read, including \"%s\"",
					 (long long) skipped->count, skipped->first_path),
		errdetail(
			"In a directory, only .csv, .tsv, .txt, .psv and .tab files and numbered files with no suffix are read."),
		errhint(
			"If it holds delimited text, name it or match it with a wildcard in the option \"filename\". Otherwise convert it to CSV, or move it out of the directory."));
}

static void
add_directory(DirectoryWalk *walk, const char *directory,
			  const struct stat *directory_status,
			  const AncestorDirectory *parent)
{
	AncestorDirectory self = {directory_status, parent};
	List *names;
	ListCell *cell;

	check_stack_depth();

	/* A link to an ancestor leads only to files that the walk finds anyway. */
	for (; parent != NULL; parent = parent->parent)
	{
		if (parent->status->st_dev == directory_status->st_dev &&
			parent->status->st_ino == directory_status->st_ino)
			return;
	}

	names = read_directory_names(walk, directory);
	foreach(cell, names)
	{
		const char *name = lfirst(cell);
		struct stat status;
		char *path;

		CHECK_FOR_INTERRUPTS();
		if (is_hidden_name(name))
			continue;
		path = join_path(directory, name);
		if (!stat_path(walk, path, &status))
			report_inaccessible(walk, path);
		else if (S_ISDIR(status.st_mode))
			add_directory(walk, path, &status, &self);
		else
			add_file_by_name(walk, path, name, &status);
		pfree(path);
	}
	list_free_deep(names);
}

/*
 * Adds the matches of "pattern" below "path": a file of any name, or the data
 * files of a directory.  If "past_wildcard", "path" is itself a match of a
 * wildcard, and need not contain the rest of the pattern.
 */
static void
add_matches(DirectoryWalk *walk, const char *path, const char *pattern,
			bool past_wildcard)
{
	struct stat status;
	char *component;
	char *literal;
	const char *rest;
	ListCell *cell;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();

	if (!stat_path(walk, path, &status))
	{
		if (!past_wildcard || *pattern == '\0')
			report_missing(walk, path);
		else
			report_inaccessible(walk, path);
		return;
	}
	if (*pattern == '\0')
	{
		if (S_ISDIR(status.st_mode))
			add_directory(walk, path, &status, NULL);
		else
			add_file(walk, path, &status);
		return;
	}
	if (past_wildcard && !S_ISDIR(status.st_mode))
		return;

	pattern += strspn(pattern, "/");
	component = pnstrdup(pattern, strcspn(pattern, "/"));
	rest = pattern + strlen(component);
	literal = join_path(path, component);

	if (strcmp(component, ".") == 0)
		add_matches(walk, path, rest, past_wildcard);
	else if (path_exists(walk, literal))
		add_matches(walk, literal, rest, past_wildcard);
	else if (strpbrk(component, WILDCARDS) == NULL)
	{
		if (!past_wildcard)
			report_missing(walk, psprintf("%s%s", literal, rest));
	}
	else if (strcmp(component, "**") == 0)
		ereport(
			walk->error_level, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("wildcard \"**\" is not supported"),
			errhint(
				"Name the directory \"%s\" to read the files in it and below it.",
				path));
	else
	{
		List *names = read_directory_names(walk, path);

		foreach(cell, names)
		{
			const char *name = lfirst(cell);

			CHECK_FOR_INTERRUPTS();

			/* As in the shell, only an explicit prefix matches hidden names.
			 */
			if ((!is_hidden_name(name) || name[0] == component[0]) &&
				fnmatch(component, name, 0) == 0)
				add_matches(walk, join_path(path, name), rest, true);
		}
		list_free_deep(names);
	}
}

/* The usual case, a normalized path of one file, needs only one stat(). */
static void
add_absolute_path(DirectoryWalk *walk, const char *path)
{
	struct stat status;

	if (strstr(path, "//") == NULL && strstr(path, "/./") == NULL &&
		stat(path, &status) == 0 && S_ISREG(status.st_mode))
		add_file(walk, path, &status);
	else
		add_matches(walk, "/", path, false);
}

/* Validates "filename" against the server's "directory", and expands it. */
static void
add_filename(DirectoryWalk *walk, const char *directory, const char *filename)
{
	if (directory == NULL && !is_absolute_path(filename))
		ereport(
			walk->error_level, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("path \"%s\" is not absolute", filename),
			errhint(
				"Give an absolute path on the database server, or use a foreign server that has the option \"directory\"."));
	else if (directory == NULL)
		add_absolute_path(walk, filename);
	else if (is_absolute_path(filename))
		ereport(
			walk->error_level, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg(
				"absolute path \"%s\" is not allowed on a server with a \"directory\"",
				filename),
			errhint("Give a path relative to \"%s\".", directory));
	else if (strstr(psprintf("/%s/", filename), "/../") != NULL)
		ereport(
			walk->error_level, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("path \"%s\" cannot contain \"..\"", filename),
			errdetail(
				"Nothing outside the server's \"directory\" can be read."));
	else
	{
		char *start = pstrdup(directory);

		walk->root_length = strlen(start);
		while (walk->root_length > 1 && start[walk->root_length - 1] == '/')
			start[--walk->root_length] = '\0';
		add_matches(walk, start, filename, false);
	}
}

void
list_local_files(const TableOptions *options, bool missing_ok,
				 FileListBuilder *builder)
{
	DirectoryWalk walk = {.builder = builder,
						  .error_level = missing_ok ? SILENT_LEVEL : ERROR};

	add_filename(&walk, options->directory, options->filename);
	builder->root_length = walk.root_length;
	if (!missing_ok)
		report_skipped_files(&walk);
}
