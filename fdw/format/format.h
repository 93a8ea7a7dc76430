/*
 * format.h
 *	  The callbacks that implement a file format.
 *
 * A format turns the bytes of listed files into rows.  It reads through
 * fdw/io, and never calls the reader.  The reader adds what all formats share:
 * type conversion, metadata and Hive partition columns, and rejected rows.
 * fdw/reader/format_registry.c selects a table's format.
 *
 * A scan makes one indirect call per batch, and one per column of each batch.
 */
#ifndef ROWNUM_FORMAT_FORMAT_H
#define ROWNUM_FORMAT_FORMAT_H

#include "access/tupdesc.h"

#include "base/batch.h"
#include "fdw/io/file_list.h"
#include "fdw/options/options.h"

/* Special values of FormatScan.column_fields */
constexpr int FIELD_MISSING = -1;  /* an optional column that the file lacks */
constexpr int FIELD_EXTERNAL = -2; /* metadata, Hive, generated or dropped */

/* fill_column() stores a default marker as a NULL of this length. */
constexpr uint32 DEFAULT_MARKER_LENGTH = PG_UINT32_MAX;

/* This many zero bytes follow the data of a FileSample. */
constexpr int FILE_SAMPLE_PADDING = 64;

/* One process's scan.  A format embeds this at the start of its own state. */
typedef struct FormatScan
{
	/* Set by create_scan() */
	TupleDesc table;
	const TableOptions *options;

	/* Set by the caller before read_rows() */
	const FileList *files;
	void *queue; /* see init_queue() */
	bool collects_notes;

	/*
	 * Set by read_rows() if collects_notes: the skipped lines below the rows
	 * of the first file in which this process found any, or nullptr
	 */
	char *notes;
	int notes_file;

	/* Set by read_rows() and bind_columns() */
	int file;			/* index in "files" of the current file */
	int *column_fields; /* by attribute index: field index, or FIELD_* */
} FormatScan;

typedef enum ReadRowsResult
{
	READ_ROWS_OK,			  /* the batch has at least one row */
	READ_ROWS_INVALID_RECORD, /* call skip_record() before reading on */
	READ_ROWS_END			  /* the queue is exhausted */
} ReadRowsResult;

/* The source text of a row: not terminated, and UTF-8 unless it is invalid */
typedef struct RawRecord
{
	const char *data;
	uint32 length;
} RawRecord;

/* A row that is malformed or has an invalid value */
typedef struct RejectedRow
{
	const char *path;
	uint64 line;
	const char *column; /* or nullptr */
	const char *message;
	bool is_hidden;		/* the user may not select the value in "message" */
	const char *record; /* see RawRecord */
	uint32 length;
} RejectedRow;

/* The first bytes of a file, decompressed */
typedef struct FileSample
{
	char *data;
	uint32 length;
	double total_size; /* of the file; an estimate if it is compressed */
} FileSample;

/* What a file says about its columns, without a table definition */
typedef struct DetectedSchema
{
	List *names; /* C strings in the server encoding; NIL if it is empty */

	/* The rest is zero unless the format is delimited text. */
	const char *delimiter; /* in UTF-8 */
	bool looks_like_data;  /* the header line is probably a row */
	uint64 line;		   /* of the header */
	char *titles;		   /* non-blank lines above the header, or nullptr */

	/* A scan does not detect these, so the table needs an option for each. */
	bool has_uncommon_delimiter;
	bool has_row_names;
} DetectedSchema;

/* A format embeds this at the start of its state for detect_schema(). */
typedef struct SchemaDetector
{
	const TableOptions *options;
} SchemaDetector;

/* An option that inference tries when files are malformed without it */
typedef struct OptionFallback
{
	const char *name;
	const char *value;
	const char *enabled_option;		/* a Boolean to set with it; optional */
	const char *conflicting_option; /* prevents it if set; optional */

	/* Tests the files before it is tried; optional */
	bool (*is_plausible)(const TableOptions *options, const FileList *files);

	int sqlstate;		  /* the error that it may correct, or 0 for any */
	bool corrects_header; /* it is also tried if the header is ambiguous */
	bool is_required;	  /* if it fails, "on_error" cannot ignore the error */
	bool forbids_backslashes; /* it fails if a value contains a backslash */
	const char *notice;		  /* reported if it succeeds; optional */
	const char *hint;		  /* of that notice */
} OptionFallback;

/*
 * All callbacks are required.  Scans and detectors are allocated in the
 * current memory context, and release their files when it is reset.
 */
typedef struct FormatRoutine
{
	/*
	 * If true, fill_column() stores values of the column's type.  Otherwise it
	 * stores UTF-8 text, which the reader converts.
	 */
	bool has_typed_vectors;

	/*
	 * The queue assigns units of work, such as byte ranges or row groups, to
	 * the processes of a scan.  It must contain no pointers, as it may be in
	 * shared memory.  No process may wait for one that is outside read_rows().
	 */
	Size (*get_queue_size)(const FileList *files);
	void (*init_queue)(void *queue, const FileList *files);

	/*
	 * Returns how far a file was read, with rejected_count zero.  Valid once
	 * every process has reached READ_ROWS_END.
	 */
	FileReadResult (*get_file_result)(const void *queue, int file);

	/*
	 * Creates a scan without accessing a file.  "table" and "options" must
	 * outlive it.  "relid" is for progress reports, and may be InvalidOid.
	 */
	FormatScan *(*create_scan)(TupleDesc table, const TableOptions *options,
							   Oid relid);

	/* Closes the current file, and prepares to read a new or reset queue. */
	void (*reset_scan)(FormatScan *scan);

	/*
	 * Advances to the next rows, which all come from one file.  Sets nrows and
	 * positions of "batch", which has been reset, but fills no column.  The
	 * line of a position is any number that increases within the file, such as
	 * a row number.  Raises the errors that "on_error" must not ignore.
	 */
	ReadRowsResult (*read_rows)(FormatScan *scan, Batch *batch);

	/*
	 * Fills "vector" for the current rows, from the field that is bound to
	 * attribute index "attribute".  If "selected" is not nullptr, only those
	 * rows are needed, each at its own index.  Values may point into the
	 * scan's buffers or the batch's memory until the next read_rows().
	 */
	void (*fill_column)(FormatScan *scan, int attribute,
						const SelectionVector *selected, Batch *batch,
						ColumnVector *vector);

	/* Returns the source text of one of the current rows. */
	RawRecord (*get_raw_record)(const FormatScan *scan, int row);

	/*
	 * Skips the record that read_rows() reported as invalid, and returns it
	 * without its path.  Raises the record's error instead, unless the options
	 * ignore errors and no later row is lost.  If "is_listing", later rows may
	 * be lost.  Then, and under VERBOSITY_VERBOSE, the result also has a
	 * message and a column, allocated in the current memory context.
	 */
	RejectedRow (*skip_record)(FormatScan *scan, bool is_listing);

	/*
	 * Sets column_fields from the header or schema of files->files[file], or
	 * raises the error that reading it would.  If "field_names" is not
	 * nullptr, appends the file's field names to it, in the server encoding.
	 * Must not be mixed with read_rows() on one scan.
	 */
	void (*bind_columns)(FormatScan *scan, int file, List **field_names);

	/* Estimates a file's row count.  Raises no error for invalid content. */
	double (*estimate_rows)(const FileSample *sample,
							const TableOptions *options);

	/* "delimiter" is the one that the user specified, or empty. */
	SchemaDetector *(*create_detector)(const TableOptions *options,
									   const char *delimiter);

	/* Reads a file's schema.  The result is valid until the next call. */
	const DetectedSchema *(*detect_schema)(SchemaDetector *detector,
										   const FileList *files, int file);

	/*
	 * Returns an array that ends with a null name, or nullptr if there is no
	 * fallback.  Inference tries them in order, and may combine them.
	 */
	const OptionFallback *(*get_option_fallbacks)(const TableOptions *options);

	/*
	 * Returns true if the file ends as a completely written one does: text
	 * with a newline.  Returns false for truncated compressed data.
	 */
	bool (*is_complete)(const TableOptions *options, const FileList *files,
						int file);

	/*
	 * Returns the offset at which a file's data ends, searching from "offset",
	 * the start of its last record.  Offsets are those of RecordLocation.
	 */
	uint64 (*find_end_offset)(const TableOptions *options,
							  const FileList *files, int file, uint64 offset);

	/*
	 * "offset" was the end of an unterminated record before the file grew.
	 * Returns true if the appended data extends that record.
	 */
	bool (*continues_record)(const TableOptions *options,
							 const FileList *files, int file, uint64 offset);
} FormatRoutine;

/* Returns the name by which files and Hive directories refer to a column. */
extern const char *
get_column_label(TupleDesc table, const TableOptions *options, int attribute);

/*
 * Sets each element of "column_fields" to FIELD_MISSING if the column's values
 * must come from the content of the file, and otherwise to FIELD_EXTERNAL.
 */
extern void init_column_fields(TupleDesc table, const TableOptions *options,
							   const FileList *files, int file,
							   int *column_fields);

/* Adds a location to an error's context.  "column" may be nullptr. */
extern int errcontext_file(const char *path, uint64 line, const char *column);

#endif /* ROWNUM_FORMAT_FORMAT_H */
