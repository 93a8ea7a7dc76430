/*
 * options.h
 *	  The options of a rownum foreign table.
 */
#ifndef ROWNUM_OPTIONS_OPTIONS_H
#define ROWNUM_OPTIONS_OPTIONS_H

#include "foreign/foreign.h"

#include "fdw/options/column_options.h"

/* The default NULL marker of COPY's text format */
#define TEXT_FORMAT_NULL "\\N"

/* The limit on the options "delimiter" and "comment", in bytes of UTF-8 */
constexpr int MAX_TOKEN_LENGTH = 16;

typedef enum HeaderMode
{
	HEADER_MATCH, /* bind columns by name */
	HEADER_NONE,  /* no header: bind by position */
	HEADER_SKIP	  /* skip the header, and bind by position */
} HeaderMode;

/* The table option "date_order", for dates such as 03/04/2024 */
typedef enum DayMonthOrder
{
	DAY_MONTH_UNKNOWN,
	DAY_FIRST,
	MONTH_FIRST
} DayMonthOrder;

/* The table option "format" */
typedef enum FileFormat
{
	FORMAT_UNSET, /* CSV, with checks for files in COPY's text format */
	FORMAT_CSV,
	FORMAT_TEXT
} FileFormat;

/* The table option "file_order" */
typedef enum FileOrder
{
	FILE_ORDER_UNSET, /* by path, but an error where the order is ambiguous */
	FILE_ORDER_PATH,
	FILE_ORDER_NATURAL,
	FILE_ORDER_MODIFIED
} FileOrder;

/* The table option "log_verbosity": the notices about rejected rows */
typedef enum LogVerbosity
{
	VERBOSITY_DEFAULT, /* their count */
	VERBOSITY_VERBOSE, /* also one for each row */
	VERBOSITY_SILENT
} LogVerbosity;

typedef struct TableOptions
{
	const char *directory; /* the server's, or NULL */
	const char *filename;  /* relative exactly if there is a directory */
	FileFormat format;
	FileOrder file_order;
	HeaderMode header;

	/* In UTF-8.  Empty, only with HEADER_MATCH: detect it per file. */
	const char *delimiter;
	const char *comment;		/* starts a line to skip; in UTF-8, or empty */
	bool strict_comments;		/* a comment that could be a row is invalid */
	char quote;					/* '\0' if no field is quoted */
	char escape;				/* a backslash with FORMAT_TEXT */
	const char *null;			/* the unquoted text that means NULL */
	const char *default_marker; /* the same for a column's default, or NULL */
	const char *footer;			/* identifies a last row to skip, or NULL */
	const char *second_header;	/* the text of a line to skip, or NULL */
	int encoding;
	DayMonthOrder date_order;
	const char *thousands; /* a character in the server encoding, or "" */
	char decimal;		   /* a point or a comma */
	bool has_default_null; /* the option "null" is not set */
	bool append_only;
	bool trim;
	bool keep_blank_rows;
	bool keep_delimited_rows; /* blank rows that have a delimiter */
	bool fill_missing_fields;
	bool row_names; /* the header may omit the first field's empty name */
	bool ignore_errors;
	LogVerbosity log_verbosity;

	/* For inference: skip even the lines above a header that could be rows. */
	bool allow_rows_above_header;

	/* Messages may show raw lines: the current user has the owner's
	 * privileges. */
	bool show_raw;
	int64 skip_lines;
	int64 reject_limit;		/* or -1 */
	ColumnOptions *columns; /* by attribute index */
} TableOptions;

/* Returns the options of a table, its server and its columns. */
extern TableOptions *get_table_options(Oid relid);

/*
 * Parses a table's own list of DefElems, or raises an error.  Leaves
 * "directory", "show_raw" and "columns" unset, and checks no privileges.
 */
extern TableOptions *parse_table_options(List *list);

/* Parses a server's list of DefElems.  Returns its "directory", or NULL. */
extern const char *parse_server_options(List *list);

#endif /* ROWNUM_OPTIONS_OPTIONS_H */
