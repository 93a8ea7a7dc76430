/*
 * explain.h
 *	  Shows the plan node in EXPLAIN.
 */
#ifndef ROWNUM_EXEC_EXPLAIN_H
#define ROWNUM_EXEC_EXPLAIN_H

#include "commands/explain.h"
#include "nodes/execnodes.h"

#include "base/compat.h"

/* The ExplainCustomScan callback; "scan" is a RownumScanState. */
extern void rownumExplainCustomScan(CustomScanState *scan, List *ancestors,
									ExplainState *es);

#endif /* ROWNUM_EXEC_EXPLAIN_H */
