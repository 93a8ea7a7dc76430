/*
 * input_buffer.h
 *	  Reads ranges of one file at a time, and tokenizes them.
 *
 * Offsets count bytes of the file's text: decompressed, and in UTF-8.
 */
#ifndef ROWNUM_CSV_INPUT_BUFFER_H
#define ROWNUM_CSV_INPUT_BUFFER_H

#include "fdw/format/csv/tokenizer/tokenizer.h"
#include "fdw/io/text_stream.h"

typedef struct InputBuffer
{
	/* The open file */
	const char *path;
	RawFile raw;
	int encoding;	/* a pg_enc, or see is_utf16_encoding() */
	bool is_stream; /* its text can only be read sequentially */

	/* The last tokenized range.  Its data is valid until the next read. */
	CsvIndex index;

	uint32 max_record_size;

	/* An index has this many bytes after its range, unless the text ends. */
	uint32 min_lookahead;

	/* The rest is private to input_buffer.c, except "stream" and "memory". */
	int table_encoding;
	bool is_text_format;
	Compression compression;
	TextStream *stream;
	uint64 size; /* of the text; PG_UINT64_MAX until a stream ends */
	const CsvKernel *kernel;
	uint32 lookahead; /* bytes to read past a range, for its last record */
	char *buffer;
	Size buffer_size;
	uint64 loaded_start;
	uint64 loaded_end;
	void *index_memory;
	Size index_size;
	MemoryContext memory;
	MemoryContextCallback reset_callback;
} InputBuffer;

/* Creates a buffer.  Resetting the current memory context closes its file. */
extern InputBuffer *input_create(const TableOptions *options);

/*
 * Closes any open file, opens files->files[file], and detects its compression.
 * Raises an error if it has the signature of another format.
 */
extern void input_open(InputBuffer *input, const FileList *files, int file);

/* Closes the open file, if any. */
extern void input_close(InputBuffer *input);

/* Returns true if the file's text ends at or before "offset". */
extern bool input_at_end(InputBuffer *input, uint64 offset);

/*
 * Returns the bytes from "start" to "end", followed by CSV_PADDING readable
 * bytes.  The result is valid until the next read.
 */
extern const char *input_read(InputBuffer *input, uint64 start, uint64 end);

/*
 * Tokenizes the records that start at or after "start", which must be the
 * start of one, and before "end".  The index stops at CSV_NEEDS_MORE only for
 * a record that exceeds max_record_size.
 */
extern void input_tokenize(InputBuffer *input, const CsvDialect *dialect,
						   uint64 start, uint64 end);

/*
 * Guesses where the first record at or after "start" begins, tokenizes from
 * there, and returns that offset.  Returns "end" if it has no usable guess.
 */
extern uint64 input_speculate(InputBuffer *input, const CsvDialect *dialect,
							  uint64 start, uint64 end);

/* Returns true if the index ends in a record with no newline before EOF. */
extern bool input_has_unterminated_record(const InputBuffer *input);

/* Returns true if the text ends in a newline.  Reads all of a stream. */
extern bool input_ends_with_newline(InputBuffer *input);

/* Returns the file's byte for "invalid_byte", which is in the index's data. */
extern uint8 input_get_original_byte(const InputBuffer *input,
									 const char *invalid_byte);

/* Returns true if a record, finished or not, exceeds max_record_size. */
extern bool input_is_record_too_long(const InputBuffer *input, uint32 record);

#endif /* ROWNUM_CSV_INPUT_BUFFER_H */
