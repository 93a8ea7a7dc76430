/*
 * index.h
 *	  The tokenizer's input, and the index of records and fields that it
 *	  builds.
 */
#ifndef ROWNUM_TOKENIZER_INDEX_H
#define ROWNUM_TOKENIZER_INDEX_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* This many bytes past a text must be readable.  They may hold anything. */
#define CSV_PADDING 64

/* A record of this many fields always fits in an index. */
#define CSV_MAX_FIELDS 32768

/* csv_unescape() may write this far past its result. */
#define CSV_UNESCAPE_SLACK 32

/* The maximum length of a delimiter or a comment prefix */
#define CSV_MAX_TOKEN_LENGTH 16

#define CSV_NO_OFFSET UINT32_MAX

/*
 * "delimiter" and "comment" are UTF-8 strings without a quote or newline.  Of
 * overlapping matches of the delimiter, the leftmost one counts.  A delimiter
 * that contains a space cannot be "spaced".
 *
 * "quote" and "escape" are ASCII.  If "quote" is NUL, no field is quoted, and
 * "escape" is either NUL or, for COPY's text format, a backslash.
 */
typedef struct CsvDialect
{
	char delimiter[CSV_MAX_TOKEN_LENGTH + 1];
	char quote;
	char escape;
	bool spaced;			/* a space after a delimiter belongs to it */
	uint8_t extra_length;	/* the delimiter's length, less one */
	uint8_t comment_length; /* 0 if no line is a comment */
	char comment[CSV_MAX_TOKEN_LENGTH + 1];
} CsvDialect;

/* Input that starts at a record boundary */
typedef struct CsvText
{
	const char *data;
	uint32_t length;
	uint32_t limit; /* index only records that start below this; positive */
	bool is_final;	/* the file ends where the text does */
} CsvText;

typedef struct CsvRecord
{
	uint32_t first_field;
	uint32_t line; /* newlines before the record, including quoted ones */
} CsvRecord;

/* Why tokenizing stopped after the index's last record */
typedef enum CsvStop
{
	CSV_DONE,
	CSV_NEEDS_MORE,
	CSV_UNCLOSED_QUOTE,
	CSV_TOO_MANY_FIELDS,
	CSV_END_MARKER,		 /* text format: "\." and then only white space */
	CSV_EARLY_END_MARKER /* text format: "\." and then more data */
} CsvStop;

typedef enum CsvNewline
{
	CSV_NEWLINE_NONE, /* the file ends first */
	CSV_NEWLINE_LF,
	CSV_NEWLINE_CRLF,
	CSV_NEWLINE_CR
} CsvNewline;

typedef struct CsvIndex
{
	const char *data;
	uint32_t length;
	CsvDialect dialect;
	CsvStop stop;

	/*
	 * Field i lies between the separators at edges[i] and edges[i + 1], and
	 * edges[0] is -1.  Of a CRLF or a multi-byte delimiter, the last byte is
	 * the separator.  A comment line is a record of one field.  "nfields"
	 * includes the complete fields of an incomplete last record.
	 */
	uint32_t *edges;
	uint32_t nfields;

	/* The entry at nrecords tells where the next record would start. */
	CsvRecord *records;
	uint32_t nrecords;

	/* One bit per byte, set if the byte is an escape character, not data */
	uint64_t *escapes;

	/* If false, the text has none */
	bool has_quotes;
	bool has_escapes;
	bool has_spaces_after_quotes;

	/* The offset of the first error of each kind, or CSV_NO_OFFSET */
	uint32_t invalid_byte;	   /* NUL or invalid UTF-8 */
	uint32_t text_after_quote; /* follows a closing quote */
} CsvIndex;

/* Offsets in the text */
typedef struct CsvSpan
{
	uint32_t start;
	uint32_t end;
} CsvSpan;

/* A tokenizer for one instruction set.  All give the same index. */
typedef struct CsvKernel
{
	const char *name;
	bool (*is_usable)(void);
	void (*tokenize)(const CsvText *text, CsvIndex *index);
} CsvKernel;

static inline bool
csv_is_text_format(const CsvDialect *dialect)
{
	return dialect->quote == '\0' && dialect->escape != '\0';
}

static inline bool
csv_has_end_marker(const CsvIndex *index)
{
	return index->stop == CSV_END_MARKER ||
		   index->stop == CSV_EARLY_END_MARKER;
}

static inline uint32_t
csv_get_record_start(const CsvIndex *index, uint32_t record)
{
	return index->edges[index->records[record].first_field] + 1;
}

static inline uint32_t
csv_get_field_count(const CsvIndex *index, uint32_t record)
{
	return index->records[record + 1].first_field -
		   index->records[record].first_field;
}

/* Returns true if the complete "record" is a comment line. */
static inline bool
csv_is_comment(const CsvIndex *index, uint32_t record)
{
	uint32_t start = csv_get_record_start(index, record);
	uint32_t length = index->dialect.comment_length;

	return length > 0 && start + length <= index->length &&
		   memcmp(index->data + start, index->dialect.comment, length) == 0;
}

static inline uint32_t
csv_get_first_error(const CsvIndex *index)
{
	return index->invalid_byte < index->text_after_quote
			   ? index->invalid_byte
			   : index->text_after_quote;
}

/*
 * Returns the span of "field", including any quotes.  "is_first" and
 * "is_last" give its position in its record.
 */
static inline CsvSpan
csv_get_field(const CsvIndex *index, uint32_t field, bool is_first,
			  bool is_last)
{
	CsvSpan span = {index->edges[field] + 1, index->edges[field + 1]};

	if (!is_last)
		span.end -= index->dialect.extra_length;
	else if (span.start < span.end)
		span.end -= index->data[span.end - 1] == '\r';
	if (index->dialect.spaced && !is_first && span.start < span.end)
		span.start += index->data[span.start] == ' ';
	return span;
}

/*
 * Removes the quotes from *span, and any spaces after the closing one.
 * Returns true if it had quotes.
 */
static inline bool
csv_unquote(const CsvIndex *index, CsvSpan *span)
{
	/*
	 * Branch-free, as quoting is unpredictable in many files.  A lone byte is
	 * not quoted, although an invalid NUL equals the quote of a dialect that
	 * has none.
	 */
	bool quoted = (span->start + 1 < span->end) &
				  (index->data[span->start] == index->dialect.quote);

	if (index->has_spaces_after_quotes && quoted)
		while (index->data[span->end - 1] == ' ')
			span->end--;
	span->start += quoted;
	span->end -= quoted;
	return quoted;
}

/*
 * Returns false if "span" has no escape.  It is branch-free, and returns
 * true for any span of 64 bytes or more.
 */
static inline bool
csv_may_have_escapes(const CsvIndex *index, CsvSpan span)
{
	const uint64_t *words = &index->escapes[span.start / 64];
	uint32_t shift = span.start % 64;
	uint32_t length = span.end - span.start;
	uint64_t bits = words[0] >> shift | words[1] << 1 << (63 - shift);

	return ((bits & ~(UINT64_MAX << length % 64)) | length / 64) != 0;
}

#endif /* ROWNUM_TOKENIZER_INDEX_H */
