/*
 * chunks.h
 *	  Distributes a table's files among processes, one chunk at a time.
 */
#ifndef ROWNUM_CSV_CHUNKS_H
#define ROWNUM_CSV_CHUNKS_H

#include "nodes/bitmapset.h"

#include "fdw/format/csv/layout.h"

/* One process's position in the chunk queue */
typedef struct ChunkScan
{
	FormatScan base;
	InputBuffer *input; /* its index has the chunk's records */
	FileLayout *layout;
	Oid relid;	 /* for the progress report, or InvalidOid */
	uint64 line; /* of the chunk's first record */

	/* The rest is private to chunks.c. */
	uint64 first_chunk; /* queue index of the current file's first chunk */
	RecordLocation first_record; /* to be read from the open file */
	bool in_stream; /* this process is reading the open file as a stream */
	RecordLocation stream_next; /* the stream's next record */
	uint64 stream_counted;		/* its bytes that were reported as progress */

	/* The listing_index of each file whose unterminated row was returned */
	Bitmapset *read_to_end;
} ChunkScan;

/* The FormatRoutine callbacks of the same names */
extern Size csv_get_queue_size(const FileList *files);
extern void csv_init_queue(void *area, const FileList *files);
extern FileReadResult csv_get_file_result(const void *area, int file);

/* Closes the open file, and prepares to read a queue from its start. */
extern void chunk_scan_reset(ChunkScan *scan);

/* Claims and tokenizes a chunk.  Returns false if none is left. */
extern bool chunk_scan_next(ChunkScan *scan);

#endif /* ROWNUM_CSV_CHUNKS_H */
