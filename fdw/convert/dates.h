/*
 * dates.h
 *	  Calls date and time input functions, rejecting ambiguous or lossy input.
 */
#ifndef ROWNUM_CONVERT_DATES_H
#define ROWNUM_CONVERT_DATES_H

#include "fmgr.h"

#include "fdw/options/options.h"

/* Returns true for date, time, timetz, timestamp and timestamptz. */
extern bool is_datetime_type(Oid type);

/* Returns true if "type" is such a type, or contains one at any depth. */
extern bool type_contains_dates(Oid type);

/*
 * Calls "input", the input function of "type", with day and month in "order".
 * "type" must contain dates and must not be a domain.  Throws if "text" is
 * invalid or ambiguous, or if the type would drop a part of it.
 */
extern Datum call_strict_date_input(FmgrInfo *input, Oid type, Oid parameter,
									int32 typmod, char *text,
									DayMonthOrder order);

/* The same, with the soft error convention of InputFunctionCallSafe() */
extern bool call_strict_date_input_safe(FmgrInfo *input, Oid type,
										Oid parameter, int32 typmod,
										char *text, DayMonthOrder order,
										Node *escontext, Datum *value);

#endif /* ROWNUM_CONVERT_DATES_H */
