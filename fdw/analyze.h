/*
 * analyze.h
 *	  The FdwRoutine callbacks for ANALYZE.
 */
#ifndef ROWNUM_FDW_ANALYZE_H
#define ROWNUM_FDW_ANALYZE_H

#include "foreign/fdwapi.h"

/* Sets the callbacks of "routine" for ANALYZE. */
extern void add_analyze_callbacks(FdwRoutine *routine);

#endif /* ROWNUM_FDW_ANALYZE_H */
