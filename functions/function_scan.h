/*
 * function_scan.h
 *	  Planning of the node "Rownum Function".
 */
#ifndef ROWNUM_FUNCTIONS_FUNCTION_SCAN_H
#define ROWNUM_FUNCTIONS_FUNCTION_SCAN_H

/* Registers the node and installs its planner hook.  Call once, at load. */
extern void register_function_scan(void);

#endif /* ROWNUM_FUNCTIONS_FUNCTION_SCAN_H */
