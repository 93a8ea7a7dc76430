/*
 * planner.h
 *	  Installs the planner hooks of the plan node, which runs ranking windows
 *	  and DISTINCT ON in the engine.
 */
#ifndef ROWNUM_PLANNER_PLANNER_H
#define ROWNUM_PLANNER_PLANNER_H

/* Installs all hooks and registers the node.  Call it once, from _PG_init().
 */
extern void install_planner_hooks(void);

#endif /* ROWNUM_PLANNER_PLANNER_H */
