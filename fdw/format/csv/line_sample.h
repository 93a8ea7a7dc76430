/*
 * line_sample.h
 *	  Samples the first lines of a file, split at a candidate delimiter.
 */
#ifndef ROWNUM_CSV_LINE_SAMPLE_H
#define ROWNUM_CSV_LINE_SAMPLE_H

#include "fdw/format/csv/header_line.h"
#include "fdw/format/csv/preamble.h"

/* The lines that may hold the header, and as many again to compare it with */
#define MAX_SAMPLE_LINES (2 * MAX_HEADER_LINES)

/* The only comment prefix that is inferred */
#define COMMENT_PREFIX "#"

typedef struct SampleLine
{
	uint64 start;
	uint64 end; /* after the newline */
	uint64 number;
	int field_count;
	bool is_well_formed; /* in quoting and encoding */
	bool spaced;		 /* a space follows every delimiter */
	bool follows_blank;
	char first_byte;
	List *fields; /* NIL until get_sample_fields() */
} SampleLine;

/* Blank lines are omitted. */
typedef struct LineSample
{
	InputBuffer *input;
	const TableOptions *options;
	const char *delimiter;
	int count;
	SampleLine lines[MAX_SAMPLE_LINES];
} LineSample;

/* The lines of a sample that have the same field count */
typedef struct LineGroup
{
	LineSample *sample;
	int first;
	int field_count;
	int score;		  /* 0 if the lines cannot be a header and rows */
	bool is_uncommon; /* detected, but not in candidate_delimiters */
} LineGroup;

/* Samples the open file from "start".  Raises no error for invalid lines. */
extern LineSample *sample_lines(InputBuffer *input,
								const TableOptions *options,
								CsvFileStart start, const char *delimiter);

/* Returns a line's fields as unquoted UTF-8 C strings, with BATCH_PADDING. */
extern List *get_sample_fields(LineSample *sample, int line);

/* Returns a line's bytes without the newline, as a string like those. */
extern const char *get_sample_text(const LineSample *sample, int line);

/* Returns true if each of a line's fields is quoted. */
extern bool is_fully_quoted(const LineSample *sample, int line);

/* Raises a line's encoding error or, if "check_quotes", any error of it. */
extern void check_sample_line(const LineSample *sample, int line,
							  bool check_quotes);

/* Returns the start of a line that passed that check, for a message. */
extern char *get_sample_excerpt(const LineSample *sample, int line);

static inline const char *
get_sample_field(LineSample *sample, int line, int column)
{
	return list_nth(get_sample_fields(sample, line), column);
}

#endif /* ROWNUM_CSV_LINE_SAMPLE_H */
