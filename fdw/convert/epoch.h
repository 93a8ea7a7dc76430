/*
 * epoch.h
 *	  Reads counts since 1970, for the column option "epoch".
 */
#ifndef ROWNUM_CONVERT_EPOCH_H
#define ROWNUM_CONVERT_EPOCH_H

#include "fdw/options/options.h"

typedef struct EpochFormat
{
	EpochUnit unit;
	char decimal; /* the separator of an optional fraction */
	Oid type;	  /* one for which is_datetime_type() holds */
	int32 typmod;
} EpochFormat;

/*
 * Converts a padded text, or returns false to leave it to parse_epoch_safe().
 * A timetz is allocated in the current memory context.
 */
extern bool try_parse_epoch(const EpochFormat *format, const char *text,
							uint32 length, Datum *value);

/*
 * Converts a text that needs no padding and may have surrounding blanks.
 * Follows the soft error convention of InputFunctionCallSafe().
 */
extern bool parse_epoch_safe(const EpochFormat *format, const char *text,
							 uint32 length, Node *escontext, Datum *value);

#endif /* ROWNUM_CONVERT_EPOCH_H */
