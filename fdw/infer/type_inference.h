/*
 * type_inference.h
 *	  The input and the result of type selection.
 */
#ifndef ROWNUM_INFER_TYPE_INFERENCE_H
#define ROWNUM_INFER_TYPE_INFERENCE_H

#include "fdw/infer/column_statistics.h"
#include "fdw/options/options.h"

typedef struct InferredColumn
{
	const char *name;
	const ColumnStatistics *statistics;
	Oid type; /* specified by the user, or InvalidOid to infer it */
	bool is_hive_partition; /* NULL markers do not apply to its values */

	/* Results: the column's options */
	const char *null; /* NULL for none */
	bool force_null;
	NegativeFormat negative_format;
	bool has_dotted_times;
	bool null_zero_dates;
	bool unwrap_formulas;
} InferredColumn;

typedef struct TypeInference
{
	InferredColumn *columns;
	int ncolumns;
	bool has_semicolon_delimiter; /* in at least one file */
	bool mixed_delimiters;		  /* and another file has another delimiter */

	/* Formats a row position, as in: file "a.csv", line 5 */
	char *(*describe_position)(uint64 position, void *argument);
	void *argument;

	/*
	 * On input, the options that the user set, or NULL or DAY_MONTH_UNKNOWN.
	 * On output, also those that the table needs.
	 */
	const char *decimal;
	const char *thousands;
	DayMonthOrder date_order;
} TypeInference;

#endif /* ROWNUM_INFER_TYPE_INFERENCE_H */
