/*
 * row_lock.h
 *	  Locks the target rows that a batch changes.
 */
#ifndef ROWNUM_APPLY_ROW_LOCK_H
#define ROWNUM_APPLY_ROW_LOCK_H

#include "executor/tuptable.h"
#include "nodes/lockoptions.h"
#include "utils/relcache.h"

/* Identifies a row in the target, a partition or an inheritance child */
typedef struct TargetRowId
{
	Oid table;
	ItemPointerData tid;
} TargetRowId;

/*
 * Caches the last locked row's table.  The caller initializes only "memory".
 */
typedef struct RowLocker
{
	MemoryContext memory;
	Relation table;
	TupleTableSlot *slot;
} RowLocker;

/*
 * Locks a row, waiting if necessary.  If a concurrent transaction updated or
 * deleted it, returns false at READ COMMITTED and otherwise raises an error.
 */
extern bool lock_target_row(RowLocker *locker, TargetRowId row_id,
							LockTupleMode mode);

/* Closes the cached table.  The row locks are kept. */
extern void row_locker_end(RowLocker *locker);

#endif /* ROWNUM_APPLY_ROW_LOCK_H */
