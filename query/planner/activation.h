/*
 * activation.h
 *	  Decides whether the plan node is active in a session.
 */
#ifndef ROWNUM_PLANNER_ACTIVATION_H
#define ROWNUM_PLANNER_ACTIVATION_H

/*
 * Activates the node if the library is being preloaded or loaded by LOAD, and
 * installs the hook that detects a later LOAD.  Call it once, from _PG_init().
 */
extern void install_activation_hook(void);

#endif /* ROWNUM_PLANNER_ACTIVATION_H */
