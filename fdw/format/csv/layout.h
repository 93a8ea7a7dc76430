/*
 * layout.h
 *	  The dialect of a delimited file, and the field of each column.
 */
#ifndef ROWNUM_CSV_LAYOUT_H
#define ROWNUM_CSV_LAYOUT_H

#include "lib/stringinfo.h"
#include "nodes/pg_list.h"

#include "fdw/format/csv/input_buffer.h"
#include "fdw/format/format.h"

#define UTF8_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Defined in repeated_header.h */
typedef struct HeaderMatcher HeaderMatcher;

typedef struct FileLayout
{
	/* The same for all files */
	TupleDesc table;
	const TableOptions *options;
	MemoryContext file_context; /* reset for each file */

	/* Set by read_file_header() */
	CsvDialect dialect;
	uint64 rows_start; /* offset of the first record after the header */
	uint64 rows_line;  /* its line number */
	uint32 nfields;	   /* in every row */
	bool has_trailing_delimiter; /* the last field is unbound and empty */
	uint32 generated_count; /* stored generated columns that take no field */
	int *fields;			/* see FormatScan.column_fields */
	StringInfoData header;	/* its bytes without the newline, or empty */
	uint64 header_start;	/* its offset, unless it is empty */
	bool has_row_names;		/* the header omits the first field */
	HeaderMatcher *matcher;
	CsvNewline newline; /* of the first line, in text format */

	/* See skipped_lines.h. */
	const char *second_header; /* the option in UTF-8, or nullptr */
	List *preamble_lines;

	/* By field, whether "\N" is unambiguous; nullptr if it is in all */
	bool *allows_text_null;
} FileLayout;

/* Allocates a layout.  "table" and "options" must outlive it. */
extern FileLayout *create_file_layout(TupleDesc table,
									  const TableOptions *options);

/*
 * Returns the name of the column that is bound to "field", or nullptr if there
 * is none or "layout" is nullptr.
 */
extern const char *get_bound_column_name(const FileLayout *layout,
										 uint32 field);

/* Returns the span of a finished record's field, including its quotes. */
static inline CsvSpan
get_record_field(const CsvIndex *index, uint32 record, uint32 field)
{
	return csv_get_field(index, index->records[record].first_field + field,
						 field == 0,
						 field == csv_get_field_count(index, record) - 1);
}

/* Returns the span of a finished record, without its newline. */
static inline CsvSpan
get_record_span(const CsvIndex *index, uint32 record)
{
	uint32 last = index->records[record + 1].first_field - 1;

	return (CsvSpan) {csv_get_record_start(index, record),
					  csv_get_field(index, last, true, true).end};
}

/* Returns "span" without any leading byte-order mark. */
static inline CsvSpan
skip_byte_order_mark(const CsvIndex *index, CsvSpan span)
{
	if (has_utf8_bom(index->data + span.start, span.end - span.start))
		span.start += strlen(UTF8_BYTE_ORDER_MARK);
	return span;
}

/* Returns get_column_label() for an attribute index of the layout's table. */
static inline const char *
get_layout_label(const FileLayout *layout, int attribute)
{
	return get_column_label(layout->table, layout->options, attribute);
}

/*
 * Returns true if a row of "field_count" fields probably has fields for the
 * generated columns.  The file's shorter rows would then be misread.
 */
static inline bool
has_generated_fields(const FileLayout *layout, uint32 field_count)
{
	return layout->generated_count > 0 &&
		   field_count >= layout->nfields + layout->generated_count;
}

/*
 * Returns true for a comment, and for a blank record that "keep_blank_rows"
 * does not keep.
 */
static inline bool
is_skipped_blank(const TableOptions *options, const CsvIndex *index,
				 uint32 record)
{
	if (csv_is_comment(index, record))
		return true;
	return !options->keep_blank_rows && csv_is_blank(index, record) &&
		   !(options->keep_delimited_rows &&
			 csv_get_field_count(index, record) > 1);
}

#endif /* ROWNUM_CSV_LAYOUT_H */
