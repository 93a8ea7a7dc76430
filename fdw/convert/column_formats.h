/*
 * column_formats.h
 *	  Applies the column options "negative_format" and "time_separator".
 *
 * The functions rewrite a text, which has no surrounding spaces, in place.
 */
#ifndef ROWNUM_CONVERT_COLUMN_FORMATS_H
#define ROWNUM_CONVERT_COLUMN_FORMATS_H

#include "fdw/options/column_options.h"

/*
 * If "text" has its sign in "format", rewrites it with a leading hyphen,
 * updates *length, which never grows, and returns true.
 */
extern bool rewrite_negative_number(char *text, uint32 *length,
									NegativeFormat format);

/*
 * If a time such as 17.05.44 follows the date in "text", rewrites it with
 * colons and returns true.
 */
extern bool rewrite_dotted_time(char *text, uint32 length);

#endif /* ROWNUM_CONVERT_COLUMN_FORMATS_H */
