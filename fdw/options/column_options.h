/*
 * column_options.h
 *	  The options of a foreign table's columns.
 */
#ifndef ROWNUM_OPTIONS_COLUMN_OPTIONS_H
#define ROWNUM_OPTIONS_COLUMN_OPTIONS_H

#include "nodes/pg_list.h"

/* The column option "metadata": the file or line where a row starts */
typedef enum MetadataKind
{
	METADATA_NONE,
	METADATA_FILE,
	METADATA_LINE
} MetadataKind;

/* The column option "epoch": the unit of a count since 1970 */
typedef enum EpochUnit
{
	EPOCH_UNSET,
	EPOCH_SECONDS,
	EPOCH_MILLISECONDS,
	EPOCH_MICROSECONDS,
	EPOCH_NANOSECONDS
} EpochUnit;

/* The column option "negative_format" */
typedef enum NegativeFormat
{
	NEGATIVE_UNSET,
	NEGATIVE_UNICODE_MINUS,	 /* U+2212 before the digits */
	NEGATIVE_TRAILING_MINUS, /* 4.50- */
	NEGATIVE_PARENTHESES	 /* (4.50) */
} NegativeFormat;

/* The option's values, starting with that of NEGATIVE_UNICODE_MINUS */
extern const char *const negative_format_names[NEGATIVE_PARENTHESES];

typedef struct ColumnOptions
{
	const char *column_name; /* the header's text, or NULL */
	bool optional;
	const char *null; /* the column's own marker, or NULL */
	bool force_null;
	bool force_not_null;
	MetadataKind metadata;
	EpochUnit epoch;
	NegativeFormat negative_format;
	bool has_dotted_times; /* "time_separator" is a dot */
	bool null_zero_dates;
	bool unwrap_formulas;
} ColumnOptions;

/* Parses a list of DefElems, or raises an error. */
extern ColumnOptions parse_column_option_list(List *list);

/*
 * Like parse_column_option_list(), but also applies the defaults for the
 * column's "name", and checks its "type".
 */
extern ColumnOptions parse_column_options(const char *name, Oid type,
										  List *list);

#endif /* ROWNUM_OPTIONS_COLUMN_OPTIONS_H */
