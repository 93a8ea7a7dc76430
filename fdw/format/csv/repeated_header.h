/*
 * repeated_header.h
 *	  Recognizes a header line among the rows, as in concatenated files.
 */
#ifndef ROWNUM_CSV_REPEATED_HEADER_H
#define ROWNUM_CSV_REPEATED_HEADER_H

#include "fdw/format/csv/layout.h"
#include "fdw/format/csv/name_filter.h"

typedef enum HeaderRepeat
{
	HEADER_REPEAT_NONE,
	HEADER_REPEAT_SAME,
	HEADER_REPEAT_AMBIGUOUS, /* the same, but it could as well be data */
	HEADER_REPEAT_DIFFERENT	 /* its names in other positions, or only some */
} HeaderRepeat;

/* A set of bytes */
typedef struct HeaderByteSet
{
	uint64 bits[4];
} HeaderByteSet;

struct HeaderMatcher
{
	/* By first byte of a header name, the second bytes that may follow */
	HeaderByteSet prefixes[UINT8_MAX + 1];

	/* The field of each row to test against "prefixes" */
	uint32 probe_field;

	/* The rest is private to repeated_header.c. */
	uint32 name_count;	/* 0 if the file has no header */
	const char **names; /* or nullptr, if only layout->header itself matches */
	bool is_first_quoted;
	bool is_realigned; /* see realign_header_matcher() */
	NameFilter filter;
};

/*
 * Prepares layout->matcher, which must be zeroed, for the header that is the
 * only record of "index".  Allocates in layout->file_context.
 */
extern void init_header_matcher(FileLayout *layout, const CsvIndex *index);

/*
 * Also recognizes a header with the rows' field count, where row names or a
 * trailing delimiter make that differ from the header's, which "index" has.
 */
extern void realign_header_matcher(FileLayout *layout, const CsvIndex *index);

/* Makes select_rows() stop at any record whose text is "line". */
extern void add_line_prefixes(FileLayout *layout, const char *line,
							  size_t length);

/* Makes select_rows() stop at a byte-order mark, if there is no header. */
extern void init_byte_order_mark_check(FileLayout *layout);

/*
 * Returns true if a record of a CSV file with no header starts with a
 * byte-order mark, which would otherwise become part of its first value.
 */
extern bool has_misplaced_byte_order_mark(const FileLayout *layout,
										  const CsvIndex *index,
										  uint32 record);

/* Classifies a well-formed record.  May change the matcher's probe_field. */
extern HeaderRepeat match_repeated_header(const FileLayout *layout,
										  const CsvIndex *index,
										  uint32 record);

/* Returns false if no header name starts like the unquoted "text". */
static inline bool
has_header_prefix(const HeaderMatcher *matcher, const char *text)
{
	const uint8 *bytes = (const uint8 *) text;

	return matcher->prefixes[bytes[0]].bits[bytes[1] / 64] >> bytes[1] % 64 &
		   1;
}

#endif /* ROWNUM_CSV_REPEATED_HEADER_H */
