/*
 * pruning.c
 *	  Excludes files from a scan by their paths.
 *
 * A Hive partition column has one value for all of a file's rows, and so does
 * the file name column.  A condition that reads only such columns is evaluated
 * once per file.  The scan still applies it to the rows of the remaining
 * files.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/rel.h"

#include "fdw/convert/converter.h"
#include "fdw/convert/soft_converter.h"
#include "fdw/io/hive_partitions.h"
#include "fdw/reader/column_fetch.h"
#include "fdw/reader/pruning.h"
#include "fdw/reader/scan_plan.h"

typedef struct PruningCondition
{
	Expr *expression;
	List *attnums;
	ExprState *state; /* built on first use */
} PruningCondition;

typedef struct PathColumn
{
	Converter *converter;

	/* Only if the options ignore errors */
	SoftConverter *soft_converter;
	Batch *single_row_batch;
} PathColumn;

struct Pruner
{
	const TableOptions *options;
	List *conditions;
	PathColumn *columns; /* by attribute index, built on first use */
	ExprContext *context;
};

static bool
reads_only_plain_columns(Expr *expression, Index varno)
{
	Bitmapset *used = NULL;

	pull_varattnos((Node *) expression, varno, &used);
	return bms_next_member(used, -1) + FirstLowInvalidHeapAttributeNumber > 0;
}

List *
get_pruning_conditions(RelOptInfo *rel, List *restrictions)
{
	List *conditions = NIL;
	ListCell *cell;

	foreach(cell, restrictions)
	{
		RestrictInfo *restriction = lfirst_node(RestrictInfo, cell);
		Expr *clause = restriction->clause;

		/* A function must not see the values of rows that a policy hides. */
		if (restriction_is_securely_promotable(restriction, rel) &&
			reads_only_plain_columns(clause, rel->relid) &&
			!contain_volatile_functions((Node *) clause) &&
			!contain_subplans((Node *) clause))
			conditions = lappend(conditions, clause);
	}
	return conditions;
}

Pruner *
pruner_create(ForeignScanState *scan, const TableOptions *options)
{
	const ForeignScan *plan = castNode(ForeignScan, scan->ss.ps.plan);
	Relation table = scan->ss.ss_currentRelation;
	Pruner *pruner = palloc0(sizeof(Pruner));
	ListCell *cell;

	pruner->options = options;
	foreach(cell, plan->fdw_exprs)
	{
		PruningCondition *condition = palloc0(sizeof(PruningCondition));

		condition->expression = lfirst(cell);
		condition->attnums = get_used_attnums(
			list_make1(condition->expression), plan->scan.scanrelid, table);
		pruner->conditions = lappend(pruner->conditions, condition);
	}
	if (pruner->conditions != NIL)
	{
		pruner->columns =
			palloc0(RelationGetDescr(table)->natts * sizeof(PathColumn));
		pruner->context = CreateExprContext(scan->ss.ps.state);
		pruner->context->ecxt_scantuple = ExecInitExtraTupleSlot(
			scan->ss.ps.state, RelationGetDescr(table), &TTSOpsVirtual);
		ExecStoreAllNullTuple(pruner->context->ecxt_scantuple);
	}
	return pruner;
}

static const PathColumn *
get_path_column(Pruner *pruner, int index)
{
	TupleDesc table = pruner->context->ecxt_scantuple->tts_tupleDescriptor;
	PathColumn *column = &pruner->columns[index];
	MemoryContext caller;

	if (column->converter != NULL)
		return column;
	caller = MemoryContextSwitchTo(pruner->context->ecxt_per_query_memory);
	column->converter =
		converter_create(TupleDescAttr(table, index), pruner->options);
	if (pruner->options->ignore_errors)
	{
		TupleDesc single = CreateTemplateTupleDesc(1);

		TupleDescCopyEntry(single, 1, table, (AttrNumber) (index + 1));
		column->soft_converter = soft_converter_create(
			TupleDescAttr(table, index), pruner->options);
		column->single_row_batch = batch_create(single);
	}
	MemoryContextSwitchTo(caller);
	return column;
}

static bool
is_valid_path_value(const PathColumn *column, const char *text)
{
	Batch *batch = column->single_row_batch;
	const char *error = NULL;

	batch_reset(batch);
	batch->nrows = 1;
	fill_constant_text(batch, &batch->columns[0], text);
	soft_convert_column(column->soft_converter, batch, 0, &error);
	return error == NULL;
}

/*
 * Stores a column in the slot.  Returns false if the path has no value for it.
 */
static bool
store_path_value(Pruner *pruner, const FileList *files, int file, int index)
{
	TupleTableSlot *slot = pruner->context->ecxt_scantuple;
	Form_pg_attribute attribute =
		TupleDescAttr(slot->tts_tupleDescriptor, index);
	const ColumnOptions *column = &pruner->options->columns[index];
	const char *name = column->column_name ? column->column_name
										   : NameStr(attribute->attname);
	const char *text = get_file_path(files, file);
	const PathColumn *source;

	if (column->metadata == METADATA_LINE ||
		(column->metadata == METADATA_NONE &&
		 !get_hive_partition_value(files, file, name, &text)))
		return false;

	/* Keep a file with an invalid value, so that its rows are rejected. */
	source = get_path_column(pruner, index);
	if (column->metadata == METADATA_FILE)
		pg_verifymbstr(text, (int) strlen(text), false);
	else if (source->soft_converter != NULL &&
			 !is_valid_path_value(source, text))
		return false;
	else if (text != NULL)
		text = pg_any_to_server(text, (int) strlen(text), PG_UTF8);

	slot->tts_isnull[index] = text == NULL;
	slot->tts_values[index] = convert_value(
		source->converter, text, text ? strlen(text) : 0, text == NULL);
	return true;
}

static bool
condition_excludes_file(Pruner *pruner, PruningCondition *condition,
						const FileList *files, int file)
{
	ListCell *cell;

	foreach(cell, condition->attnums)
		if (!store_path_value(pruner, files, file, lfirst_int(cell) - 1))
			return false;

	if (condition->state == NULL)
	{
		MemoryContext caller =
			MemoryContextSwitchTo(pruner->context->ecxt_per_query_memory);

		condition->state =
			ExecInitQual(list_make1(condition->expression), NULL);
		MemoryContextSwitchTo(caller);
	}
	return !ExecQual(condition->state, pruner->context);
}

static void
add_path_context(void *path)
{
	errcontext("path of file \"%s\"", (const char *) path);
}

static bool
is_file_excluded(Pruner *pruner, const FileList *files, int file)
{
	ErrorContextCallback context = {
		error_context_stack, add_path_context,
		unconstify(char *, get_file_path(files, file))};
	MemoryContext caller =
		MemoryContextSwitchTo(pruner->context->ecxt_per_tuple_memory);
	bool is_excluded = false;

	error_context_stack = &context;
	for (int i = 0; !is_excluded && i < list_length(pruner->conditions); i++)
		is_excluded = condition_excludes_file(
			pruner, list_nth(pruner->conditions, i), files, file);
	error_context_stack = context.previous;
	MemoryContextSwitchTo(caller);
	ResetExprContext(pruner->context);
	return is_excluded;
}

/* The result is a copy with fewer entries, so path offsets remain valid. */
FileList *
prune_files(Pruner *pruner, const FileList *files)
{
	FileList *kept = NULL;

	if (pruner->conditions == NIL)
		return NULL;
	for (int file = 0; file < files->nfiles; file++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!is_file_excluded(pruner, files, file))
		{
			if (kept != NULL)
				kept->files[kept->nfiles++] = files->files[file];
			continue;
		}
		if (kept == NULL)
		{
			kept = memcpy(
				MemoryContextAlloc(pruner->context->ecxt_per_query_memory,
								   files->size),
				files, files->size);
			kept->nfiles = file;
		}
		kept->bytes -= get_entry_bytes(&files->files[file]);
	}
	return kept;
}
