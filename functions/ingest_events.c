/*
 * ingest_events.c
 *	  The event triggers that keep ingest state in sync with its target.
 *
 * Dependencies between tables are not dumped, so they would not be enough.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "commands/event_trigger.h"
#include "miscadmin.h"
#include "storage/lock.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "base/compat.h"
#include "merge/ingest/state_tables.h"
#include "merge/ingest/type_changes.h"

PG_FUNCTION_INFO_V1(rownum_drop_records);
PG_FUNCTION_INFO_V1(rownum_alter_records);

static List *
list_states_for_event(FunctionCallInfo fcinfo)
{
	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		elog(ERROR, "not fired by event trigger manager");

	/* Renaming our schema must not break the DDL of the whole database. */
	if (!OidIsValid(get_namespace_oid(STATE_SCHEMA, true)))
		return NIL;
	return list_ingest_states(GetLatestSnapshot());
}

static bool
target_exists(const IngestState *state)
{
	return SearchSysCacheExists1(RELOID, ObjectIdGetDatum(state->target));
}

/*
 * Drops the state of dropped targets.  State tables that were restored without
 * their target are kept.
 */
Datum
rownum_drop_records(PG_FUNCTION_ARGS)
{
	List *states = list_states_for_event(fcinfo);
	ListCell *cell;

	foreach(cell, states)
	{
		IngestState *state = lfirst(cell);

		if (OidIsValid(state->target) && !target_exists(state) &&
			ingest_state_try_delete(state))
			ingest_state_drop_tables(state);
	}
	PG_RETURN_VOID();
}

/* Propagates ALTER TABLE on a target to its state tables. */
Datum
rownum_alter_records(PG_FUNCTION_ARGS)
{
	List *states = list_states_for_event(fcinfo);
	Node *statement = ((EventTriggerData *) fcinfo->context)->parsetree;
	ListCell *cell;

	if (IsA(statement, AlterTableStmt))
		track_type_changes((AlterTableStmt *) statement, states);
	foreach(cell, states)
	{
		IngestState *state = lfirst(cell);
		LOCKTAG tag;

		if (!target_exists(state))
			continue;

		/* A change of owner or of persistence takes this lock. */
		SET_LOCKTAG_RELATION(tag, MyDatabaseId, state->target);
		if (is_lock_held_by_me(&tag, AccessExclusiveLock))
			ingest_state_sync_with_target(state);

		/* A change to a partition need not lock the target. */
		if (is_extension_updated() &&
			needs_crash_marker(state->target) != state->has_crash_marker)
			ingest_state_try_store(state);
	}
	PG_RETURN_VOID();
}
