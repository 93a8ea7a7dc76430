/*
 * header_line.h
 *	  Tokenizes single lines at the start of a file, as possible headers.
 */
#ifndef ROWNUM_CSV_HEADER_LINE_H
#define ROWNUM_CSV_HEADER_LINE_H

#include "fdw/format/csv/layout.h"

/* The delimiters that are tried if none is specified, terminated by nullptr */
extern const char *const candidate_delimiters[];

constexpr int MAX_HEADER_BYTES = 1024 * 1024;

/* The header is among this many lines, not counting blank ones. */
constexpr int MAX_HEADER_LINES = 100;

/*
 * Tokenizes the one record at offset "start" into input->index, and returns
 * true if it is well-formed.  If the index has a record, the next one starts
 * csv_get_record_start(index, 1) bytes and index->records[1].line lines later.
 */
extern bool tokenize_line(InputBuffer *input, const TableOptions *options,
						  const char *delimiter, uint64 start);

/* The same for layout->rows_start, but also enforces MAX_HEADER_BYTES. */
extern bool tokenize_header(const FileLayout *layout, InputBuffer *input,
							const char *delimiter);

/* Raises the error for a line on which tokenize_header() returned false. */
[[noreturn]] extern void report_invalid_header(const FileLayout *layout,
											   const InputBuffer *input);

/*
 * Raises the error for the line at offset "start" if one of "delimiters"
 * splits it into too many fields.  With another delimiter, it would pass for
 * one field.
 */
extern void reject_wide_line(InputBuffer *input, const TableOptions *options,
							 const char *const *delimiters, uint64 start,
							 uint64 line);

/* Returns up to "max_bytes" of a valid UTF-8 record, for a message. */
extern char *get_record_excerpt(const CsvIndex *index, uint32 record,
								int max_bytes);

/* In the functions below, "index" has that one record. */

/* Returns the span of a field, including its quotes. */
extern CsvSpan get_line_field_span(const CsvIndex *index, uint32 field);

/* Returns a field unquoted, as a C string in the server encoding. */
extern char *get_line_field_text(const CsvIndex *index, uint32 field);

/* Returns the record's length in bytes, without its newline. */
extern uint32 get_line_length(const CsvIndex *index);

/* Returns get_record_excerpt() for the record. */
extern char *get_line_excerpt(const CsvIndex *index, int max_bytes);

/* Returns true if the record's last field has no bytes. */
extern bool ends_with_empty_field(const CsvIndex *index);

/* Advances rows_start and rows_line past the record. */
extern void advance_past_line(FileLayout *layout, const CsvIndex *index);

/* Stores the record as the header, to detect repeats, and advances past it. */
extern void accept_header(FileLayout *layout, const CsvIndex *index);

/* Returns true if the line is the end-of-data marker, and so no record. */
static inline bool
is_at_end_marker(const CsvIndex *index)
{
	return index->nrecords == 0 && csv_has_end_marker(index);
}

#endif /* ROWNUM_CSV_HEADER_LINE_H */
