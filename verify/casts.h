/*
 * casts.h
 *	  SQL for type conversions and for their exactness conditions.
 */
#ifndef ROWNUM_VERIFY_CASTS_H
#define ROWNUM_VERIFY_CASTS_H

typedef struct SqlConversion
{
	const char *value;	   /* an SQL expression */
	const char *condition; /* its exactness condition, or NULL; see casts.c */
} SqlConversion;

/*
 * Returns the exactness condition for "converted", which is "value" of type
 * "from" after a cast to the type "to" with "typmod".
 */
extern char *write_exactness_condition(const char *value, Oid from,
									   const char *converted, Oid to,
									   int32 typmod);

/*
 * Returns "value" without a zero offset, if it is a string that is cast to a
 * date or a timestamp.  A merge, like the reader, lets that offset be dropped.
 */
extern const char *strip_utc_suffix(const char *value, Oid from, Oid to);

/*
 * Returns true if the cast from "from" to "to", or of their array elements,
 * discards a time zone.
 */
extern bool cast_drops_zone(Oid from, Oid to);

/*
 * Returns the base type in which to compare a source column with a result
 * column.  It holds every value of "source_type", in the same order.
 */
extern Oid choose_comparison_type(Oid source_type, Oid result_type);

/*
 * Converts "value" to the type that choose_comparison_type() returned.  A time
 * with a zone becomes a timestamp in the session's TimeZone.
 */
extern SqlConversion write_conversion(const char *value, Oid from, Oid to);

#endif /* ROWNUM_VERIFY_CASTS_H */
