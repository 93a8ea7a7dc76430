/*
 * state_catalog.c
 *	  Reads and writes rownum.ingest_records, which lists each target's state
 *	  tables, and rownum.crash_markers.
 *
 * Neither holds a secret or has an index, and only this file writes them.
 *
 * ingest_records describes one database, and a subscriber may not have it.
 * So its changes are hidden from logical decoding: rows are inserted with
 * TABLE_INSERT_NO_LOGICAL, are never updated, and have no replica identity by
 * which a deletion could be sent.  A subscription's initial copy still brings
 * rows, so a target can have several, which are merged on reading.
 *
 * crash_markers is unlogged.  It has a row for each target whose state is
 * logged while some of its rows are not, so a missing row reveals a crash.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_inherits.h"
#include "executor/tuptable.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"

#include "merge/ingest/state_catalog.h"

/* The target, its tables and has_crash_marker */
static constexpr int CATALOG_COLUMNS = 1 + NUM_INGEST_TABLES + 1;

/* A row of either table; the first column is the target. */
typedef struct StoredRow
{
	ItemPointerData tid;
	Datum values[CATALOG_COLUMNS]; /* zero where the table has no column */
} StoredRow;

Oid
get_state_catalog_relid(void)
{
	return get_relname_relid("ingest_records",
							 get_namespace_oid(STATE_SCHEMA, false));
}

static Oid
get_markers_relid(void)
{
	return get_relname_relid("crash_markers",
							 get_namespace_oid(STATE_SCHEMA, false));
}

bool
is_extension_updated(void)
{
	return OidIsValid(get_markers_relid());
}

Oid
get_state_role(Oid target)
{
	return check_enable_rls(target, InvalidOid, true) == RLS_ENABLED
			   ? GetUserId()
			   : InvalidOid;
}

/* Returns the StoredRows of "target", or of all targets for InvalidOid. */
static List *
read_rows(Oid relid, Oid target, Snapshot snapshot)
{
	Relation relation;
	TupleTableSlot *slot;
	TableScanDesc scan;
	List *rows = NIL;

	snapshot = RegisterSnapshot(snapshot);
	relation = table_open(relid, AccessShareLock);
	slot = table_slot_create(relation, nullptr);
	scan = table_beginscan(relation, snapshot, 0, nullptr);
	while (table_scan_getnextslot(scan, ForwardScanDirection, slot))
	{
		StoredRow *row;

		slot_getallattrs(slot);
		if (OidIsValid(target) &&
			DatumGetObjectId(slot->tts_values[0]) != target)
			continue;
		row = palloc0(sizeof(StoredRow));
		row->tid = slot->tts_tid;
		memcpy(row->values, slot->tts_values,
			   Min(slot->tts_nvalid, CATALOG_COLUMNS) * sizeof(Datum));
		rows = lappend(rows, row);
	}
	table_endscan(scan);
	ExecDropSingleTupleTableSlot(slot);
	table_close(relation, AccessShareLock);
	UnregisterSnapshot(snapshot);
	return rows;
}

static ItemPointerData
insert_row(Oid relid, const Datum *values, int column_count)
{
	Relation relation = table_open(relid, RowExclusiveLock);
	TupleTableSlot *slot = table_slot_create(relation, nullptr);
	ItemPointerData tid;

	if (RelationGetNumberOfAttributes(relation) != column_count)
		elog(ERROR, "expected %d columns in \"%s\"", column_count,
			 RelationGetRelationName(relation));
	memcpy(slot->tts_values, values, column_count * sizeof(Datum));
	memset(slot->tts_isnull, false, column_count * sizeof(bool));
	table_tuple_insert(relation, ExecStoreVirtualTuple(slot),
					   GetCurrentCommandId(true), TABLE_INSERT_NO_LOGICAL,
					   nullptr);
	tid = slot->tts_tid;
	ExecDropSingleTupleTableSlot(slot);
	table_close(relation, NoLock);
	CommandCounterIncrement();
	return tid;
}

/* Returns false if another transaction deleted the row first. */
static bool
delete_row(Oid relid, ItemPointerData tid, bool wait)
{
	Relation relation = table_open(relid, RowExclusiveLock);
	TM_FailureData failure;
	TM_Result result = table_tuple_delete(
		relation, &tid, GetCurrentCommandId(true), SnapshotAny,
		InvalidSnapshot, wait, &failure, false);

	table_close(relation, NoLock);
	CommandCounterIncrement();
	return result == TM_Ok;
}

static void
delete_target_rows(Oid relid, Oid target)
{
	ListCell *cell;

	foreach(cell, read_rows(relid, target, GetLatestSnapshot()))
		delete_row(relid, ((StoredRow *) lfirst(cell))->tid, true);
}

/* The owner may have dropped a table, and its OID may have been reused. */
static bool
state_table_exists(Oid table)
{
	Oid schema = get_rel_namespace(table);

	return schema == get_namespace_oid(STATE_SCHEMA, false) ||
		   isAnyTempNamespace(schema);
}

static int
compare_rows(const ListCell *a, const ListCell *b)
{
	StoredRow *left = lfirst(a);
	StoredRow *right = lfirst(b);

	if (left->values[0] != right->values[0])
		return left->values[0] < right->values[0] ? -1 : 1;
	return ItemPointerCompare(&left->tid, &right->tid);
}

/* Returns the IngestState of "target", if any, or all IngestStates for
 * InvalidOid. */
static List *
read_states(Oid target, Snapshot snapshot)
{
	List *rows = read_rows(get_state_catalog_relid(), target, snapshot);
	List *states = NIL;
	IngestState *state = nullptr;
	ListCell *cell;

	/* The catalogs must show every table that the snapshot's rows name. */
	InvalidateCatalogSnapshot();
	list_sort(rows, compare_rows);
	foreach(cell, rows)
	{
		const StoredRow *row = lfirst(cell);

		if (state == nullptr ||
			state->target != DatumGetObjectId(row->values[0]))
		{
			state = palloc0(sizeof(IngestState));
			state->target = DatumGetObjectId(row->values[0]);
			state->tid = row->tid;
			states = lappend(states, state);
		}
		for (int i = 0; i < NUM_INGEST_TABLES; i++)
			if (state_table_exists(DatumGetObjectId(row->values[1 + i])))
				state->tables[i] = DatumGetObjectId(row->values[1 + i]);
		state->has_crash_marker |=
			DatumGetBool(row->values[1 + NUM_INGEST_TABLES]);
	}
	list_free_deep(rows);
	return states;
}

List *
list_ingest_states(Snapshot snapshot)
{
	return read_states(InvalidOid, snapshot);
}

List *
list_related_ingest_states(Oid target)
{
	List *descendants = find_all_inheritors(target, NoLock, nullptr);
	bool has_parent = has_superclass(target);
	List *related = NIL;
	ListCell *cell;

	if (!has_parent && list_length(descendants) == 1)
		return NIL;
	foreach(cell, list_ingest_states(GetLatestSnapshot()))
	{
		IngestState *state = lfirst(cell);

		/* The target may have been dropped. */
		if (state->target == target || get_rel_relkind(state->target) == 0)
			continue;
		if (list_member_oid(descendants, state->target) ||
			(has_parent &&
			 list_member_oid(
				 find_all_inheritors(state->target, NoLock, nullptr), target)))
			related = lappend(related, state);
	}
	return related;
}

static IngestState *
find_state(Oid target, Snapshot snapshot)
{
	List *states = read_states(target, snapshot);
	IngestState *state =
		states != NIL ? linitial(states) : palloc0(sizeof(IngestState));

	state->target = target;
	return state;
}

/*
 * Each change to the state replaces its catalog row.  A transaction that
 * cannot see the new row would miss applied files and tombstones too.
 */
IngestState *
ingest_state_open(Oid target)
{
	IngestState *state;

	if (!is_extension_updated())
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("extension \"rownum\" is older than its library"),
				errhint("Run ALTER EXTENSION rownum UPDATE."));
	state = find_state(target, GetLatestSnapshot());
	if (IsolationUsesXactSnapshot() &&
		memcmp(&state->tid, &find_state(target, GetTransactionSnapshot())->tid,
			   sizeof(ItemPointerData)) != 0)
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access due to concurrent update"),
				errdetail(
					"Another transaction changed the ingest state of \"%s\".",
					get_rel_name(target)));
	state->role = get_state_role(target);
	return state;
}

/* An unlogged parent can have logged children. */
char
get_state_persistence(Oid target)
{
	char persistence = get_rel_persistence(target);

	if (persistence == RELPERSISTENCE_UNLOGGED &&
		(get_rel_relkind(target) == RELKIND_PARTITIONED_TABLE ||
		 has_subclass(target)))
		return RELPERSISTENCE_PERMANENT;
	return persistence;
}

bool
needs_crash_marker(Oid target)
{
	ListCell *cell;

	if (get_state_persistence(target) != RELPERSISTENCE_PERMANENT)
		return false;
	foreach(cell, find_all_inheritors(target, NoLock, nullptr))
		if (get_rel_relkind(lfirst_oid(cell)) == RELKIND_RELATION &&
			get_rel_persistence(lfirst_oid(cell)) == RELPERSISTENCE_UNLOGGED)
			return true;
	return false;
}

static bool
crash_marker_exists(Oid target)
{
	return read_rows(get_markers_relid(), target, GetLatestSnapshot()) != NIL;
}

bool
ingest_state_has_lost_rows(const IngestState *state)
{
	return state->has_crash_marker && !crash_marker_exists(state->target);
}

/*
 * After a crash, inserts no marker until the caller clears has_crash_marker.
 */
static void
insert_state(IngestState *state)
{
	Datum values[CATALOG_COLUMNS] = {ObjectIdGetDatum(state->target)};

	if (!ingest_state_has_lost_rows(state))
	{
		state->has_crash_marker = needs_crash_marker(state->target);
		if (state->has_crash_marker && !crash_marker_exists(state->target))
			insert_row(get_markers_relid(), values, 1);
	}
	for (int i = 0; i < NUM_INGEST_TABLES; i++)
		values[1 + i] = ObjectIdGetDatum(state->tables[i]);
	values[1 + NUM_INGEST_TABLES] = BoolGetDatum(state->has_crash_marker);
	state->tid =
		insert_row(get_state_catalog_relid(), values, CATALOG_COLUMNS);
}

void
ingest_state_store(IngestState *state)
{
	delete_target_rows(get_state_catalog_relid(), state->target);
	insert_state(state);
}

void
ingest_state_try_store(IngestState *state)
{
	if (delete_row(get_state_catalog_relid(), state->tid, false))
		insert_state(state);
}

void
ingest_state_delete(const IngestState *state)
{
	delete_target_rows(get_state_catalog_relid(), state->target);
	if (is_extension_updated())
		delete_target_rows(get_markers_relid(), state->target);
}

bool
ingest_state_try_delete(const IngestState *state)
{
	if (!delete_row(get_state_catalog_relid(), state->tid, false))
		return false;
	ingest_state_delete(state);
	return true;
}
