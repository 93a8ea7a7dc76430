/*
 * plan.h
 *	  The FdwRoutine callbacks for planning.
 */
#ifndef ROWNUM_FDW_PLAN_H
#define ROWNUM_FDW_PLAN_H

#include "foreign/fdwapi.h"

/* Sets the callbacks of "routine" for planning. */
extern void add_plan_callbacks(FdwRoutine *routine);

#endif /* ROWNUM_FDW_PLAN_H */
