/*
 * numbers.h
 *	  Applies the options "decimal" and "thousands" before an input function.
 */
#ifndef ROWNUM_CONVERT_NUMBERS_H
#define ROWNUM_CONVERT_NUMBERS_H

#include "nodes/nodes.h"

/*
 * If "type" is an integer type and "text" is digits with a fraction of zeros,
 * returns its length without the fraction.  Otherwise returns "length", as it
 * does for 1.000, which could be a thousand, unless "thousands" is set.
 */
extern uint32 trim_zero_fraction(const char *text, uint32 length, Oid type,
								 char decimal, const char *thousands);

/*
 * Returns "text", which it may overwrite, in the syntax of the input function
 * of "type".  A separator other than "decimal" and "thousands" is an error;
 * returns nullptr if that was saved in "escontext".
 */
extern char *normalize_number(char *text, Oid type, char decimal,
							  const char *thousands, Node *escontext);

#endif /* ROWNUM_CONVERT_NUMBERS_H */
