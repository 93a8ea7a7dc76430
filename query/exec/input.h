/*
 * input.h
 *	  Loads the plan node's input into its engine.
 */
#ifndef ROWNUM_EXEC_INPUT_H
#define ROWNUM_EXEC_INPUT_H

#include "query/exec/node.h"

/*
 * Creates node->pipeline or node->batch, and sets node->spec.columns.  The
 * outer plan, the keys and the bounds must be initialized.
 */
extern void prepare_node_input(RownumScanState *node);

/*
 * Reads this process's share of the input into node->engine, and ends the
 * engine's input.  Leaves node->engine NULL if a serial outer plan is empty.
 */
extern void load_node_input(RownumScanState *node);

#endif /* ROWNUM_EXEC_INPUT_H */
