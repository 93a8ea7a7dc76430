/*
 * locks.h
 *	  Locks a call's input relations before the call chooses its snapshot.
 */
#ifndef ROWNUM_BASE_LOCKS_H
#define ROWNUM_BASE_LOCKS_H

#include "nodes/pg_list.h"

/*
 * Takes AccessShareLock on the relations whose OIDs are in "relids", and on
 * all that a SELECT from them can read.  Ignores an OID that names no
 * relation.  Returns true if the active snapshot is too old to read them: the
 * call waited for a lock, or a transaction that the snapshot does not see has
 * altered one of them.
 */
extern bool lock_input_relations(List *relids);

/*
 * Locks as above, and pushes the snapshot with which a plain statement would
 * then read the relations.  Call it before opening any of them, and call
 * PopActiveSnapshot() when they have been read.
 */
extern void push_input_snapshot(List *relids);

#endif /* ROWNUM_BASE_LOCKS_H */
