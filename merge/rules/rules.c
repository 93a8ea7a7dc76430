/*
 * rules.c
 *	  Resolves the merge action for each key of a batch.
 *
 * A change is a key's latest batch row.  For each column that is absent from
 * the row's file, it also has the newest superseded row that provides the
 * column: one whose file has it, or a deletion, which provides no value.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "merge/rules/rules.h"
#include "merge/rules/rules_internal.h"

typedef struct ColumnProvider
{
	EngineRow row;
	bool is_deletion;
	Bitmapset *columns; /* target attnums */
} ColumnProvider;

/* Copies the batch's columns, which come first in an EngineRow. */
static void
copy_row(const MergeRules *rules, EngineRow *to, const EngineRow *from)
{
	for (int i = 0; i < rules->batch->ncolumns; i++)
	{
		Form_pg_attribute column = TupleDescAttr(rules->spec->columns, i);

		to->nulls[i] = from->nulls[i];
		to->values[i] =
			column->attbyval || from->nulls[i]
				? from->values[i]
				: datumCopy(from->values[i], false, column->attlen);
	}
	to->position = from->position;
}

/* Returns true if the row's file lacks an optional column. */
static bool
is_column_absent(const MergeRules *rules, const EngineRow *row,
				 const ColumnPair *pair)
{
	const RelationInput *batch = rules->batch;

	if (!row->nulls[batch->columns[pair->column].engine_column])
		return false;
	if (batch->reader == NULL)
		return DatumGetBool(
			row->values[batch->columns[pair->absence_column].engine_column]);
	return reader_is_column_missing(batch->reader, row->position,
									pair->batch_attnum);
}

void
merge_rules_set_latest_row(MergeRules *rules, const EngineRow *latest_row)
{
	MemoryContext old;
	ListCell *cell;

	MemoryContextReset(rules->memory);
	old = MemoryContextSwitchTo(rules->memory);
	copy_row(rules, &rules->latest_row, latest_row);
	rules->providers = NIL;
	rules->missing_columns = NULL;
	foreach(cell, rules->optional)
	{
		const ColumnPair *pair = lfirst(cell);

		if (is_column_absent(rules, latest_row, pair))
			rules->missing_columns =
				bms_add_member(rules->missing_columns, pair->target->attnum);
	}
	MemoryContextSwitchTo(old);
}

/*
 * Formats the current key as (a, b)=(1, 2).  The user has SELECT on all
 * columns that are read, so this leaks nothing.
 */
static char *
describe_key(const MergeRules *rules)
{
	StringInfoData names;
	StringInfoData values;
	ListCell *cell;

	initStringInfo(&names);
	initStringInfo(&values);
	foreach(cell, rules->key)
	{
		const ColumnPair *pair = lfirst(cell);
		const char *comma = foreach_current_index(cell) > 0 ? ", " : "";
		bool isnull;
		Datum value = relation_input_get_value(rules->batch, pair->column,
											   &rules->latest_row, &isnull);

		appendStringInfo(&names, "%s%s", comma,
						 quote_identifier(NameStr(pair->target->attname)));
		appendStringInfo(&values, "%s%s", comma,
						 describe_value(value, pair->target->atttypid));
	}
	return psprintf("(%s)=(%s)", names.data, values.data);
}

static char *
describe_latest_row(const MergeRules *rules)
{
	return relation_input_describe_row(rules->batch,
									   rules->latest_row.position);
}

void
merge_rules_report_duplicate(const MergeRules *rules, const char *second_row)
{
	ereport(
		ERROR, errcode(ERRCODE_CARDINALITY_VIOLATION),
		errmsg("target \"%s\" has more than one row for a key in the batch",
			   RelationGetRelationName(rules->target)),
		errdetail("Key %s, from %s, is repeated at %s.", describe_key(rules),
				  describe_latest_row(rules), second_row));
}

static void
copy_latest_value(const MergeRules *rules, const ColumnPair *pair,
				  Datum *values, bool *nulls)
{
	int index = pair->target->attnum - 1;

	values[index] = relation_input_get_value(
		rules->batch, pair->column, &rules->latest_row, &nulls[index]);
}

void
merge_rules_get_tombstone_columns(const MergeRules *rules, Datum *values,
								  bool *nulls)
{
	ListCell *cell;

	foreach(cell, rules->key)
		copy_latest_value(rules, lfirst(cell), values, nulls);
	if (rules->compares_target)
		foreach(cell, rules->latest_by)
			copy_latest_value(rules, ((LatestByColumn *) lfirst(cell))->pair,
							  values, nulls);
}

static bool
is_deletion(MergeRules *rules, const EngineRow *row)
{
	RowErrorContext context = {.input = rules->batch,
							   .position = row->position};
	TupleTableSlot *slot;
	MemoryContext old;
	ListCell *cell;
	bool deletes;

	if (rules->deleted_when == NULL)
		return false;
	slot = rules->context->ecxt_scantuple;
	ResetExprContext(rules->context);
	old = MemoryContextSwitchTo(rules->context->ecxt_per_tuple_memory);
	foreach(cell, rules->condition_columns)
	{
		int index = rules->batch->columns[lfirst_int(cell)].attnum - 1;

		slot->tts_values[index] = relation_input_get_value(
			rules->batch, lfirst_int(cell), row, &slot->tts_isnull[index]);
	}
	MemoryContextSwitchTo(old);
	push_row_error_context(&context);
	deletes = ExecQual(rules->deleted_when, rules->context);
	pop_row_error_context(&context);
	return deletes;
}

static bool
is_null_in_row(const MergeRules *rules, const LatestByColumn *column,
			   const EngineRow *row)
{
	return row
		->nulls[rules->batch->columns[column->sort_column].engine_column];
}

/*
 * Raises an error if "row" is a deletion with NULL in "column", the latest_by
 * column that makes it older than another row of its key.
 */
static void
reject_undated_deletion(MergeRules *rules, const EngineRow *row,
						const LatestByColumn *column)
{
	if (is_null_in_row(rules, column, row) && is_deletion(rules, row))
		ereport(
			ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
			errmsg(
				"deletion has a null value in column \"%s\" of argument \"latest_by\"",
				NameStr(relation_input_get_attribute(rules->batch,
													 column->batch_attnum)
							->attname)),
			errdetail(
				"The row, with key %s, is at %s. NULL is older than any value, so the deletion would have no effect.",
				describe_key(rules),
				relation_input_describe_row(rules->batch, row->position)),
			errhint(
				"Give the row a value, or name columns in \"latest_by\" that deletions have."));
}

/*
 * Returns the first latest_by column in which "row" differs from the latest
 * row, or NULL.
 */
static const LatestByColumn *
find_differing_column(const MergeRules *rules, const EngineRow *row)
{
	const EngineRow *latest_row = &rules->latest_row;
	ListCell *cell;

	foreach(cell, rules->latest_by)
	{
		LatestByColumn *column = lfirst(cell);
		int index = rules->batch->columns[column->sort_column].engine_column;

		if (ApplySortComparator(row->values[index], row->nulls[index],
								latest_row->values[index],
								latest_row->nulls[index], &column->order) != 0)
			return column;
	}
	return NULL;
}

static bool
has_null_in_latest_by(const MergeRules *rules, const EngineRow *row)
{
	ListCell *cell;

	foreach(cell, rules->latest_by)
		if (is_null_in_row(rules, lfirst(cell), row))
			return true;
	return false;
}

/* Returns false if the row provides none of the missing columns. */
static bool
add_provider(MergeRules *rules, const EngineRow *row)
{
	int column_count = rules->batch->ncolumns;
	bool deletes = is_deletion(rules, row);
	MemoryContext old = MemoryContextSwitchTo(rules->memory);
	Bitmapset *columns = NULL;
	int attnum = -1;

	while ((attnum = bms_next_member(rules->missing_columns, attnum)) >= 0)
		if (deletes || !is_column_absent(rules, row, rules->pairs[attnum - 1]))
			columns = bms_add_member(columns, attnum);
	if (columns != NULL)
	{
		ColumnProvider *provider = palloc(sizeof(ColumnProvider));

		*provider = (ColumnProvider){
			.row = {.values = palloc(column_count * sizeof(Datum)),
					.nulls = palloc(column_count * sizeof(bool))},
			.is_deletion = deletes,
			.columns = columns};
		copy_row(rules, &provider->row, row);
		rules->providers = lappend(rules->providers, provider);
		rules->missing_columns =
			bms_del_members(rules->missing_columns, columns);
	}
	MemoryContextSwitchTo(old);
	return columns != NULL;
}

bool
merge_rules_add_superseded_row(MergeRules *rules, const EngineRow *row)
{
	if (rules->deleted_when != NULL && has_null_in_latest_by(rules, row))
	{
		const LatestByColumn *column = find_differing_column(rules, row);

		if (column != NULL)
			reject_undated_deletion(rules, row, column);
	}
	return !bms_is_empty(rules->missing_columns) && add_provider(rules, row);
}

/*
 * Compares a column of a stored row, which is a target row or a tombstone,
 * with that of a batch row.  The result is negative if the stored row is
 * newer.
 */
static int
compare_stored_value(const MergeRules *rules, LatestByColumn *column,
					 const EngineRow *row, const Datum *values,
					 const bool *nulls)
{
	int index = column->pair->target->attnum - 1;
	bool isnull;
	Datum value = relation_input_get_value(rules->batch, column->pair->column,
										   row, &isnull);

	if (column->metadata.kind == METADATA_FILE && !isnull && !nulls[index])
		return compare_path_texts(value, values[index],
								  column->metadata.file_order);
	return ApplySortComparator(values[index], nulls[index], value, isnull,
							   &column->order);
}

/* Returns false if latest_by shows that a stored row is from another file. */
static bool
may_share_file(const MergeRules *rules, const EngineRow *row,
			   const Datum *values, const bool *nulls)
{
	ListCell *cell;

	foreach(cell, rules->latest_by)
	{
		LatestByColumn *column = lfirst(cell);

		if (column->metadata.kind == METADATA_FILE &&
			compare_stored_value(rules, column, row, values, nulls) != 0)
			return false;
	}
	return true;
}

/*
 * Returns the column that makes a stored row newer than a batch row, or NULL
 * if it is not newer.
 */
static const LatestByColumn *
find_newer_stored_column(const MergeRules *rules, const EngineRow *row,
						 const Datum *values, const bool *nulls)
{
	ListCell *cell;

	Assert(rules->compares_target);
	foreach(cell, rules->latest_by)
	{
		LatestByColumn *column = lfirst(cell);
		int order;

		if (column->metadata.kind == METADATA_LINE &&
			rules->options.replaces_earlier_content &&
			may_share_file(rules, row, values, nulls))
			return NULL;
		order = compare_stored_value(rules, column, row, values, nulls);
		if (order != 0)
			return order < 0 ? column : NULL;
	}
	return NULL;
}

MergeRowAction
merge_rules_resolve_action(MergeRules *rules, const Datum *values,
						   const bool *nulls)
{
	const EngineRow *latest_row = &rules->latest_row;
	const LatestByColumn *newer_column = NULL;

	if (values != NULL && rules->options.older != OLDER_REPLACE)
	{
		MemoryContext old = MemoryContextSwitchTo(rules->memory);

		newer_column =
			find_newer_stored_column(rules, latest_row, values, nulls);
		MemoryContextSwitchTo(old);
	}
	if (newer_column == NULL)
		return is_deletion(rules, latest_row) ? ROW_ACTION_DELETE
											  : ROW_ACTION_APPLY;

	reject_undated_deletion(rules, latest_row, newer_column);
	if (rules->options.older == OLDER_ERROR)
		ereport(
			ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("batch row is older than the row in target \"%s\"",
				   RelationGetRelationName(rules->target)),
			errdetail("The row, with key %s, is at %s.", describe_key(rules),
					  describe_latest_row(rules)),
			errhint(
				"Use older => 'skip' to keep the target's row, or older => 'replace' to overwrite it."));
	return ROW_ACTION_STALE;
}

/* Sets a column of a target row from a batch row. */
static inline void
assign_column(const MergeRules *rules, const ColumnPair *pair,
			  const EngineRow *row, Datum *values, bool *nulls)
{
	int index = pair->target->attnum - 1;

	values[index] = relation_input_get_value(rules->batch, pair->column, row,
											 &nulls[index]);
	if (pair->cast != NULL)
	{
		RowErrorContext context = {.input = rules->batch,
								   .position = row->position,
								   .attnum = pair->batch_attnum};

		push_row_error_context(&context);
		values[index] = cast_apply(pair->cast, values[index], &nulls[index]);
		pop_row_error_context(&context);
	}
}

/* Returns how many providers are at least as new as the target's row. */
static int
count_current_providers(const MergeRules *rules, const Datum *values,
						const bool *nulls)
{
	ListCell *cell;

	if (rules->compares_target)
		foreach(cell, rules->providers)
			if (find_newer_stored_column(
					rules, &((ColumnProvider *) lfirst(cell))->row, values,
					nulls) != NULL)
				return foreach_current_index(cell);
	return list_length(rules->providers);
}

/*
 * Sets the columns that are absent from the latest row's file to their newest
 * earlier values.  Returns the attnums that have none.
 */
static Bitmapset *
inherit_absent_columns(const MergeRules *rules, bool has_row, Datum *values,
					   bool *nulls)
{
	int count = has_row ? count_current_providers(rules, values, nulls)
						: list_length(rules->providers);
	Bitmapset *unset = has_row ? NULL : bms_copy(rules->missing_columns);

	for (int i = 0; i < count; i++)
	{
		const ColumnProvider *provider = list_nth(rules->providers, i);
		int attnum = -1;

		while ((attnum = bms_next_member(provider->columns, attnum)) >= 0)
		{
			if (provider->is_deletion)
			{
				nulls[attnum - 1] = true;
				unset = bms_add_member(unset, attnum);
			}
			else
				assign_column(rules, rules->pairs[attnum - 1], &provider->row,
							  values, nulls);
		}
	}
	return unset;
}

const Bitmapset *
merge_rules_apply_change(MergeRules *rules, bool has_row, Datum *values,
						 bool *nulls)
{
	MemoryContext old = MemoryContextSwitchTo(rules->memory);
	const EngineRow *latest_row = &rules->latest_row;
	Bitmapset *unset = NULL;
	ListCell *cell;

	/* This comes first, as it reads the target row's latest_by. */
	if (rules->optional != NIL)
		unset = inherit_absent_columns(rules, has_row, values, nulls);
	foreach(cell, rules->requested)
	{
		const ColumnPair *pair = lfirst(cell);

		if (!pair->is_optional || !is_column_absent(rules, latest_row, pair))
			assign_column(rules, pair, latest_row, values, nulls);
	}
	MemoryContextSwitchTo(old);
	return unset;
}
