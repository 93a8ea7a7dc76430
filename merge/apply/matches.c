/*
 * matches.c
 *	  Matches each staged batch key with its row in the target.
 *
 * One query joins the numbered keys to the target, by whatever method the
 * planner chooses.  It is sorted by key number, so it is merged with the
 * staged rows.  A batch that is about as large as the target needs no join:
 * the staged rows are in key order, so the query only sorts the target by key.
 *
 * Keys whose target row was changed concurrently are matched in another round.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/sortsupport.h"

#include "base/catalog.h"
#include "merge/apply/matches.h"
#include "merge/apply/target_sql.h"
#include "query/pipeline/select.h"

#define FETCH_ROWS 256

/* Up to this many target rows for each key, the target is read whole. */
#define MAX_SCANNED_ROWS_PER_KEY 2

/* The columns of the query */
enum
{
	FOUND_NUMBER,
	FOUND_TABLE,
	FOUND_TID,
	FOUND_VALUES
};

struct TargetMatcher
{
	Relation target;
	MergeRules *rules;
	List *columns;
	char *join; /* the query's FROM clause */

	/* The staging column and the sort order of each key column */
	int key_column_count;
	int *key_columns;
	SortSupportData *orders;

	StagingTable *latest_rows; /* of this round */
	int64 key_count;		   /* in this round */
	StagingTable *retries;	   /* ascending numbers of the keys to retry */
	TupleTableSlot *staged_slot;
	int64 key_number; /* of the current key; 0 before the first */

	Portal cursor;	   /* NULL between rounds */
	bool scans_target; /* the cursor returns all rows, in key order */
	SPITupleTable *fetched;
	uint64 fetched_index; /* of the next unconsumed row */
	int64 match_count;	  /* in this round */
	Datum *values;
	bool *nulls;
	TargetMatch match;
};

TargetMatcher *
matcher_create(Relation target, MergeRules *rules, List *columns,
			   LatestRows latest_rows)
{
	TargetMatcher *matcher = palloc0(sizeof(TargetMatcher));
	int natts = RelationGetNumberOfAttributes(target);
	List *key = merge_rules_get_key(rules);
	ListCell *cell;

	matcher->target = target;
	matcher->rules = rules;
	matcher->columns = columns;
	matcher->latest_rows = latest_rows.staging;
	matcher->key_count = latest_rows.key_count;
	matcher->retries = staging_table_create(1);
	staging_table_define_column(matcher->retries, 0, INT8OID);
	matcher->orders = latest_rows.orders;
	matcher->key_column_count = list_length(key);
	matcher->key_columns = palloc(matcher->key_column_count * sizeof(int));
	foreach(cell, key)
	{
		int i = foreach_current_index(cell);

		matcher->key_columns[i] =
			LATEST_ROW_VALUES + merge_rules_get_key_column(rules, i);
		staging_table_copy_column(
			latest_rows.staging, matcher->key_columns[i],
			get_relation_attribute(target, lfirst_int(cell)));
	}
	matcher->join =
		psprintf("FROM latest_rows s JOIN %s t ON %s",
				 format_relation_sql(RelationGetRelid(target)),
				 format_key_condition(target, key, matcher->key_columns));
	if (staging_table_count_rows(latest_rows.staging) > latest_rows.key_count)
		matcher->join =
			psprintf("%s AND s.c%d", matcher->join, LATEST_ROW_IS_LAST);

	matcher->staged_slot = MakeSingleTupleTableSlot(
		latest_rows.staging->columns, &TTSOpsMinimalTuple);
	matcher->values = palloc((FOUND_VALUES + natts) * sizeof(Datum));
	matcher->nulls = palloc((FOUND_VALUES + natts) * sizeof(bool));
	matcher->match.values = palloc0(natts * sizeof(Datum));
	matcher->match.nulls = palloc0(natts * sizeof(bool));
	return matcher;
}

/* Returns the query's next row without consuming it, or NULL at its end. */
static HeapTuple
peek_row(TargetMatcher *matcher)
{
	if (matcher->fetched == NULL || matcher->fetched_index == FETCH_ROWS)
	{
		SPI_freetuptable(matcher->fetched);
		SPI_cursor_fetch(matcher->cursor, true, FETCH_ROWS);
		matcher->fetched = SPI_tuptable;
		matcher->fetched_index = 0;

		/* The query has a read pointer of its own. */
		tuplestore_select_read_pointer(matcher->latest_rows->rows, 0);
	}
	return matcher->fetched_index < matcher->fetched->numvals
			   ? matcher->fetched->vals[matcher->fetched_index]
			   : NULL;
}

static void
begin_round(TargetMatcher *matcher)
{
	Relation target = matcher->target;
	int64 key_count = matcher->key_count;
	StringInfoData sql;
	ListCell *cell;

	matcher->scans_target = (double) key_count * MAX_SCANNED_ROWS_PER_KEY >=
							select_estimate_rows(RelationGetRelid(target));
	initStringInfo(&sql);
	appendStringInfo(&sql, "SELECT %s, t.tableoid, t.ctid",
					 matcher->scans_target
						 ? "0"
						 : psprintf("s.c%d", LATEST_ROW_KEY_NUMBER));
	foreach(cell, matcher->columns)
		appendStringInfo(&sql, ", t.%s",
						 format_target_column(target, lfirst_int(cell)));
	if (matcher->scans_target)
	{
		appendStringInfo(&sql, " FROM %s t ORDER BY ",
						 format_relation_sql(RelationGetRelid(target)));
		for (int i = 0; i < matcher->key_column_count; i++)
			appendStringInfo(&sql, "%s%d", i > 0 ? ", " : "",
							 FOUND_VALUES + i + 1);
	}
	else
		appendStringInfo(&sql, " %s ORDER BY 1", matcher->join);

	staging_table_register(
		matcher->latest_rows, "latest_rows",
		estimate_key_join_rows(target, merge_rules_get_key(matcher->rules),
							   key_count));
	matcher->cursor = SPI_cursor_open(NULL, prepare_serial_plan(sql.data),
									  NULL, NULL, false);
	matcher->fetched = NULL;
	matcher->key_number = 0;
	matcher->match_count = 0;

	/* Make the query consume the staging table before it is read here. */
	peek_row(matcher);
}

/*
 * Raises a serialization failure if a concurrent transaction inserted a batch
 * key.  A transaction snapshot hides such a row, and the target may have no
 * unique index.  All visible matches are locked, so a different count under
 * the latest snapshot implies an insertion.
 */
static void
check_no_key_added(const TargetMatcher *matcher)
{
	bool isnull;

	SPI_execute_snapshot(prepare_serial_plan(psprintf(
							 "SELECT pg_catalog.count(*) %s", matcher->join)),
						 NULL, NULL, GetLatestSnapshot(), InvalidSnapshot,
						 true, false, 0);
	if (DatumGetInt64(SPI_getbinval(SPI_tuptable->vals[0],
									SPI_tuptable->tupdesc, 1, &isnull)) !=
		matcher->match_count)
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access due to concurrent update"),
				errdetail(
					"Another transaction added a key of the batch to \"%s\".",
					RelationGetRelationName(matcher->target)));
}

/* Reads "from" up to the last row of a key, and copies that key's rows. */
static void
copy_key_rows(Tuplestorestate *from, Tuplestorestate *to, TupleTableSlot *slot,
			  int64 key_number)
{
	while (tuplestore_gettupleslot(from, true, false, slot))
	{
		CHECK_FOR_INTERRUPTS();
		slot_getsomeattrs(slot, LATEST_ROW_VALUES);
		if (DatumGetInt64(slot->tts_values[LATEST_ROW_KEY_NUMBER]) !=
			key_number)
			continue;
		tuplestore_puttupleslot(to, slot);
		if (DatumGetBool(slot->tts_values[LATEST_ROW_IS_LAST]))
			return;
	}
}

/* Reduces the staging table to the rows of the keys to retry. */
static void
retain_retry_keys(TargetMatcher *matcher)
{
	Tuplestorestate *all = matcher->latest_rows->rows;
	TupleTableSlot *slot = matcher->staged_slot;
	TupleTableSlot *retry = MakeSingleTupleTableSlot(matcher->retries->columns,
													 &TTSOpsMinimalTuple);

	matcher->latest_rows->rows = tuplestore_begin_heap(false, false, work_mem);
	matcher->key_count = staging_table_count_rows(matcher->retries);
	tuplestore_rescan(all);
	while (tuplestore_gettupleslot(matcher->retries->rows, true, false, retry))
	{
		bool isnull;

		copy_key_rows(all, matcher->latest_rows->rows, slot,
					  DatumGetInt64(slot_getattr(retry, 1, &isnull)));
	}
	ExecDropSingleTupleTableSlot(retry);
	ExecClearTuple(slot);
	tuplestore_end(all);
	tuplestore_clear(matcher->retries->rows);
}

static void
end_round(TargetMatcher *matcher)
{
	SPI_freetuptable(matcher->fetched);
	SPI_cursor_close(matcher->cursor);
	matcher->cursor = NULL;
	if (IsolationUsesXactSnapshot())
		check_no_key_added(matcher);
	retain_retry_keys(matcher);
}

/* Compares the key of "tuple", a row of the query, with the current key. */
static int
compare_with_current_key(TargetMatcher *matcher, HeapTuple tuple)
{
	TupleDesc columns = matcher->fetched->tupdesc;
	int order = 0;
	bool isnull;

	if (!matcher->scans_target)
		return DatumGetInt64(heap_getattr(tuple, FOUND_NUMBER + 1, columns,
										  &isnull)) > matcher->key_number;
	for (int i = 0; order == 0 && i < matcher->key_column_count; i++)
	{
		Datum value =
			heap_getattr(tuple, FOUND_VALUES + i + 1, columns, &isnull);

		order = ApplySortComparator(
			value, isnull,
			matcher->staged_slot->tts_values[matcher->key_columns[i]], false,
			&matcher->orders[i]);
	}
	return order;
}

/* Loads the current key's next target row, or returns false if it has none. */
static bool
fetch_match(TargetMatcher *matcher)
{
	TargetMatch *match = &matcher->match;
	HeapTuple tuple;
	int order = 1;
	ListCell *cell;

	while ((tuple = peek_row(matcher)) != NULL &&
		   (order = compare_with_current_key(matcher, tuple)) < 0)
		matcher->fetched_index++;
	if (order != 0)
		return false;

	matcher->fetched_index++;
	matcher->match_count++;
	heap_deform_tuple(tuple, matcher->fetched->tupdesc, matcher->values,
					  matcher->nulls);
	match->row_id.table = DatumGetObjectId(matcher->values[FOUND_TABLE]);
	match->row_id.tid =
		*(ItemPointer) DatumGetPointer(matcher->values[FOUND_TID]);
	foreach(cell, matcher->columns)
	{
		int from = FOUND_VALUES + foreach_current_index(cell);

		match->values[lfirst_int(cell) - 1] = matcher->values[from];
		match->nulls[lfirst_int(cell) - 1] = matcher->nulls[from];
	}
	return true;
}

uint64
matcher_get_position(const TargetMatcher *matcher)
{
	return DatumGetUInt64(
		matcher->staged_slot->tts_values[LATEST_ROW_POSITION]);
}

/* Reads the next staged row, which is valid until the next call. */
static bool
read_staged_row(TargetMatcher *matcher, EngineRow *row)
{
	TupleTableSlot *slot = matcher->staged_slot;
	MemoryContext caller = MemoryContextSwitchTo(slot->tts_mcxt);
	bool found =
		tuplestore_gettupleslot(matcher->latest_rows->rows, true, false, slot);

	MemoryContextSwitchTo(caller);
	if (!found)
		return false;
	slot_getallattrs(slot);
	*row = (EngineRow){.values = slot->tts_values + LATEST_ROW_VALUES,
					   .nulls = slot->tts_isnull + LATEST_ROW_VALUES,
					   .position = matcher_get_position(matcher)};
	return true;
}

/* Loads the next staged change into the rules; returns false at the end. */
static bool
load_next_change(TargetMatcher *matcher)
{
	const Datum *values = matcher->staged_slot->tts_values;
	EngineRow row;

	if (!read_staged_row(matcher, &row))
		return false;
	matcher->key_number = DatumGetInt64(values[LATEST_ROW_KEY_NUMBER]);
	merge_rules_set_latest_row(matcher->rules, &row);
	while (DatumGetBool(values[LATEST_ROW_CONTINUES]) &&
		   read_staged_row(matcher, &row))
		merge_rules_add_superseded_row(matcher->rules, &row);
	return true;
}

bool
matcher_next_change(TargetMatcher *matcher)
{
	return !DatumGetBool(
			   matcher->staged_slot->tts_values[LATEST_ROW_IS_LAST]) &&
		   load_next_change(matcher);
}

const TargetMatch *
matcher_next_key(TargetMatcher *matcher)
{
	const TargetRowId *row_id = &matcher->match.row_id;

	for (;;)
	{
		if (matcher->cursor == NULL)
		{
			if (matcher->key_count == 0)
			{
				tuplestore_end(matcher->latest_rows->rows);
				tuplestore_end(matcher->retries->rows);
				return NULL;
			}
			begin_round(matcher);
		}

		/* A second match for the previous key is a duplicate. */
		if (matcher->key_number > 0 && fetch_match(matcher))
			merge_rules_report_duplicate(
				matcher->rules,
				psprintf("relation \"%s\", ctid (%u,%u)",
						 get_rel_name(row_id->table),
						 ItemPointerGetBlockNumberNoCheck(&row_id->tid),
						 ItemPointerGetOffsetNumberNoCheck(&row_id->tid)));
		if (load_next_change(matcher))
			break;
		end_round(matcher);
	}

	matcher->match.found = fetch_match(matcher);
	return &matcher->match;
}

void
matcher_retry_key(TargetMatcher *matcher)
{
	matcher->retries->values[0] = Int64GetDatum(matcher->key_number);
	staging_table_append(matcher->retries);
}
