/*
 * titles.h
 *	  Distinguishes title lines above a header from rows.
 */
#ifndef ROWNUM_CSV_TITLES_H
#define ROWNUM_CSV_TITLES_H

#include "fdw/format/csv/layout.h"

/* Each function tests the only record of an index, which is well-formed. */

/*
 * Returns true if the record starts with a "Label:", or has several fields of
 * which at most one is not blank.
 */
extern bool has_title_form(const CsvIndex *index);

/* The same, but returns false for headers like ",value" and "Name:,Age:". */
extern bool is_probable_title(const CsvIndex *index);

/*
 * Returns true if the record does not have the form of a title, and a scan
 * with this layout would accept it as a row.
 */
extern bool could_be_data_row(FileLayout *layout, InputBuffer *input);

#endif /* ROWNUM_CSV_TITLES_H */
