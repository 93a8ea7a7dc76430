/*
 * reader.h
 *	  Reads a rownum foreign table's files into batches, in any format.
 *
 * The foreign scan, the pipeline and inference all read through this.  Callers
 * must check privileges.
 */
#ifndef ROWNUM_READER_READER_H
#define ROWNUM_READER_READER_H

#include "utils/relcache.h"

#include "base/position.h"
#include "fdw/format/format.h"
#include "fdw/io/listing.h"
#include "fdw/reader/reader_column.h"

typedef struct Reader Reader;

/*
 * Creates a reader in a child of the current memory context.  It lists the
 * table's files when it first needs them.
 */
extern Reader *reader_create(Relation table, const ReaderColumn *columns,
							 int ncolumns);

/*
 * The same without a relation.  "options" must outlive the reader.  A default
 * marker stays a NULL of length DEFAULT_MARKER_LENGTH.
 */
extern Reader *reader_create_from_options(TupleDesc table,
										  const TableOptions *options,
										  const ReaderColumn *columns,
										  int ncolumns);

/* Returns the batches' columns, in request order.  Deferred ones are text. */
extern TupleDesc reader_get_columns(const Reader *reader);

/* Returns true if the batch column needs reader_convert_deferred(). */
extern bool reader_is_deferred(const Reader *reader, int column);

/* Returns at least one row, valid until the next call, or NULL at the end. */
extern Batch *reader_next_batch(Reader *reader);

/* Returns the source text of a row of the current batch, if none was rejected.
 */
extern RawRecord reader_get_raw_record(const Reader *reader, int row);

/*
 * Converts a deferred value in the current memory context.  Must be called for
 * NULLs too, as a domain may reject them.  Works on rows that another process
 * read, and after the shared area is unmapped.
 */
extern Datum reader_convert_deferred(Reader *reader, int column, Datum text,
									 bool isnull, uint64 position);

/* Restarts the scan, unshared, on "files", which the caller keeps valid. */
extern void reader_set_files(Reader *reader, const FileList *files);

/*
 * Fills an element of "results" for each of the reader's files.  Every process
 * must have read to the end, and any shared area must still be mapped.
 */
extern void reader_get_file_results(Reader *reader, FileReadResult *results);

/* Returns the path of the file that contains the row at "position". */
extern const char *reader_get_path(Reader *reader, uint64 position);

/* Returns true if the column is optional, and missing from that file. */
extern bool reader_is_column_missing(Reader *reader, uint64 position,
									 AttrNumber attnum);

/* Returns the first file that lacks this optional column, or nullptr. */
extern const char *reader_find_file_without_column(Reader *reader,
												   AttrNumber attnum);

/* Called in a memory context that is reset for each batch */
typedef void (*RejectSink)(const RejectedRow *reject, void *argument);

/* Passes every rejected row to "sink".  The options must ignore errors. */
extern void reader_list_rejects(Reader *reader, RejectSink sink,
								void *argument);

/* Makes the reader keep the notes that it skips at the end of a file. */
extern void reader_collect_notes(Reader *reader);

/* Returns this process's first notes and sets *file, or returns nullptr. */
extern const char *reader_get_notes(const Reader *reader, int *file);

/* Estimates the total size of the files after decompression. */
extern uint64 reader_estimate_bytes(Reader *reader);

/* Restarts the scan, on the same list of files. */
extern void reader_rescan(Reader *reader);

/* Closes any open file, and frees the reader. */
extern void reader_end(Reader *reader);

/* Returns true if parallel workers may convert the reader's columns. */
extern bool reader_is_parallel_safe(const Reader *reader);

/*
 * In a parallel scan, the leader initializes an area of the returned size with
 * reader_share(), and does so again before each rescan.  Each worker creates
 * its own reader and calls reader_attach().  No process waits for one that is
 * outside reader_next_batch().
 */
extern Size reader_get_shared_size(Reader *reader);
extern void reader_share(Reader *reader, void *area);
extern void reader_attach(Reader *reader, void *area);

#endif /* ROWNUM_READER_READER_H */
