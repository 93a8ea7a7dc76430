/*
 * exec.h
 *	  The CustomScan callbacks of the plan node.
 */
#ifndef ROWNUM_EXEC_EXEC_H
#define ROWNUM_EXEC_EXEC_H

#include "nodes/extensible.h"

/* The methods of a CustomScan whose contents are as in plan_data.h */
extern const CustomScanMethods rownum_scan_methods;

#endif /* ROWNUM_EXEC_EXEC_H */
