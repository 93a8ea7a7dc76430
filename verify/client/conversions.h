/*
 * conversions.h
 *	  Defers the result's type conversions from the reader to the verifier.
 */
#ifndef ROWNUM_VERIFY_CLIENT_CONVERSIONS_H
#define ROWNUM_VERIFY_CLIENT_CONVERSIONS_H

#include "verify/client/arguments.h"

/*
 * Retypes columns of the foreign table "result" so that the verifier converts
 * them, with zone offsets and without rounding.  If "template_is_table", this
 * applies to every type whose input function can round.  A template read from
 * a path used the same input functions, so only Spark's timestamps, and times
 * that would round in the result alone, are retyped.
 */
extern void defer_result_conversions(const ClientRequest *request,
									 const char *result,
									 const char *template_table,
									 bool template_is_table);

#endif /* ROWNUM_VERIFY_CLIENT_CONVERSIONS_H */
