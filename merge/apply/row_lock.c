/*
 * row_lock.c
 *	  Locks the target rows that a batch changes, through the table AM.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "utils/snapmgr.h"

#include "merge/apply/row_lock.h"
#include "merge/apply/target.h"

void
row_locker_end(RowLocker *locker)
{
	if (locker->table == NULL)
		return;
	ExecDropSingleTupleTableSlot(locker->slot);
	table_close(locker->table, NoLock);
	locker->table = NULL;
}

/*
 * At READ COMMITTED the newest version of an updated row is locked, so that it
 * cannot change again before its key is retried.
 */
bool
lock_target_row(RowLocker *locker, TargetRowId row_id, LockTupleMode mode)
{
	TM_FailureData failure;
	TM_Result result;

	if (locker->table == NULL ||
		RelationGetRelid(locker->table) != row_id.table)
	{
		MemoryContext old = MemoryContextSwitchTo(locker->memory);

		row_locker_end(locker);
		locker->table = table_open(row_id.table, RowShareLock);
		check_target_relkind(locker->table);
		locker->slot = table_slot_create(locker->table, NULL);
		MemoryContextSwitchTo(old);
	}
	result = table_tuple_lock(
		locker->table, &row_id.tid, GetActiveSnapshot(), locker->slot,
		GetCurrentCommandId(true), mode, LockWaitBlock,
		TUPLE_LOCK_FLAG_LOCK_UPDATE_IN_PROGRESS |
			(IsolationUsesXactSnapshot() ? 0
										 : TUPLE_LOCK_FLAG_FIND_LAST_VERSION),
		&failure);
	if (result == TM_SelfModified)
		ereport(
			ERROR, errcode(ERRCODE_TRIGGERED_DATA_CHANGE_VIOLATION),
			errmsg("row of \"%s\" was changed while the batch was being read",
				   RelationGetRelationName(locker->table)));
	if (result != TM_Ok && IsolationUsesXactSnapshot())
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access due to concurrent update"));
	return result == TM_Ok && !failure.traversed;
}
