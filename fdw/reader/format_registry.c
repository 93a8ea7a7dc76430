/*
 * format_registry.c
 *	  Selects the implementation of a table's file format.
 *
 * No other file includes a header from a format's own directory.
 */
#include "postgres.h"

#include "fdw/format/csv/csv_format.h"
#include "fdw/reader/format_registry.h"

static const FormatRoutine *const format_routines[] = {
	[FORMAT_UNSET] = &csv_format_routine,
	[FORMAT_CSV] = &csv_format_routine,
	[FORMAT_TEXT] = &csv_format_routine,
};

const FormatRoutine *
get_format_routine(const TableOptions *options)
{
	Assert(options->format < lengthof(format_routines));
	return format_routines[options->format];
}
