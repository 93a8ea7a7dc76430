/*
 * profile_scan.h
 *	  Reads every row of a candidate schema as text, and collects column
 *	  statistics.
 */
#ifndef ROWNUM_INFER_PROFILE_SCAN_H
#define ROWNUM_INFER_PROFILE_SCAN_H

#include "fdw/infer/candidate_schema.h"
#include "fdw/infer/column_statistics.h"
#include "fdw/infer/row_summary.h"
#include "fdw/infer/type_selection.h"
#include "fdw/infer/value_kinds.h"
#include "fdw/reader/reader.h"

typedef struct ProfileScan
{
	Reader *reader;				  /* resolves row positions to paths */
	ColumnStatistics *statistics; /* by column index */
	RowSummary *rows;

	/*
	 * By column index: the kinds of the files' first rows, which count only
	 * if is_header_assumed_absent is set, and of all other rows
	 */
	ValueKind *first_row_kinds;
	ValueKind *body_kinds;
} ProfileScan;

/* Scans the files of "schema".  The result does not depend on worker count. */
extern ProfileScan run_profile_scan(const ForeignServer *server,
									const CandidateSchema *schema);

/* Returns a reader of one file's columns as text, which emits no notices. */
extern Reader *create_file_reader(const ForeignServer *server,
								  const CandidateSchema *schema, int file);

/* Raises any error that a table with "types" would raise for a header. */
extern void check_typed_headers(const ForeignServer *server,
								const CandidateSchema *schema,
								const InferredColumn *types);

#endif /* ROWNUM_INFER_PROFILE_SCAN_H */
