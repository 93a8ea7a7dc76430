/*
 * header_binding.h
 *	  Binds a table's columns to the names in a header line.
 */
#ifndef ROWNUM_CSV_HEADER_BINDING_H
#define ROWNUM_CSV_HEADER_BINDING_H

#include "fdw/format/csv/layout.h"

/* The result of matching the columns with one line */
typedef struct ColumnBinding
{
	int bound_count; /* columns that have a field */
	int named_count; /* those of them whose name is not blank */
	int missing;	 /* first required attribute with no field, or -1 */
	int ambiguous;	 /* an attribute that matches several fields, or -1 */
} ColumnBinding;

/* Sets layout->fields and layout->nfields from the only record of "index". */
extern ColumnBinding bind_by_name(FileLayout *layout, const CsvIndex *index);

/*
 * Raises the error for a missing or ambiguous column.  input->index must have
 * the line at layout->rows_start.
 */
[[noreturn]] extern void report_header_mismatch(const FileLayout *layout,
												const InputBuffer *input,
												ColumnBinding binding);

#endif /* ROWNUM_CSV_HEADER_BINDING_H */
