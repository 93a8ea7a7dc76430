/*
 * text_stream.h
 *	  Decompresses a file and converts it to UTF-8, from start to end.
 */
#ifndef ROWNUM_IO_TEXT_STREAM_H
#define ROWNUM_IO_TEXT_STREAM_H

#include "fdw/io/raw_file.h"
#include "fdw/io/signatures.h"

/* The capacity that guarantees text_stream_read() at least one character */
#define TEXT_STREAM_MIN_CAPACITY 64

typedef struct TextStream TextStream;

/*
 * Returns a stream that reads whichever file is open in "raw".  It is freed
 * with the current memory context.
 */
extern TextStream *text_stream_create(RawFile *raw);

/* Starts or restarts at the first byte of the open file. */
extern void text_stream_start(TextStream *stream, Compression compression,
							  int encoding);

/*
 * Returns the count of bytes stored in "out", which is zero only at the end.
 * An unconvertible character becomes a placeholder that is invalid UTF-8, so
 * that validation reports it with its row.
 */
extern Size text_stream_read(TextStream *stream, char *out, Size capacity);

/* Returns the offset in the raw file that the stream has reached. */
extern uint64 text_stream_get_offset(const TextStream *stream);

/*
 * Returns the first byte of the character that "placeholder" replaced or, for
 * an unpaired UTF-16 surrogate, its high byte.
 */
extern uint8 text_stream_get_original_byte(const char *placeholder);

/*
 * Returns a copy of converted text with the original byte for each
 * placeholder, and updates *length.
 */
extern char *text_stream_restore_bytes(const char *text, uint32 *length);

#endif /* ROWNUM_IO_TEXT_STREAM_H */
