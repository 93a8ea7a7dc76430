/*
 * trailing_delimiter.h
 *	  Detects a delimiter that ends only the header, or only the rows.
 */
#ifndef ROWNUM_CSV_TRAILING_DELIMITER_H
#define ROWNUM_CSV_TRAILING_DELIMITER_H

#include "fdw/format/csv/layout.h"

/*
 * Returns the field count that the rows have if a delimiter ends either them
 * or the accepted header, but not both.  Returns 0 if the layout rules that
 * out.
 */
extern uint32 get_alternative_field_count(const FileLayout *layout,
										  const CsvIndex *header);

/*
 * If the first rows have that "field_count", sets the layout's nfields and
 * has_trailing_delimiter, and returns true.  Overwrites input->index.
 */
extern bool detect_trailing_delimiter(FileLayout *layout, InputBuffer *input,
									  uint32 field_count);

#endif /* ROWNUM_CSV_TRAILING_DELIMITER_H */
