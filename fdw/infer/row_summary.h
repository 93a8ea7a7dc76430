/*
 * row_summary.h
 *	  Collects, during the profile scan, a summary of the rows that may not
 *	  be data: each file's first and last row, and notes.
 */
#ifndef ROWNUM_INFER_ROW_SUMMARY_H
#define ROWNUM_INFER_ROW_SUMMARY_H

#include "fdw/infer/column_statistics.h"

constexpr uint64 NO_POSITION = PG_UINT64_MAX;

typedef enum RowLabel
{
	LABEL_OTHER,
	LABEL_TOTAL,   /* the first non-empty field is a word such as "Total" */
	LABEL_MISSING, /* the first field is empty */
	LABEL_NUMBER   /* the first field is a number */
} RowLabel;

typedef struct LastRow
{
	int64 line; /* 0 if the file has no row */
	RowLabel label;
} LastRow;

/* It contains no pointers, so it can be in shared memory. */
typedef struct RowSummary
{
	uint64 first_position;	/* of the first row */
	uint64 totals_position; /* of the first row that starts like a total */

	/* The first row with a value that equals its column's header name */
	uint64 recurrence_position;

	int notes_file;	  /* the first file with notes, or PG_INT32_MAX */
	char notes[1024]; /* may be truncated */

	int file_count;
	LastRow last_rows[FLEXIBLE_ARRAY_MEMBER]; /* by file */
} RowSummary;

/* Returns a MAXALIGNed size. */
extern Size row_summary_get_size(int file_count);
extern void row_summary_init(RowSummary *summary, int file_count);

/* Adds a batch of text columns. */
extern void row_summary_add(RowSummary *summary, const Batch *batch);

/* Searches a column of "batch" for "header_name", which is not empty. */
extern void row_summary_find_recurrence(RowSummary *summary,
										const Batch *batch, int column,
										const char *header_name);

/* Keeps "notes" if no earlier file has any. */
extern void row_summary_add_notes(RowSummary *summary, int file,
								  const char *notes);

/* The result does not depend on how the batches were divided. */
extern void row_summary_merge(RowSummary *into, const RowSummary *from);

/* Returns the index of a row's first non-empty column, or of its last one. */
extern int find_label_column(const Batch *batch, int row);

/* Classifies the start of a row in a batch of text columns. */
extern RowLabel get_row_label(const Batch *batch, int row);

#endif /* ROWNUM_INFER_ROW_SUMMARY_H */
