/*
 * raw_file.h
 *	  Reads the bytes that a file had when it was listed, from any source.
 */
#ifndef ROWNUM_IO_RAW_FILE_H
#define ROWNUM_IO_RAW_FILE_H

#include "fdw/io/byte_source.h"

/* Arranges to close "raw" when the current memory context is reset. */
extern void raw_file_close_with_context(RawFile *raw);

/* Returns a closed file that is closed again when its memory is freed. */
extern RawFile *raw_file_create(void);

/*
 * Opens file number "file" of "files", which must outlive it, into "raw",
 * which must be closed.  The caller must close it, also after an error.
 */
extern void raw_file_open(RawFile *raw, const FileList *files, int file);

/*
 * Initializes and opens "raw" for raw_file_read_unverified() only.  Returns
 * false, with the file closed, if it is unreadable or its source is not
 * repeatable.
 */
[[nodiscard]] extern bool
raw_file_open_sample(RawFile *raw, const FileList *files, int file);

/* Closes the file if it is open.  Its path and entry stay valid. */
extern void raw_file_close(RawFile *raw);

/*
 * Stores the bytes [start, end), which lie within the listed size, in "out".
 * Raises an error unless they are those of the listed version.
 */
extern void raw_file_read(RawFile *raw, char *out, uint64 start, uint64 end);

/*
 * Reads up to "length" bytes of any version of the file.  Returns their count,
 * which is 0 on failure.
 */
extern Size raw_file_read_unverified(const RawFile *raw, char *out,
									 uint64 offset, Size length);

/*
 * Returns true if the file was appended to since it was listed.  Raises an
 * error for any other change, including growth that may be a rewrite.
 */
extern bool raw_file_has_grown(RawFile *raw);

/* Returns true if the first byte after the listed size is a newline. */
extern bool raw_file_continues_with_newline(const RawFile *raw);

/* Returns true if the file still has the listed FileVersion.revision. */
extern bool raw_file_has_listed_revision(const RawFile *raw);

/* Raises the error for a file that changed while it was being read. */
[[noreturn]] extern void raw_file_report_change(const RawFile *raw);

/* Returns true from raw_file_open() until raw_file_close(). */
static inline bool
raw_file_is_open(const RawFile *raw)
{
	return raw->source != NULL;
}

#endif /* ROWNUM_IO_RAW_FILE_H */
