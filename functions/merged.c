/*
 * merged.c
 *	  The row iterator for merged().
 *
 * One engine both deduplicates and joins.  The batch's rows are ranked and the
 * target's are not, so each group consists of the key's latest batch row, if
 * any, then the superseded rows that were retained, then the target's rows.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "functions/merged.h"

typedef struct MergedIterator
{
	RowIterator iterator;
	RelationInput *target;
	MergeRules *rules;

	const EngineRow *lookahead; /* fetched but not yet processed */
	bool has_lookahead;
	bool key_in_batch; /* the current group has a batch row */
} MergedIterator;

/*
 * Flipping the bit puts the target's rows first, and new keys after them in
 * the order of the batch.
 */
static uint64
get_output_position(uint64 position)
{
	return position ^ POSITION_UNRANKED;
}

static void
fill_from_target(MergedIterator *merged, const EngineRow *row)
{
	row_iterator_fill(&merged->iterator, merged->target, row);
	merged->iterator.position = get_output_position(row->position);
}

/*
 * Stores the merge result for the key of "latest_row" as the current row.
 * Returns false if the key is deleted.
 */
static bool
merge_key(MergedIterator *merged, const EngineRow *latest_row)
{
	RowIterator *iterator = &merged->iterator;
	const EngineRow *row;
	bool has_row;
	MergeRowAction action;

	iterator->position = get_output_position(latest_row->position);
	merge_rules_set_latest_row(merged->rules, latest_row);
	while ((row = engine_next_row(iterator->engine)) != NULL &&
		   !row->starts_group && !(row->position & POSITION_UNRANKED))
	{
		merge_rules_add_superseded_row(merged->rules, row);
		CHECK_FOR_INTERRUPTS();
	}
	has_row = row != NULL && !row->starts_group;
	if (!has_row)
	{
		merged->lookahead = row;
		merged->has_lookahead = true;
		memset(iterator->nulls, true, iterator->columns->natts);
		action = merge_rules_resolve_action(merged->rules, NULL, NULL);
	}
	else
	{
		fill_from_target(merged, row);
		action = merge_rules_resolve_action(merged->rules, iterator->values,
											iterator->nulls);
	}
	if (action == ROW_ACTION_APPLY)
		merge_rules_apply_change(merged->rules, has_row, iterator->values,
								 iterator->nulls);
	return action != ROW_ACTION_DELETE;
}

static bool
fetch_next_merged(RowIterator *iterator)
{
	MergedIterator *merged = (MergedIterator *) iterator;

	for (;;)
	{
		const EngineRow *row = merged->has_lookahead
								   ? merged->lookahead
								   : engine_next_row(iterator->engine);

		merged->has_lookahead = false;
		if (row == NULL)
			return false;
		if (row->starts_group)
			merged->key_in_batch = !row->unranked;
		else if (merged->key_in_batch)
			merge_rules_report_duplicate(
				merged->rules,
				relation_input_describe_row(merged->target, row->position));

		if (!merged->key_in_batch)
		{
			fill_from_target(merged, row);
			return true;
		}
		if (merge_key(merged, row))
			return true;
		CHECK_FOR_INTERRUPTS();
	}
}

RowIterator *
create_merged_iterator(Relation target, Relation batch,
					   const MergeOptions *options, OutputOrder output,
					   const Bitmapset *requested, EState *estate)
{
	RelationInput *batch_input = relation_input_create(batch, false);
	RelationInput *target_input = relation_input_create(target, true);
	EngineSpec *spec = palloc0(sizeof(EngineSpec));
	MergeRules *rules = merge_rules_create(target, batch_input, options, spec);
	List *key = merge_rules_get_key(rules);
	List *compared = merge_rules_get_compared_columns(rules);
	Bitmapset *read = bms_copy(requested);
	MergedIterator *merged;
	ListCell *cell;

	batch_input->estate = target_input->estate = estate;
	foreach(cell, key)
		relation_input_add_column(target_input, (AttrNumber) lfirst_int(cell),
								  0);
	foreach(cell, compared)
		read = bms_add_member(read, lfirst_int(cell));

	merged = (MergedIterator *) row_iterator_create(sizeof(MergedIterator),
													target_input, read);
	merged->target = target_input;
	merged->rules = rules;
	merged->iterator.fetch_next = fetch_next_merged;
	row_iterator_add_columns(&merged->iterator, target_input, 0);
	for (int i = 0; i < merged->iterator.requested_count; i++)
		merge_rules_request_column(rules, merged->iterator.requested[i]);
	merge_rules_open_batch(rules);

	row_iterator_load(&merged->iterator, list_make2(batch_input, target_input),
					  spec, output);
	return &merged->iterator;
}
