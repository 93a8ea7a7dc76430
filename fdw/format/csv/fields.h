/*
 * fields.h
 *	  Extracts the text of one column from a chunk's records.
 */
#ifndef ROWNUM_CSV_FIELDS_H
#define ROWNUM_CSV_FIELDS_H

#include "fdw/format/csv/layout.h"

/* The options that determine a field's text, and whether it is NULL */
typedef struct CsvTextRules
{
	const char *null;			/* the table's marker, in UTF-8 */
	const char *column_null;	/* the column's, or nullptr */
	const char *default_marker; /* or nullptr */
	bool force_null;
	bool force_not_null;
	bool trim;
} CsvTextRules;

/* Allocates the rules for attribute index "attribute". */
extern CsvTextRules *create_text_rules(const TableOptions *options,
									   int attribute);

/*
 * Sets element i of "vector" to the UTF-8 text of field "field" of the record
 * that starts at first_fields[i], for each i below "nrows".  Texts point into
 * the index's data, or into the batch's memory if they were unescaped.
 * The field is the last of every record if "is_last", and otherwise of none.
 */
extern void gather_texts(const CsvIndex *index, const uint32 *first_fields,
						 int nrows, int field, bool is_last,
						 const CsvTextRules *rules, Batch *batch,
						 ColumnVector *vector);

#endif /* ROWNUM_CSV_FIELDS_H */
