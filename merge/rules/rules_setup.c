/*
 * rules_setup.c
 *	  Turns the arguments of a merge into batch columns and engine keys.
 *
 * The columns of key and latest_by are cast before they enter the engine,
 * since the target's types define key equality and row order.  Other columns
 * are cast only for ROW_ACTION_APPLY, so a value in a superseded, stale or
 * deleting row need not fit the target's type.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "base/catalog.h"
#include "merge/rules/rules_internal.h"
#include "merge/rules/rules_setup.h"
#include "query/pipeline/select.h"

static void
create_pairs(MergeRules *rules)
{
	Relation batch = rules->batch->relation;
	TupleDesc columns = CreateTupleDescCopy(RelationGetDescr(rules->target));
	const TableOptions *options = rules->batch->options;
	List *optional_attnums =
		options == NULL ? find_optional_columns(batch) : NIL;

	rules->pairing = pair_columns(rules->target, batch);
	rules->pairs = palloc0(columns->natts * sizeof(ColumnPair *));
	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute target = TupleDescAttr(columns, i);
		AttrNumber attnum =
			get_paired_batch_column(rules->pairing, (AttrNumber) (i + 1));

		if (attnum == InvalidAttrNumber)
			continue;
		rules->pairs[i] = palloc(sizeof(ColumnPair));
		*rules->pairs[i] = (ColumnPair){
			.target = target,
			.batch_attnum = attnum,
			.column = -1,
			.cast = cast_create(get_relation_attribute(batch, attnum),
								target->atttypid, target->atttypmod, false),
			.is_optional = options != NULL
							   ? options->columns[attnum - 1].optional
							   : list_member_int(optional_attnums, attnum)};
		relation_input_require_privilege(rules->batch, attnum);
	}
}

/* Requests a batch column that is cast to the target's type on input. */
static void
add_cast_column(MergeRules *rules, ColumnPair *pair, int flags)
{
	pair->column = relation_input_add_cast_column(
		rules->batch, pair->batch_attnum, flags, pair->target);
	pair->cast = NULL;
}

static void
add_key_column(MergeRules *rules, AttrNumber target_attnum)
{
	ColumnPair *pair = rules->pairs[target_attnum - 1];

	add_cast_column(rules, pair, COLUMN_NOT_NULL);
	engine_spec_add_key(rules->spec, pair->column,
						make_key_order("key", rules->target, target_attnum),
						true);
	rules->key = lappend(rules->key, pair);
}

/* Checks that a stored path can be compared with the batch's. */
static void
check_file_column(const MergeRules *rules, const LatestByColumn *column)
{
	const char *name = NameStr(
		relation_input_get_attribute(rules->batch, column->batch_attnum)
			->attname);
	bool is_compared = rules->options.older != OLDER_REPLACE;

	if (column->metadata.file_order == FILE_ORDER_MODIFIED &&
		(is_compared || rules->options.writes_target))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg(
				"cannot use file column \"%s\" in argument \"latest_by\" with file_order 'modified'",
				name),
			errdetail("A stored path has no modification time."),
			errhint("Omit \"latest_by\", so that input order decides."));
	if (column->pair != NULL && is_compared)
	{
		Oid type = getBaseType(column->pair->target->atttypid);

		if (type != TEXTOID && type != VARCHAROID)
			ereport(
				ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg(
					"file column \"%s\" in argument \"latest_by\" must have type text or varchar in the target",
					name));
	}
}

[[noreturn]] static void
report_unpaired_latest_by(const MergeRules *rules, AttrNumber batch_attnum)
{
	ereport(
		ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
		errmsg("column \"%s\" of relation \"%s\" does not exist",
			   NameStr(relation_input_get_attribute(rules->batch, batch_attnum)
						   ->attname),
			   RelationGetRelationName(rules->target)),
		errdetail(
			"Without the columns of argument \"latest_by\", target rows cannot be compared with batch rows."),
		rules->options.has_older_argument
			? errhint(
				  "Add the column to the target, or use older => 'replace'.")
			: errhint(
				  "Add the column to the target, or omit \"latest_by\" so that input order decides."));
}

static void
add_latest_by_column(MergeRules *rules, AttrNumber attnum)
{
	RelationInput *batch = rules->batch;
	AttrNumber target_attnum =
		get_paired_target_column(rules->pairing, attnum);
	LatestByColumn *column = palloc0(sizeof(LatestByColumn));
	SortColumn *order;

	column->batch_attnum = attnum;
	column->metadata = get_column_metadata(batch->relation, attnum);
	if (target_attnum != InvalidAttrNumber)
		column->pair = rules->pairs[target_attnum - 1];
	if (column->metadata.kind == METADATA_FILE)
		check_file_column(rules, column);
	if (column->pair != NULL)
		add_cast_column(rules, column->pair, 0);
	else if (rules->options.older != OLDER_REPLACE)
		report_unpaired_latest_by(rules, attnum);

	if (column->pair != NULL && column->metadata.kind != METADATA_FILE)
	{
		order =
			make_latest_first_order("latest_by", rules->target, target_attnum);
		column->sort_column = column->pair->column;
	}
	else
		column->sort_column =
			relation_input_add_latest_by(batch, attnum, &order);
	engine_spec_add_key(rules->spec, column->sort_column, order, false);

	column->order.ssup_cxt = CurrentMemoryContext;
	column->order.ssup_collation = order->collation;
	column->order.ssup_nulls_first = order->nulls_first;
	PrepareSortSupportFromOrderingOp(order->sortop, &column->order);
	rules->latest_by = lappend(rules->latest_by, column);
}

/* Returns true if a target row holds the batch's value of the column. */
static bool
is_stored_in_target(const LatestByColumn *column)
{
	return column->pair != NULL && !column->pair->target->attgenerated &&
		   column->pair->target->attidentity != ATTRIBUTE_IDENTITY_ALWAYS &&
		   (column->metadata.kind != METADATA_FILE ||
			(column->metadata.file_order != FILE_ORDER_MODIFIED &&
			 column->pair->target->attlen == -1));
}

/*
 * Under OLDER_REPLACE the target row's age matters only for a column that a
 * file lacks, and the target need not have latest_by.
 */
static bool
should_compare_target(const MergeRules *rules)
{
	ListCell *cell;

	if (rules->options.older != OLDER_REPLACE)
		return true;
	foreach(cell, rules->latest_by)
		if (!is_stored_in_target(lfirst(cell)))
			return false;
	for (int i = 0; i < RelationGetNumberOfAttributes(rules->target); i++)
		if (rules->pairs[i] != NULL && rules->pairs[i]->is_optional)
			return true;
	return false;
}

static void
add_deleted_when(MergeRules *rules, const char *text)
{
	Relation batch = rules->batch->relation;
	Expr *condition = parse_condition("deleted_when", text, batch);
	TupleTableSlot *slot = MakeSingleTupleTableSlot(
		CreateTupleDescCopy(RelationGetDescr(batch)), &TTSOpsVirtual);
	Bitmapset *used = NULL;
	int member = -1;

	pull_varattnos((Node *) condition, 1, &used);
	while ((member = bms_next_member(used, member)) >= 0)
		rules->condition_columns = lappend_int(
			rules->condition_columns,
			relation_input_add_column(
				rules->batch,
				(AttrNumber) (member + FirstLowInvalidHeapAttributeNumber),
				COLUMN_MAY_DEFER));
	condition = expression_planner(condition);
	rules->may_read_target = contain_mutable_functions((Node *) condition);
	rules->deleted_when = ExecInitQual(list_make1(condition), NULL);
	rules->context = CreateStandaloneExprContext();
	rules->context->ecxt_scantuple = ExecStoreAllNullTuple(slot);
}

MergeRules *
merge_rules_create(Relation target, RelationInput *batch,
				   const MergeOptions *options, EngineSpec *spec)
{
	MergeRules *rules = palloc0(sizeof(MergeRules));
	List *key;
	ListCell *cell;

	rules->target = target;
	rules->batch = batch;
	rules->spec = spec;
	rules->options = *options;
	rules->memory = AllocSetContextCreate(
		CurrentMemoryContext, "rownum batch row", ALLOCSET_DEFAULT_SIZES);
	create_pairs(rules);

	key = parse_merge_key(rules->pairing, options->key);
	foreach(cell, key)
		add_key_column(rules, (AttrNumber) lfirst_int(cell));
	if (relation_input_has_several_files(batch))
		engine_spec_add_key(
			spec, relation_input_add_file_index(batch, InvalidAttrNumber),
			make_file_index_order(false), false);
	foreach(cell,
			parse_merge_latest_by(rules->pairing, options->latest_by, key))
		add_latest_by_column(rules, (AttrNumber) lfirst_int(cell));
	batch->depends_on_file_order |= merge_rules_input_order_decides(rules);
	rules->compares_target = should_compare_target(rules);
	if (options->deleted_when != NULL)
		add_deleted_when(rules, options->deleted_when);
	spec->later_first = true;
	return rules;
}

bool
merge_rules_request_column(MergeRules *rules, AttrNumber attnum)
{
	ColumnPair *pair = rules->pairs[attnum - 1];

	if (pair == NULL)
		return false;
	if (pair->column < 0)
		pair->column = relation_input_add_column(
			rules->batch, pair->batch_attnum, COLUMN_MAY_DEFER);
	rules->requested = lappend(rules->requested, pair);
	if (pair->is_optional)
		rules->optional = lappend(rules->optional, pair);
	if (pair->is_optional && rules->batch->options == NULL)
		pair->absence_column =
			relation_input_add_absence_flag(rules->batch, pair->batch_attnum);
	return true;
}

/*
 * Returns true if a superseded row can decide the value of a column that a
 * file lacks: it is in a file that has the column, or it is a deletion.
 */
static bool
may_inherit_from_batch(const MergeRules *rules, const ColumnPair *pair)
{
	const RelationInput *batch = rules->batch;
	int missing_count = 0;

	/* A query's files are not known before it runs. */
	if (batch->reader == NULL)
		return true;
	for (int file = 0; file < batch->listing->nfiles; file++)
	{
		CHECK_FOR_INTERRUPTS();
		missing_count += reader_is_column_missing(
			batch->reader, POSITION_MAKE(file, 0), pair->batch_attnum);
	}
	return missing_count > 0 && (missing_count < batch->listing->nfiles ||
								 rules->deleted_when != NULL);
}

void
merge_rules_open_batch(MergeRules *rules)
{
	RelationInput *batch = rules->batch;
	bool keeps_all = relation_input_has_several_files(batch);
	ListCell *cell;

	relation_input_open(batch);
	rules->latest_row.values = palloc(batch->ncolumns * sizeof(Datum));
	rules->latest_row.nulls = palloc(batch->ncolumns * sizeof(bool));

	foreach(cell, rules->optional)
		keeps_all = keeps_all || may_inherit_from_batch(rules, lfirst(cell));
	rules->spec->top = keeps_all ? ENGINE_KEEP_ALL : 1;

	/* A superseded row with a NULL in latest_by may be an undated deletion. */
	if (!keeps_all && rules->deleted_when != NULL)
		foreach(cell, rules->latest_by)
			batch->columns[((LatestByColumn *) lfirst(cell))->sort_column]
				.flags |= COLUMN_KEEP_NULL_ROWS;
}

List *
merge_rules_get_key(const MergeRules *rules)
{
	List *attnums = NIL;
	ListCell *cell;

	foreach(cell, rules->key)
		attnums = lappend_int(attnums,
							  ((ColumnPair *) lfirst(cell))->target->attnum);
	return attnums;
}

int
merge_rules_get_key_column(const MergeRules *rules, int key_index)
{
	const ColumnPair *pair = list_nth(rules->key, key_index);

	return rules->batch->columns[pair->column].engine_column;
}

List *
merge_rules_get_compared_columns(const MergeRules *rules)
{
	List *attnums = NIL;
	ListCell *cell;

	if (rules->compares_target)
		foreach(cell, rules->latest_by)
			attnums = lappend_int(
				attnums,
				((LatestByColumn *) lfirst(cell))->pair->target->attnum);
	return attnums;
}

bool
merge_rules_may_read_target(const MergeRules *rules)
{
	return rules->may_read_target;
}

bool
merge_rules_input_order_decides(const MergeRules *rules)
{
	return rules->latest_by == NIL;
}

static bool
has_metadata_in_latest_by(const MergeRules *rules, MetadataKind kind)
{
	ListCell *cell;

	foreach(cell, rules->latest_by)
		if (((LatestByColumn *) lfirst(cell))->metadata.kind == kind)
			return true;
	return false;
}

bool
merge_rules_orders_by_file(const MergeRules *rules)
{
	return has_metadata_in_latest_by(rules, METADATA_FILE);
}

bool
merge_rules_orders_by_line(const MergeRules *rules)
{
	return has_metadata_in_latest_by(rules, METADATA_LINE);
}

bool
merge_rules_reads_file_metadata(const MergeRules *rules)
{
	const RelationInput *batch = rules->batch;
	int attnum = -1;

	while ((attnum = bms_next_member(batch->privileged_attnums, attnum)) >= 0)
		if (get_column_metadata(batch->relation, (AttrNumber) attnum).kind !=
			METADATA_NONE)
			return true;
	return false;
}

AttrNumber
merge_rules_find_unfilled_column(const MergeRules *rules,
								 const char *header_text)
{
	return find_unpaired_target_column(rules->pairing, header_text);
}

bool
merge_rules_needs_superseded_rows(const MergeRules *rules)
{
	return rules->optional != NIL ||
		   (rules->deleted_when != NULL && rules->latest_by != NIL);
}
