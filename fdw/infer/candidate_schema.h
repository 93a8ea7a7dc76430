/*
 * candidate_schema.h
 *	  Builds a table's columns, without types, from the schemas and Hive
 *	  partitions of its files.
 */
#ifndef ROWNUM_INFER_CANDIDATE_SCHEMA_H
#define ROWNUM_INFER_CANDIDATE_SCHEMA_H

#include "foreign/foreign.h"

#include "fdw/io/listing.h"

typedef struct CandidateColumn
{
	const char *name;
	const char *header_name; /* in the first file that has the column */
	List *options;			 /* DefElems */
	bool is_hive_partition;	 /* in at least one file */
} CandidateColumn;

typedef struct CandidateSchema
{
	const FileList *files;
	List *columns;				  /* CandidateColumns */
	List *options;				  /* the table's DefElems */
	bool has_semicolon_delimiter; /* in at least one file */
	bool has_other_delimiter;	  /* likewise */
	bool has_no_common_column;	  /* no column is in all files */

	/*
	 * The user did not set "header", and a file starts with a line that looks
	 * like data.  "options" has header 'false', which the caller must verify.
	 */
	bool is_header_assumed_absent;

	/* The first non-empty file, and its header or else its first row */
	const char *first_path;
	int first_line;
	List *first_row; /* C strings */

	/* The first file with title lines, those lines, and the number of such
	 * files */
	const char *titled_path;
	const char *titles;
	int titled_file_count;

	/* DefElems that a file needs.  The caller must build again with them. */
	List *detected_options;

	/* Of the last file with several fields, in UTF-8; or empty */
	char delimiter[MAX_TOKEN_LENGTH + 1];
} CandidateSchema;

/*
 * Lists the files that the table options name, and reads the schema of each.
 * Checks the current user's privileges.  Throws if no file has a column.
 */
extern CandidateSchema *build_candidate_schema(const ForeignServer *server,
											   List *options);

/* Raises the error for a first row that could be a header or data. */
[[noreturn]] extern void report_ambiguous_header(const char *path, uint64 line,
												 const char *detail);

/* Returns true if a column with these options has a blank header name. */
extern bool is_unnamed_column(List *options);

/* Returns true if column index "column" comes from Hive directories. */
static inline bool
is_hive_column(const CandidateSchema *schema, int column)
{
	return ((CandidateColumn *) list_nth(schema->columns, column))
		->is_hive_partition;
}

#endif /* ROWNUM_INFER_CANDIDATE_SCHEMA_H */
