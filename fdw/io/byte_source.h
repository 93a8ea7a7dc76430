/*
 * byte_source.h
 *	  The callbacks that provide a table's files and their bytes.
 *
 * A "file" is any named sequence of bytes: a local file, an object in a store,
 * a large object or a program's output.  Sources know nothing of compression,
 * encodings or formats.  To add one, define a ByteSource, give it a
 * ByteSourceId, and enter it in source_registry.c.  Other layers call a source
 * only through listing.h, raw_file.h and privileges.h.
 */
#ifndef ROWNUM_IO_BYTE_SOURCE_H
#define ROWNUM_IO_BYTE_SOURCE_H

#include "fdw/io/file_list.h"

typedef struct ByteSource ByteSource;

/* An open file, before decompression.  A zero-initialized one is closed. */
typedef struct RawFile
{
	const ByteSource *source; /* NULL unless the file is open */
	const char *path;
	const FileList *files;
	const FileEntry *entry;

	/* The source's state, or a pointer to it; zeros before open_file */
	alignas(MAXIMUM_ALIGNOF) char state[16];
} RawFile;

/*
 * All callbacks are required.  One that can take long must check for
 * interrupts.  Any process of a parallel scan may open any listed file.
 */
struct ByteSource
{
	/* If false, each read must start where the previous one ended. */
	bool is_seekable;

	/* If false, opening a file again may yield other bytes. */
	bool is_repeatable;

	/*
	 * Raises an error unless the current user may set the option
	 * "option_name", of a table or a server, to "location".
	 */
	void (*check_privileges)(const char *option_name, const char *location);

	/*
	 * Adds the table's files to "builder", in any order, without opening them.
	 * With "missing_ok", skips whatever is inaccessible and reports nothing.
	 * It runs in a temporary memory context.
	 */
	void (*list_files)(const TableOptions *options, bool missing_ok,
					   FileListBuilder *builder);

	/*
	 * Called once for a list that will be scanned, to record whatever
	 * read_range needs besides versions.  Returns the list, which it may have
	 * enlarged with repalloc().
	 */
	FileList *(*capture_contents)(FileList *files);

	/*
	 * Opens raw->entry, by get_source_path().  With "is_sample", only
	 * read_unverified will be called, and failure returns false instead of
	 * raising an error.  The file must outlive the current subtransaction and
	 * memory context, as a cursor does.
	 */
	bool (*open_file)(RawFile *raw, bool is_sample);

	/*
	 * Closes the file.  It is also called during abort, and after open_file
	 * has failed, so it must not raise an error.
	 */
	void (*close_file)(RawFile *raw);

	/*
	 * Stores the bytes [start, end), which lie within the listed size, in
	 * "out".  Returns false unless they are those of the listed version.
	 */
	bool (*read_range)(RawFile *raw, char *out, uint64 start, uint64 end);

	/*
	 * Reads up to "length" bytes of any version, also past the listed size.
	 * Returns their count, which is 0 on failure.
	 */
	Size (*read_unverified)(const RawFile *raw, char *out, uint64 offset,
							Size length);

	/*
	 * Sets *current_size.  Returns false unless the file still starts with all
	 * of its listed bytes.
	 */
	bool (*verify_contents)(RawFile *raw, uint64 *current_size);

	/* Returns true if the open file still has the listed revision. */
	bool (*has_listed_revision)(const RawFile *raw);

	/*
	 * Returns when the entry's version was created, by the source's own clock.
	 * Unlike the mtime, a writer cannot choose it.
	 */
	struct timespec (*get_change_time)(const FileEntry *entry);
};

/* Raises the error for a file that changed while it was being read. */
[[noreturn]] extern void report_file_change(const char *path);

#endif /* ROWNUM_IO_BYTE_SOURCE_H */
