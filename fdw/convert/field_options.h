/*
 * field_options.h
 *	  Applies the column options "unwrap_formulas" and "null_zero_dates".
 *
 * They rewrite a field's text before its conversion, whatever its type.
 */
#ifndef ROWNUM_CONVERT_FIELD_OPTIONS_H
#define ROWNUM_CONVERT_FIELD_OPTIONS_H

#include "base/batch.h"
#include "fdw/options/column_options.h"

/*
 * Returns true for 0000-00-00 or 00/00/0000, with any date separator, and with
 * or without an all-zero time.  "text" has no surrounding spaces.
 */
extern bool is_zero_date(const char *text, uint32 length);

/* Returns true for a spreadsheet formula of one string literal: ="007". */
extern bool is_string_formula(const char *text, uint32 length);

static inline bool
has_field_options(const ColumnOptions *options)
{
	return options->unwrap_formulas || options->null_zero_dates;
}

/* Applies "options" to the texts of "vector", a column of "batch". */
extern void apply_field_options(const ColumnOptions *options, Batch *batch,
								ColumnVector *vector);

#endif /* ROWNUM_CONVERT_FIELD_OPTIONS_H */
