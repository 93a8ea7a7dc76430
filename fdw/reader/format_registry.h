/*
 * format_registry.h
 *	  Selects the implementation of a table's file format.
 */
#ifndef ROWNUM_READER_FORMAT_REGISTRY_H
#define ROWNUM_READER_FORMAT_REGISTRY_H

#include "fdw/format/format.h"

/* Returns the callbacks for options->format.  Never returns nullptr. */
extern const FormatRoutine *get_format_routine(const TableOptions *options);

#endif /* ROWNUM_READER_FORMAT_REGISTRY_H */
