/*
 * tokenizer.h
 *	  Splits bytes into records and fields.
 *
 * No file in this directory depends on PostgreSQL or allocates memory, so
 * the tokenizer can be tested alone.
 */
#ifndef ROWNUM_TOKENIZER_TOKENIZER_H
#define ROWNUM_TOKENIZER_TOKENIZER_H

#include "fdw/format/csv/tokenizer/index.h"
#include "fdw/format/csv/tokenizer/text_format.h"

/* The kernels, fastest first, terminated by NULL */
extern const CsvKernel *const csv_kernels[];

/*
 * Returns a dialect that is not "spaced".  "delimiter" is not empty, and
 * neither string exceeds CSV_MAX_TOKEN_LENGTH.
 */
extern CsvDialect csv_make_dialect(const char *delimiter, char quote,
								   char escape, const char *comment);

/* Returns the fastest kernel that this CPU supports. */
extern const CsvKernel *csv_select_kernel(void);

/*
 * Returns the worst-case size of the index of "text".  Most stays
 * untouched.
 */
extern size_t csv_get_index_size(const CsvText *text);

/*
 * Fills "index" for "text".  "memory" must have csv_get_index_size()
 * bytes, aligned as by malloc().  The index points into both.
 */
extern void csv_tokenize(const CsvKernel *kernel, const CsvDialect *dialect,
						 const CsvText *text, void *memory, CsvIndex *index);

/* Removes the last record, complete or not, from "index". */
extern void csv_drop_last_record(CsvIndex *index);

/*
 * Estimates the offset of the first record after data[0], for bytes from
 * the middle of a file.  The caller must verify it against the preceding
 * bytes.
 */
extern uint32_t csv_guess_start(const CsvDialect *dialect, const char *data,
								uint32_t length);

/* Returns the offset of the first CR or LF from "at" on, or "length". */
extern uint32_t csv_find_newline(const char *data, uint32_t at,
								 uint32_t length);

/* Returns the offset after the first newline from "at" on, or "length". */
extern uint32_t csv_find_next_line(const char *data, uint32_t at,
								   uint32_t length);

/*
 * Returns true if "record" has only white space or only delimiters, or is a
 * comment.
 */
extern bool csv_is_blank(const CsvIndex *index, uint32_t record);

/* Returns the number of newlines before "offset", which is in "record". */
extern uint32_t csv_get_line_at(const CsvIndex *index, uint32_t record,
								uint32_t offset);

/* Returns the offset of the first escape in "span", or span.end. */
extern uint32_t csv_find_escape(const CsvIndex *index, CsvSpan span);

/*
 * Copies "span" without its escapes to "out", and returns the length.
 * "out" must have space for the span and CSV_UNESCAPE_SLACK more bytes.
 */
extern uint32_t csv_unescape(const CsvIndex *index, CsvSpan span, char *out);

#endif /* ROWNUM_TOKENIZER_TOKENIZER_H */
