/*
 * scan.h
 *	  The FdwRoutine callbacks for execution and EXPLAIN.
 */
#ifndef ROWNUM_FDW_SCAN_H
#define ROWNUM_FDW_SCAN_H

#include "foreign/fdwapi.h"

/* Sets the callbacks of "routine" for execution and EXPLAIN. */
extern void add_scan_callbacks(FdwRoutine *routine);

#endif /* ROWNUM_FDW_SCAN_H */
