/*
 * text_format.h
 *	  The escapes, newlines and end-of-data marker of COPY's text format.
 */
#ifndef ROWNUM_TOKENIZER_TEXT_FORMAT_H
#define ROWNUM_TOKENIZER_TEXT_FORMAT_H

#include "fdw/format/csv/tokenizer/index.h"

/*
 * Removes the first end-of-data marker and all later records from "index".
 * It stops at CSV_NEEDS_MORE until the text shows whether data follows.
 */
extern void csv_stop_at_end_marker(CsvIndex *index, bool is_final);

/* Returns the newline that terminates the complete "record". */
extern CsvNewline csv_get_newline(const CsvIndex *index, uint32_t record);

/*
 * If "span" ends in an escape, extends it by the escaped byte, which was
 * trimmed or which csv_get_field() treated as the CR of a CRLF.
 */
extern CsvSpan csv_include_escaped_byte(const CsvIndex *index, CsvSpan span);

/*
 * Copies "text" to "out" with its escapes decoded, and returns the length,
 * which is at most "length".  As in COPY, a final backslash is dropped.
 */
extern uint32_t csv_decode_backslashes(const char *text, uint32_t length,
									   char *out);

#endif /* ROWNUM_TOKENIZER_TEXT_FORMAT_H */
