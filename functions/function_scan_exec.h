/*
 * function_scan_exec.h
 *	  Execution of the node "Rownum Function".
 */
#ifndef ROWNUM_FUNCTIONS_FUNCTION_SCAN_EXEC_H
#define ROWNUM_FUNCTIONS_FUNCTION_SCAN_EXEC_H

#include "nodes/extensible.h"

#define FUNCTION_SCAN_NAME "Rownum Function"

extern const CustomScanMethods rownum_function_scan_methods;

#endif /* ROWNUM_FUNCTIONS_FUNCTION_SCAN_EXEC_H */
