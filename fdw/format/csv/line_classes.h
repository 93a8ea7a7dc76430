/*
 * line_classes.h
 *	  Classifies the fields and lines of a sample as names or values.
 */
#ifndef ROWNUM_CSV_LINE_CLASSES_H
#define ROWNUM_CSV_LINE_CLASSES_H

#include "fdw/format/csv/line_sample.h"

/* These take a field from get_sample_fields(). */

/* Returns true if the field is unlikely to be a column name. */
extern bool is_value(const char *field);

/* Returns true if the field is neither such a value nor a NULL marker. */
extern bool is_word(const char *field);
extern bool is_nonblank(const char *field);
extern bool is_digit_string(const char *field);

/* Counts the fields of a line that satisfy "predicate". */
extern int count_matching_fields(LineSample *sample, int line,
								 bool (*predicate)(const char *));

/* Returns the next line with the same field count, or -1. */
extern int find_next_line(const LineSample *sample, int line);

/* Returns true if the line has no value, and has a word above a value. */
extern bool is_clear_header(LineSample *sample, int line);

/* Returns true if the line is more likely a row than a header. */
extern bool looks_like_data(LineSample *sample, int line);

/* These examine "line" and the later lines with the same field count. */

extern int count_group_lines(const LineSample *sample, int line);
extern int count_column_matches(LineSample *sample, int line, int column,
								bool (*predicate)(const char *));

/* Returns true if the column has a value, and otherwise only NULL markers. */
extern bool is_typed_column(LineSample *sample, int line, int column);

/* Returns true if a later line repeats the field of "line" in "column". */
extern bool recurs_in_column(LineSample *sample, int line, int column);

#endif /* ROWNUM_CSV_LINE_CLASSES_H */
