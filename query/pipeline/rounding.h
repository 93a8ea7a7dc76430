/*
 * rounding.h
 *	  Detects what an input function drops from a text without an error.
 */
#ifndef ROWNUM_PIPELINE_ROUNDING_H
#define ROWNUM_PIPELINE_ROUNDING_H

/*
 * Returns true if "value", the result of parsing "text", represents it
 * exactly.
 */
typedef bool (*InputCheck)(const char *text, Datum value);

/*
 * Returns the check for "type", a scalar type that is not a domain, or NULL if
 * its input function never rounds when it is called without a type modifier.
 */
extern InputCheck find_input_check(Oid type);

#endif /* ROWNUM_PIPELINE_ROUNDING_H */
