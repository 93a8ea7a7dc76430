/*
 * ingest.c
 *	  Applies each file of a foreign table to a target exactly once.
 *
 * This file checks the arguments, and opens and stores the ingest state.
 * new_files.c selects the files, and pending_files.c applies them.
 */
#include "postgres.h"

#include "utils/rel.h"
#include "utils/timestamp.h"

#include "merge/ingest/ingest.h"
#include "merge/ingest/new_files.h"
#include "merge/ingest/state.h"
#include "query/pipeline/select.h"

/* The target OIDs of the nested calls that are in progress */
static List *active_targets;

/*
 * Returns true if reading files together is equivalent to reading each alone.
 * The default of an absent column is not known until it is written, and
 * rejected rows are counted per read.
 */
static bool
can_coalesce_reads(Relation batch, const TableOptions *options)
{
	for (int i = 0; i < RelationGetNumberOfAttributes(batch); i++)
		if (options->columns[i].optional)
			return false;
	return !options->ignore_errors;
}

/* Checks the arguments and the read privileges, before any file is touched. */
static void
analyze_arguments(IngestCall *ingest, RelationInput *batch)
{
	EngineSpec *spec = palloc0(sizeof(EngineSpec));
	MergeRules *rules;

	if (!is_plain_file_table(ingest->batch))
		ereport(
			ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
			errmsg(
				"argument \"batch\" must be a rownum foreign table with no children"),
			errhint("Use rownum.upsert() to apply the rows of \"%s\".",
					RelationGetRelationName(ingest->batch)));
	rules = merge_rules_create(ingest->target, batch, &ingest->merge, spec);
	relation_input_check_privileges(batch);

	ingest->rules = rules;
	ingest->options = get_table_options(RelationGetRelid(ingest->batch));
	ingest->definition = hash_table_definition(ingest->batch);
	ingest->input_order_decides = merge_rules_input_order_decides(rules);
	ingest->can_coalesce_files =
		can_coalesce_reads(ingest->batch, ingest->options) &&
		!merge_rules_may_read_target(rules) &&
		can_coalesce_writes(ingest->target, merge_rules_get_key(rules));
	for (int i = 0; i < spec->npartition_keys; i++)
		ingest->key_attnums = lappend_int(
			ingest->key_attnums, batch->columns[spec->keys[i].column].attnum);
}

static void
open_state(IngestCall *ingest)
{
	List *key = merge_rules_get_key(ingest->rules);
	List *compared = merge_rules_get_compared_columns(ingest->rules);

	ingest->state = open_ingest_state(ingest->target, key, compared);
	ingest->file_log = file_log_open(ingest->state);
	ingest->summary = log_summary_load(ingest->state);
	ingest->sets_baseline = ingest->summary->fields == NIL;

	/* Storing it saves the next call from summarizing 0.1.0's log again. */
	ingest->has_changed_state =
		!ingest->summary->is_stored &&
		!TIMESTAMP_IS_NOBEGIN(ingest->summary->legacy_until);
	ingest->tombstones =
		tombstones_open(ingest->state, ingest->target, key, compared,
						ingest->merge.deleted_when != NULL);
}

static void
close_state(IngestCall *ingest)
{
	if (ingest->has_changed_state)
	{
		log_summary_store(ingest->summary, ingest->state);
		ingest_state_store(ingest->state);
	}
	if (ingest->tombstones != NULL)
		tombstones_close(ingest->tombstones);
}

/* The state is stored last, so a nested call would read an outdated one. */
Relation
open_idle_target(Oid relid)
{
	Relation target = open_merge_target(relid);

	if (list_member_oid(active_targets, relid))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_IN_USE),
			errmsg("ingest into \"%s\" is already in progress in this session",
				   RelationGetRelationName(target)),
			errhint(
				"A trigger that it fires cannot call ingest() or forget() on the same table."));
	return target;
}

void
ingest_files(IngestCall *ingest)
{
	RelationInput *batch = relation_input_create(ingest->batch, false);
	List *outer_targets = active_targets;

	active_targets = lappend_oid(list_copy(outer_targets),
								 RelationGetRelid(ingest->target));
	PG_TRY();
	{
		analyze_arguments(ingest, batch);
		open_state(ingest);
		apply_new_files(ingest);
	}
	PG_FINALLY();
	{
		active_targets = outer_targets;
	}
	PG_END_TRY();
	close_state(ingest);
	relation_input_close(batch);
}
