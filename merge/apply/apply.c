/*
 * apply.c
 *	  Applies a batch to a table: the work that upsert() and ingest() share.
 *
 * The engine returns each key's latest row, in key order so that indexes are
 * visited in order too.  Each is matched with the target's row, and its merge
 * action is resolved.  A target row that is to change is locked; if a
 * concurrent writer changed it first, its key is resolved again.  Nothing is
 * written until all keys are resolved.
 *
 * In a batch of several files, a key has a change in each.  Each change is
 * resolved against the outcome of the earlier ones.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "base/catalog.h"
#include "base/locks.h"
#include "merge/apply/apply.h"
#include "merge/apply/matches.h"
#include "merge/apply/writer.h"
#include "query/pipeline/select.h"

/* A row in the target's layout */
typedef struct RowBuffer
{
	Datum *values;
	bool *nulls;
	MemoryContext memory; /* owns the materialized values */
} RowBuffer;

/* The combined effect of a key's changes so far */
typedef struct KeyOutcome
{
	bool has_row;
	bool deletes_row; /* the existing target row is to be deleted */
	bool updates_row;
	const Bitmapset *absent; /* columns that a new row has no value for */

	bool had_tombstone; /* before the first change */
	bool has_tombstone;
	bool updates_tombstone;
} KeyOutcome;

/* The counter to increment for a change, once its key's row is locked */
typedef struct CountedChange
{
	int file;
	MergeCounter counter;
} CountedChange;

typedef struct ApplyState
{
	Relation target;
	RelationInput *batch;
	MergeRules *rules;
	const TombstoneCallbacks *tombstones;
	List *columns;
	TargetMatcher *matcher;
	TargetWriter *writer;
	RowLocker locker;

	ExprState **defaults; /* by attnum less one, compiled when needed */
	ExprContext *default_context;

	int file_count;
	MergeCounts *counts;
	CountedChange *counted_changes; /* of the current key */

	RowBuffer row; /* the key's row, if the outcome has_row */
	RowBuffer tombstone;
	RowBuffer new_row; /* the result of the current change */
} ApplyState;

/*
 * Returns the target attnums that the batch sets, with the key's first.
 * Generated columns are omitted, except for an identity column in the key.
 */
static List *
choose_columns(Relation target, MergeRules *rules)
{
	List *key = merge_rules_get_key(rules);
	List *compared = merge_rules_get_compared_columns(rules);
	List *columns = list_copy(key);

	for (int attnum = 1; attnum <= RelationGetNumberOfAttributes(target);
		 attnum++)
	{
		Form_pg_attribute column = get_relation_attribute(target, attnum);
		bool in_key = list_member_int(key, attnum);

		if (!column->attgenerated &&
			(in_key || column->attidentity != ATTRIBUTE_IDENTITY_ALWAYS))
		{
			if (merge_rules_request_column(rules, (AttrNumber) attnum) &&
				!in_key)
				columns = lappend_int(columns, attnum);
		}
		else if (in_key || list_member_int(compared, attnum))
			ereport(
				ERROR, errcode(ERRCODE_GENERATED_ALWAYS),
				errmsg("cannot use generated column \"%s\" in argument \"%s\"",
					   NameStr(column->attname), in_key ? "key" : "latest_by"),
				errdetail("The target would not keep the batch's value."));
	}
	return columns;
}

static RowBuffer
create_row_buffer(Relation target)
{
	int natts = RelationGetNumberOfAttributes(target);

	return (RowBuffer){palloc0(natts * sizeof(Datum)),
					   memset(palloc(natts * sizeof(bool)), true, natts),
					   AllocSetContextCreate(CurrentMemoryContext,
											 "rownum row buffer",
											 ALLOCSET_DEFAULT_SIZES)};
}

static void
copy_row_buffer(const ApplyState *apply, RowBuffer to, RowBuffer from)
{
	int natts = RelationGetNumberOfAttributes(apply->target);

	memcpy(to.values, from.values, natts * sizeof(Datum));
	memcpy(to.nulls, from.nulls, natts * sizeof(bool));
}

static void
clear_row_buffer(const ApplyState *apply, RowBuffer buffer)
{
	memset(buffer.nulls, true, RelationGetNumberOfAttributes(apply->target));
}

/*
 * Copies the buffer's values into its own context, so that they outlive the
 * current change.  Frees its earlier copies, so no value may be one of those.
 */
static void
materialize_row_buffer(const ApplyState *apply, RowBuffer buffer)
{
	MemoryContext old;
	ListCell *cell;

	if (apply->file_count == 1)
		return;
	MemoryContextReset(buffer.memory);
	old = MemoryContextSwitchTo(buffer.memory);
	foreach(cell, apply->columns)
	{
		int index = lfirst_int(cell) - 1;
		Form_pg_attribute column =
			get_relation_attribute(apply->target, index + 1);

		if (!buffer.nulls[index])
			buffer.values[index] = datumCopy(buffer.values[index],
											 column->attbyval, column->attlen);
	}
	MemoryContextSwitchTo(old);
}

static void
load_tombstone_columns(const ApplyState *apply, RowBuffer buffer)
{
	clear_row_buffer(apply, buffer);
	merge_rules_get_tombstone_columns(apply->rules, buffer.values,
									  buffer.nulls);
}

static KeyOutcome
init_key_outcome(ApplyState *apply, const TargetMatch *match)
{
	KeyOutcome outcome = {.has_row = match->found};

	if (match->found)
		copy_row_buffer(apply, apply->row,
						(RowBuffer){match->values, match->nulls});
	if (apply->tombstones != NULL)
	{
		load_tombstone_columns(apply, apply->tombstone);
		outcome.had_tombstone = outcome.has_tombstone =
			apply->tombstones->find(apply->tombstones->context,
									apply->tombstone.values,
									apply->tombstone.nulls);
	}
	return outcome;
}

/*
 * Returns the action for the current change.  If outcome->has_row is set, the
 * target row takes precedence over the key's tombstone.  Both exist if the row
 * was reinserted by SQL, or was invisible to the deleting role.
 */
static MergeRowAction
resolve_merge_action(ApplyState *apply, const KeyOutcome *outcome)
{
	if (outcome->has_row)
		return merge_rules_resolve_action(apply->rules, apply->row.values,
										  apply->row.nulls);
	if (outcome->has_tombstone)
		return merge_rules_resolve_action(
			apply->rules, apply->tombstone.values, apply->tombstone.nulls);
	return merge_rules_resolve_action(apply->rules, NULL, NULL);
}

static MergeCounter
delete_row(ApplyState *apply, KeyOutcome *outcome)
{
	bool had_row = outcome->has_row;

	outcome->has_row = false;
	outcome->deletes_row = true;
	if (apply->tombstones != NULL)
	{
		load_tombstone_columns(apply, apply->tombstone);
		materialize_row_buffer(apply, apply->tombstone);
		outcome->has_tombstone = true;
	}
	return had_row ? MERGE_COUNT_DELETED : MERGE_COUNT_UNCHANGED;
}

/*
 * A key that the batch deletes and adds again is written as an update, so its
 * columns that have no value get the defaults that an INSERT would give them.
 */
static void
assign_defaults(ApplyState *apply, RowBuffer buffer, const Bitmapset *attnums)
{
	int attnum = -1;

	ResetExprContext(apply->default_context);
	while ((attnum = bms_next_member(attnums, attnum)) >= 0)
	{
		ExprState **state = &apply->defaults[attnum - 1];

		if (*state == NULL)
		{
			MemoryContext old = MemoryContextSwitchTo(
				apply->default_context->ecxt_per_query_memory);

			*state = target_compile_default(apply->target, attnum);
			MemoryContextSwitchTo(old);
		}
		buffer.values[attnum - 1] = ExecEvalExprSwitchContext(
			*state, apply->default_context, &buffer.nulls[attnum - 1]);
	}
}

static MergeCounter
upsert_row(ApplyState *apply, KeyOutcome *outcome)
{
	MergeCounter counter =
		outcome->has_row ? MERGE_COUNT_UPDATED : MERGE_COUNT_INSERTED;
	RowBuffer row = apply->row;
	RowBuffer new_row = apply->new_row;

	if (outcome->has_row)
		copy_row_buffer(apply, new_row, row);
	else
		clear_row_buffer(apply, new_row);
	outcome->absent = merge_rules_apply_change(apply->rules, outcome->has_row,
											   new_row.values, new_row.nulls);
	if (outcome->has_row && outcome->absent != NULL)
		assign_defaults(apply, new_row, outcome->absent);
	if (outcome->has_row &&
		!writer_detect_changes(apply->writer, new_row.values, new_row.nulls,
							   row.values, row.nulls))
		return MERGE_COUNT_UNCHANGED;

	materialize_row_buffer(apply, new_row);
	apply->row = new_row;
	apply->new_row = row;
	outcome->has_row = true;
	outcome->updates_row |= counter == MERGE_COUNT_UPDATED;
	return counter;
}

static MergeCounter
apply_change(ApplyState *apply, KeyOutcome *outcome)
{
	MergeRowAction action = resolve_merge_action(apply, outcome);

	if (action == ROW_ACTION_STALE)
		return MERGE_COUNT_STALE;
	outcome->has_tombstone = false;
	outcome->updates_tombstone = true;
	return action == ROW_ACTION_DELETE ? delete_row(apply, outcome)
									   : upsert_row(apply, outcome);
}

/*
 * Locks the matched row if necessary, and returns false if it was changed
 * concurrently.  With a transaction snapshot an unchanged row is locked too,
 * to detect that the action was resolved against an outdated version.
 */
static bool
lock_matched_row(ApplyState *apply, const TargetMatch *match,
				 const KeyOutcome *outcome)
{
	if (!match->found || !(outcome->deletes_row || outcome->updates_row ||
						   IsolationUsesXactSnapshot()))
		return true;
	return lock_target_row(&apply->locker, match->row_id,
						   outcome->deletes_row ? LockTupleExclusive
												: LockTupleNoKeyExclusive);
}

static void
write_outcome(ApplyState *apply, const TargetMatch *match,
			  const KeyOutcome *outcome)
{
	bool keeps_row = match->found && !outcome->deletes_row;
	RowBuffer row = apply->row;

	if (match->found && outcome->deletes_row)
		writer_delete_row(apply->writer, match->row_id, match->values,
						  match->nulls);

	/* A later file may have reverted an earlier file's update. */
	if (keeps_row && outcome->updates_row &&
		(apply->file_count == 1 ||
		 writer_detect_changes(apply->writer, row.values, row.nulls,
							   match->values, match->nulls)))
		writer_update_row(apply->writer, match->row_id, row.values, row.nulls);
	if (!keeps_row && outcome->has_row)
		writer_insert_row(apply->writer, row.values, row.nulls,
						  outcome->absent);

	if (outcome->updates_tombstone && outcome->had_tombstone)
		apply->tombstones->remove_found(apply->tombstones->context);
	if (outcome->updates_tombstone && outcome->has_tombstone)
		apply->tombstones->add(apply->tombstones->context,
							   apply->tombstone.values,
							   apply->tombstone.nulls);
}

/*
 * Resolves and queues all changes of the current key.  Returns false, with no
 * effect, if the target row was changed concurrently.
 */
static bool
apply_key(ApplyState *apply, const TargetMatch *match)
{
	KeyOutcome outcome = init_key_outcome(apply, match);
	int change_count = 0;

	do
	{
		CountedChange *counted = &apply->counted_changes[change_count++];

		Assert(change_count <= apply->file_count);
		counted->file = get_counts_index(apply->batch,
										 matcher_get_position(apply->matcher));
		counted->counter = apply_change(apply, &outcome);
	} while (matcher_next_change(apply->matcher));

	if (!lock_matched_row(apply, match, &outcome))
		return false;
	write_outcome(apply, match, &outcome);
	for (const CountedChange *counted = apply->counted_changes;
		 counted < apply->counted_changes + change_count; counted++)
		apply->counts[counted->file].of[counted->counter]++;
	return true;
}

static void
apply_keys(ApplyState *apply)
{
	MemoryContext row_memory = AllocSetContextCreate(
		CurrentMemoryContext, "rownum change", ALLOCSET_DEFAULT_SIZES);
	const TargetMatch *match;

	while ((match = matcher_next_key(apply->matcher)) != NULL)
	{
		MemoryContext old = MemoryContextSwitchTo(row_memory);
		bool done = apply_key(apply, match);

		MemoryContextSwitchTo(old);
		MemoryContextReset(row_memory);
		if (!done)
			matcher_retry_key(apply->matcher);
		CHECK_FOR_INTERRUPTS();
	}
	row_locker_end(&apply->locker);
}

/* Counts the writes that a trigger suppressed as unchanged rows. */
static void
correct_write_counts(MergeCounts *counts, const MergeCounts *written)
{
	static const MergeCounter counters[] = {
		MERGE_COUNT_INSERTED, MERGE_COUNT_UPDATED, MERGE_COUNT_DELETED};

	for (size_t i = 0; i < lengthof(counters); i++)
	{
		counts->of[MERGE_COUNT_UNCHANGED] +=
			counts->of[counters[i]] - written->of[counters[i]];
		counts->of[counters[i]] = written->of[counters[i]];
	}
}

static void
apply_input(Relation target, RelationInput *batch, const MergeOptions *options,
			const TombstoneCallbacks *tombstones, MergeCounts *counts)
{
	EngineSpec spec = {};
	ApplyState apply = {
		.target = target,
		.batch = batch,
		.rules = merge_rules_create(target, batch, options, &spec),
		.tombstones = tombstones,
		.locker = {.memory = CurrentMemoryContext},
		.file_count = batch->files != NULL ? batch->files->nfiles : 1,
		.counts = counts,
		.defaults = palloc0(RelationGetNumberOfAttributes(target) *
							sizeof(ExprState *)),
		.default_context = CreateStandaloneExprContext(),
		.row = create_row_buffer(target),
		.tombstone = create_row_buffer(target),
		.new_row = create_row_buffer(target)};
	MergeCounts written = {};

	memset(counts, 0, apply.file_count * sizeof(MergeCounts));
	apply.counted_changes = palloc(apply.file_count * sizeof(CountedChange));
	apply.columns = choose_columns(target, apply.rules);
	apply.matcher =
		matcher_create(target, apply.rules, apply.columns,
					   find_latest_rows(apply.rules, batch, &spec, counts));
	apply.writer =
		writer_create(target, merge_rules_get_key(apply.rules), apply.columns);
	apply_keys(&apply);
	relation_input_close(batch);
	writer_finish(apply.writer, &written);
	if (apply.file_count == 1)
		correct_write_counts(counts, &written);
}

void
apply_batch(Relation target, RelationInput *batch, const MergeOptions *options,
			const TombstoneCallbacks *tombstones, MergeCounts *counts)
{
	int level = NewGUCNestLevel();

	if (options->deleted_when != NULL)
		target_check_privilege(target, ACL_DELETE);

	/* The queries only move columns, which compiling would not speed up. */
	set_local_option("jit", "off");

	/* Without it, each row to be written would cost a scan of the target. */
	set_local_option("enable_tidscan", "on");
	SPI_connect();
	lock_input_relations(list_make1_oid(RelationGetRelid(batch->relation)));
	CommandCounterIncrement();
	PushCopiedSnapshot(GetTransactionSnapshot());
	UpdateActiveSnapshotCommandId();
	apply_input(target, batch, options, tombstones, counts);
	PopActiveSnapshot();
	SPI_finish();
	AtEOXact_GUC(true, level);
}
