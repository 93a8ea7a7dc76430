/*
 * tombstones.c
 *	  Tombstones: the keys that ingest() has deleted, with their latest_by.
 *
 * The user may not read a tombstone table, so it cannot be part of a query on
 * the target: keys are looked up one by one in its index, which runs none of
 * the owner's code.  Changes are staged, and written by SQL as the owner.
 *
 * The tombstones of the target's ancestors and descendants apply too, since
 * they are about the same rows.  Their rows are only read.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/sortsupport.h"

#include "base/arguments.h"
#include "base/catalog.h"
#include "base/compat.h"
#include "merge/apply/staging_table.h"
#include "merge/ingest/tombstone_layout.h"
#include "merge/ingest/tombstone_table.h"
#include "merge/ingest/tombstones.h"

/* An open tombstone table */
typedef struct TombstoneReader
{
	Relation table;
	Relation index;
	TombstoneLayout layout;
	List *attnums; /* the target's, for each column of key and latest_by */
	ScanKeyData scan_keys[INDEX_MAX_KEYS];
	TupleTableSlot *slot;
	bool is_empty;
} TombstoneReader;

struct TombstoneStore
{
	List *tables;		  /* of TombstoneReader */
	TombstoneReader *own; /* the target's, or NULL */
	Oid role;			  /* of new tombstones */
	Oid user;

	List *latest_by;		 /* attribute numbers of the target */
	SortSupportData *orders; /* by attribute number - 1; newest first */

	List *found_tids; /* the last key's removable rows in "own" */
	StagingTable *removed;
	StagingTable *added;

	TombstoneCallbacks callbacks;
};

static void
prepare_order(TombstoneStore *tombstones, Relation target, AttrNumber attnum)
{
	const SortColumn *column =
		make_latest_first_order("latest_by", target, attnum);
	SortSupport order = &tombstones->orders[attnum - 1];

	order->ssup_cxt = CurrentMemoryContext;
	order->ssup_collation = column->collation;
	PrepareSortSupportFromOrderingOp(column->sortop, order);
}

/*
 * Returns the target's same-named column for each of the table's, or NIL if
 * those are not the columns of "key" and "latest_by" with the same types.
 */
static List *
map_columns(Relation table, const TombstoneLayout *layout, Relation target,
			List *key, List *latest_by)
{
	List *attnums = NIL;

	if (layout->key_count != list_length(key) ||
		layout->column_count != list_length(key) + list_length(latest_by))
		return NIL;
	for (int i = 0; i < layout->column_count; i++)
	{
		Form_pg_attribute column = get_relation_attribute(table, i + 1);
		AttrNumber attnum =
			get_attnum(RelationGetRelid(target), NameStr(column->attname));

		if (!list_member_int(i < layout->key_count ? key : latest_by,
							 attnum) ||
			getBaseType(column->atttypid) !=
				getBaseType(
					get_relation_attribute(target, attnum)->atttypid) ||
			column->attcollation !=
				get_relation_attribute(target, attnum)->attcollation)
			return NIL;
		attnums = lappend_int(attnums, attnum);
	}
	return attnums;
}

static void
prepare_scan_keys(TombstoneReader *reader)
{
	Relation index = reader->index;

	for (int i = 0; i < reader->layout.key_count; i++)
	{
		Oid type = index->rd_opcintype[i];
		Oid equals = get_opfamily_member(index->rd_opfamily[i], type, type,
										 BTEqualStrategyNumber);

		ScanKeyEntryInitialize(&reader->scan_keys[i], 0, (AttrNumber) (i + 1),
							   BTEqualStrategyNumber, InvalidOid,
							   index->rd_indcollation[i], get_opcode(equals),
							   0);
	}
}

/* Returns NULL if "state" has no tombstone table for these columns. */
static TombstoneReader *
open_table(TombstoneStore *tombstones, const IngestState *state,
		   Relation target, List *key)
{
	Relation table = try_table_open(state->tables[INGEST_TABLE_TOMBSTONES],
									AccessShareLock);
	TombstoneReader *reader;

	if (table == nullptr)
		return nullptr;
	reader = palloc0(sizeof(TombstoneReader));
	reader->table = table;
	reader->layout = get_tombstone_layout(table);
	reader->attnums = map_columns(table, &reader->layout, target, key,
								  tombstones->latest_by);
	if (reader->attnums == NIL || RELATION_IS_OTHER_TEMP(table))
	{
		table_close(table, AccessShareLock);
		return nullptr;
	}
	reader->index = index_open(reader->layout.index, AccessShareLock);
	reader->slot = table_slot_create(table, nullptr);
	reader->is_empty = RelationGetNumberOfBlocks(table) == 0;
	prepare_scan_keys(reader);
	tombstones->tables = lappend(tombstones->tables, reader);
	return reader;
}

static void
create_staging_tables(TombstoneStore *tombstones)
{
	const TombstoneReader *own = tombstones->own;

	tombstones->removed = staging_table_create(1);
	staging_table_define_column(tombstones->removed, 0, TIDOID);
	tombstones->added = staging_table_create(own->layout.column_count);
	for (int i = 0; i < own->layout.column_count; i++)
		staging_table_copy_column(tombstones->added, i,
								  get_relation_attribute(own->table, i + 1));
}

TombstoneStore *
tombstones_open(IngestState *state, Relation target, List *key,
				List *latest_by, bool create)
{
	TombstoneStore *tombstones = palloc0(sizeof(TombstoneStore));
	List *related = list_related_ingest_states(state->target);
	ListCell *cell;

	prepare_tombstone_table(state, target, key, latest_by, create);
	tombstones->role = state->role;
	tombstones->user = GetUserId();
	tombstones->latest_by = list_difference_int(latest_by, key);
	tombstones->own = open_table(tombstones, state, target, key);
	Assert(tombstones->own != nullptr || !create);
	if (tombstones->own != nullptr)
		create_staging_tables(tombstones);
	foreach(cell, related)
	{
		prepare_related_tombstone_table(lfirst(cell), target, key, latest_by);
		open_table(tombstones, lfirst(cell), target, key);
	}
	if (tombstones->tables == NIL)
		return nullptr;

	tombstones->orders = palloc0(RelationGetNumberOfAttributes(target) *
								 sizeof(SortSupportData));
	foreach(cell, list_union_int(key, latest_by))
		prepare_order(tombstones, target, (AttrNumber) lfirst_int(cell));
	return tombstones;
}

void
tombstones_close(TombstoneStore *tombstones)
{
	ListCell *cell;

	if (tombstones->own != nullptr)
	{
		tuplestore_end(tombstones->removed->rows);
		tuplestore_end(tombstones->added->rows);
	}
	foreach(cell, tombstones->tables)
	{
		TombstoneReader *reader = lfirst(cell);

		ExecDropSingleTupleTableSlot(reader->slot);
		index_close(reader->index, NoLock);
		table_close(reader->table, NoLock);
	}
}

/* The lock on the target excludes other writers, so SnapshotSelf is stable. */
static IndexScanDesc
begin_key_scan(TombstoneReader *reader, const Datum *values)
{
	int key_count = reader->layout.key_count;
	IndexScanDesc scan = begin_index_scan(reader->table, reader->index,
										  SnapshotSelf, key_count);

	for (int i = 0; i < key_count; i++)
	{
		Form_pg_attribute column =
			get_relation_attribute(reader->table, i + 1);
		Datum value = values[list_nth_int(reader->attnums, i) - 1];

		reader->scan_keys[i].sk_argument =
			reader->layout.is_hashed[i]
				? hash_key_value(value, column->atttypid, column->attcollation)
				: value;
	}
	index_rescan(scan, reader->scan_keys, key_count, nullptr, 0);
	return scan;
}

/* Compares a column of the fetched tombstone with the row's, newest first. */
static int
compare_column(const TombstoneStore *tombstones, const TombstoneReader *reader,
			   int column, const Datum *values, const bool *nulls)
{
	int index = list_nth_int(reader->attnums, column) - 1;

	return ApplySortComparator(reader->slot->tts_values[column],
							   reader->slot->tts_isnull[column], values[index],
							   nulls[index], &tombstones->orders[index]);
}

/* The index has compared only the hashes of hashed columns. */
static bool
has_same_key(const TombstoneStore *tombstones, const TombstoneReader *reader,
			 const Datum *values, const bool *nulls)
{
	for (int i = 0; i < reader->layout.key_count; i++)
		if (reader->layout.is_hashed[i] &&
			compare_column(tombstones, reader, i, values, nulls) != 0)
			return false;
	return true;
}

static bool
is_newer(const TombstoneStore *tombstones, const TombstoneReader *reader,
		 const Datum *values, const bool *nulls)
{
	ListCell *cell;

	foreach(cell, tombstones->latest_by)
	{
		int column = 0;
		int order;

		while (list_nth_int(reader->attnums, column) != lfirst_int(cell))
			column++;
		order = compare_column(tombstones, reader, column, values, nulls);
		if (order != 0)
			return order < 0;
	}
	return false;
}

static void
copy_latest_by(const TombstoneReader *reader, Datum *values, bool *nulls)
{
	const TupleTableSlot *slot = reader->slot;

	for (int i = reader->layout.key_count; i < reader->layout.column_count;
		 i++)
	{
		Form_pg_attribute column =
			get_relation_attribute(reader->table, i + 1);
		int index = list_nth_int(reader->attnums, i) - 1;

		nulls[index] = slot->tts_isnull[i];
		if (!nulls[index])
			values[index] = datumCopy(slot->tts_values[i], column->attbyval,
									  column->attlen);
	}
}

static Oid
get_tombstone_role(const TombstoneReader *reader)
{
	if (!reader->layout.has_role)
		return InvalidOid;
	return DatumGetObjectId(
		reader->slot->tts_values[reader->layout.column_count]);
}

/* "found" says whether the row has the latest_by of a tombstone already. */
static bool
search_table(TombstoneStore *tombstones, TombstoneReader *reader,
			 Datum *values, bool *nulls, bool found)
{
	IndexScanDesc scan = begin_key_scan(reader, values);
	TupleTableSlot *slot = reader->slot;

	while (index_getnext_slot(scan, ForwardScanDirection, slot))
	{
		Oid role;

		slot_getallattrs(slot);
		role = get_tombstone_role(reader);
		if ((OidIsValid(role) && role != tombstones->user) ||
			!has_same_key(tombstones, reader, values, nulls))
			continue;
		if (!found || is_newer(tombstones, reader, values, nulls))
			copy_latest_by(reader, values, nulls);
		found = true;
		if (reader == tombstones->own &&
			(role == tombstones->role || role == tombstones->user))
		{
			ItemPointer tid = palloc(sizeof(ItemPointerData));

			*tid = slot->tts_tid;
			tombstones->found_tids = lappend(tombstones->found_tids, tid);
		}
	}
	ExecClearTuple(slot);
	index_endscan(scan);
	return found;
}

/* Finds the newest tombstone of the key that applies to the current user. */
static bool
find_tombstone(void *context, Datum *values, bool *nulls)
{
	TombstoneStore *tombstones = context;
	bool found = false;
	ListCell *cell;

	tombstones->found_tids = NIL;
	foreach(cell, tombstones->tables)
	{
		TombstoneReader *reader = lfirst(cell);

		if (!reader->is_empty)
			found = search_table(tombstones, reader, values, nulls, found);
	}
	return found;
}

/*
 * Queues the removals, except of tombstones that other roles or tables share.
 */
static void
remove_found_tombstones(void *context)
{
	TombstoneStore *tombstones = context;
	ListCell *cell;

	foreach(cell, tombstones->found_tids)
	{
		tombstones->removed->values[0] = PointerGetDatum(lfirst(cell));
		tombstones->removed->nulls[0] = false;
		staging_table_append(tombstones->removed);
	}
}

static void
add_tombstone(void *context, const Datum *values, const bool *nulls)
{
	TombstoneStore *tombstones = context;
	ListCell *cell;

	Assert(tombstones->own != nullptr);
	foreach(cell, tombstones->own->attnums)
	{
		tombstones->added->values[foreach_current_index(cell)] =
			values[lfirst_int(cell) - 1];
		tombstones->added->nulls[foreach_current_index(cell)] =
			nulls[lfirst_int(cell) - 1];
	}
	staging_table_append(tombstones->added);
}

const TombstoneCallbacks *
tombstones_get_callbacks(TombstoneStore *tombstones)
{
	tombstones->callbacks =
		(TombstoneCallbacks){.find = find_tombstone,
							 .remove_found = remove_found_tombstones,
							 .add = add_tombstone,
							 .context = tombstones};
	return &tombstones->callbacks;
}

/* "sql" has %s for the table, $1 for the role, and reads relation "staged". */
static void
write_staged_rows(TombstoneStore *tombstones, StagingTable *staging,
				  const char *sql)
{
	Oid relid = RelationGetRelid(tombstones->own->table);
	int64 row_count = staging_table_count_rows(staging);
	Oid type = OIDOID;
	Datum role = ObjectIdGetDatum(tombstones->role);

	if (row_count == 0)
		return;

	/* Connect again, as the caller's query environment may have been freed. */
	SPI_connect();
	staging_table_register(staging, "staged", row_count);
	run_as_owner(relid, psprintf(sql, format_relation_sql(relid)), 1, &type,
				 &role);
	SPI_finish();
	tuplestore_clear(staging->rows);
	tombstones->own->is_empty = false;
}

void
tombstones_flush(TombstoneStore *tombstones)
{
	if (tombstones->own == nullptr)
		return;
	write_staged_rows(tombstones, tombstones->removed,
					  "DELETE FROM %s t USING staged s WHERE t.ctid = s.c0");
	write_staged_rows(tombstones, tombstones->added,
					  "INSERT INTO %s SELECT *, $1 FROM staged");
}
