/*
 * decompress.h
 *	  Decompresses gzip, zstd and xz, from one buffer to another.
 */
#ifndef ROWNUM_IO_DECOMPRESS_H
#define ROWNUM_IO_DECOMPRESS_H

#include "fdw/io/signatures.h"

typedef struct Decompressor Decompressor;

/* The part of a buffer that remains to be read or filled */
typedef struct ByteCursor
{
	char *next;
	Size left;
} ByteCursor;

/* Consumes "count" bytes. */
static inline void
byte_cursor_advance(ByteCursor *cursor, Size count)
{
	Assert(count <= cursor->left);
	cursor->next += count;
	cursor->left -= count;
}

/* Returns a decompressor that is freed with the current memory context. */
extern Decompressor *decompressor_create(void);

/* Resets it for a new file.  With COMPRESSION_NONE, it copies its input. */
extern void decompressor_start(Decompressor *decompressor,
							   Compression compression);

/*
 * Advances "in" and "out" until either is exhausted, or a member or frame
 * ends.  Returns NULL, or an error message for invalid data.
 */
extern const char *decompressor_run(Decompressor *decompressor, ByteCursor *in,
									ByteCursor *out);

/* Returns true if the input so far is a complete compressed file. */
extern bool decompressor_is_complete(const Decompressor *decompressor);

/* The only error messages that a well-formed file can cause */
extern const char zstd_window_error[];
extern const char xz_dictionary_error[];

#endif /* ROWNUM_IO_DECOMPRESS_H */
