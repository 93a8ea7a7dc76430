/*
 * filter_stage.c
 *	  The pipeline stage that applies a scan's qual and target list to
 *	  batches.
 *
 * Only the columns that an expression references are stored in a slot.  If
 * there is no expression, the input's vectors are passed on without copying.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/rel.h"

#include "fdw/reader/scan_plan.h"
#include "query/pipeline/filter_stage.h"

/* Returns InvalidAttrNumber unless "entry" is a column of the table. */
static AttrNumber
get_plain_attnum(const TargetEntry *entry)
{
	const Expr *expression = entry->expr;

	while (IsA(expression, RelabelType))
		expression = ((const RelabelType *) expression)->arg;
	if (!IsA(expression, Var))
		return InvalidAttrNumber;
	return ((const Var *) expression)->varattno;
}

/* Returns the qual, and the target entries that are not plain columns. */
static List *
get_evaluated_expressions(const Plan *plan)
{
	List *expressions = list_copy(plan->qual);
	ListCell *cell;

	foreach(cell, plan->targetlist)
		if (get_plain_attnum(lfirst(cell)) == InvalidAttrNumber)
			expressions = lappend(expressions, lfirst(cell));
	return expressions;
}

/*
 * Appends the plain columns of "target_list" to stage->attnums, which has the
 * columns that expressions reference, and creates the reader of them all.
 */
static void
create_stage_reader(FilterStage *stage, Relation table, List *target_list,
					List *deferrable_columns)
{
	List *eager_attnums = list_copy(stage->attnums);
	ReaderColumn *fields;
	ListCell *cell;

	foreach(cell, target_list)
	{
		AttrNumber attnum = get_plain_attnum(lfirst(cell));

		if (attnum == InvalidAttrNumber)
			continue;
		stage->attnums = list_append_unique_int(stage->attnums, attnum);
		if (!list_member_int(deferrable_columns, foreach_current_index(cell)))
			eager_attnums = lappend_int(eager_attnums, attnum);
	}

	fields = palloc(list_length(stage->attnums) * sizeof(ReaderColumn));
	foreach(cell, stage->attnums)
		fields[foreach_current_index(cell)] =
			(ReaderColumn){(AttrNumber) lfirst_int(cell),
						   !list_member_int(eager_attnums, lfirst_int(cell))};
	stage->reader = reader_create(table, fields, list_length(stage->attnums));
}

static void
build_projection(FilterStage *stage, List *target_list, PlanState *parent)
{
	ListCell *cell;

	stage->descriptor = ExecTypeFromTL(target_list);
	stage->columns =
		palloc0(stage->descriptor->natts * sizeof(ProjectedColumn));
	foreach(cell, target_list)
	{
		TargetEntry *entry = lfirst(cell);
		ProjectedColumn *column = &stage->columns[foreach_current_index(cell)];
		AttrNumber attnum = get_plain_attnum(entry);

		if (attnum == InvalidAttrNumber)
		{
			column->expression = ExecInitExpr(entry->expr, parent);
			continue;
		}
		while (list_nth_int(stage->attnums, column->field) != attnum)
			column->field++;
		column->is_deferred = reader_is_deferred(stage->reader, column->field);
		if (column->is_deferred)
			TupleDescInitEntry(stage->descriptor, entry->resno, NULL, TEXTOID,
							   -1, 0);
	}
	stage->batch = batch_create(stage->descriptor);
}

/* Appends the projection of a row of "input" to stage->batch. */
static void
project_row(FilterStage *stage, const Batch *input, int row)
{
	Batch *batch = stage->batch;
	int output_row = batch->nrows++;

	batch->positions[output_row] = input->positions[row];
	for (int i = 0; i < batch->ncolumns; i++)
	{
		const ProjectedColumn *column = &stage->columns[i];

		if (column->expression != NULL)
		{
			bool isnull;
			Datum value =
				ExecEvalExpr(column->expression, stage->context, &isnull);

			batch_store_value(batch, i, output_row, value, isnull);
		}
		else
		{
			const ColumnVector *from = &input->columns[column->field];
			ColumnVector *to = &batch->columns[i];

			to->values[output_row] = from->values[row];
			to->lengths[output_row] = from->lengths[row];
			to->nulls[output_row] = from->nulls[row];
		}
	}
}

/* The consume_batch callback of a stage that evaluates expressions */
static void
filter_and_project_batch(BatchSink *sink, const Batch *batch)
{
	FilterStage *stage = (FilterStage *) sink;
	TupleTableSlot *slot = stage->context->ecxt_scantuple;

	/* The reader's batch is writable, and its arena takes the Datums. */
	Batch *input = unconstify(Batch *, batch);
	MemoryContext old_context =
		MemoryContextSwitchTo(stage->context->ecxt_per_tuple_memory);

	batch_materialize(input);
	stage->input_row_count += input->nrows;
	for (int row = 0; row < input->nrows; row++)
	{
		ResetExprContext(stage->context);
		for (int field = 0; field < stage->evaluated_count; field++)
		{
			int index = list_nth_int(stage->attnums, field) - 1;
			bool isnull = input->columns[field].nulls[row];

			slot->tts_isnull[index] = isnull;
			slot->tts_values[index] =
				isnull ? (Datum) 0 : batch_get_datum(input, field, row);
		}
		if (ExecQual(stage->qual, stage->context))
			project_row(stage, input, row);
		if (batch_is_full(stage->batch) || row == input->nrows - 1)
		{
			stage->output_row_count += stage->batch->nrows;
			batch_sink_consume(stage->output, stage->batch);
			batch_reset(stage->batch);
		}
		CHECK_FOR_INTERRUPTS();
	}
	MemoryContextSwitchTo(old_context);
}

/* The consume_batch callback of a stage that only reorders columns */
static void
forward_vectors(BatchSink *sink, const Batch *input)
{
	FilterStage *stage = (FilterStage *) sink;
	Batch *view = stage->batch;

	view->nrows = input->nrows;
	view->positions = input->positions;
	view->materializer = input->materializer;
	for (int i = 0; i < view->ncolumns; i++)
		view->columns[i] = input->columns[stage->columns[i].field];
	stage->input_row_count += input->nrows;
	stage->output_row_count += input->nrows;
	batch_sink_consume(stage->output, view);
}

FilterStage *
create_filter_stage(Relation table, const Scan *plan, List *deferrable_columns,
					PlanState *parent)
{
	FilterStage *stage = palloc0(sizeof(FilterStage));
	List *expressions = get_evaluated_expressions(&plan->plan);

	stage->sink.consume_batch =
		expressions != NIL ? filter_and_project_batch : forward_vectors;
	stage->attnums = get_used_attnums(expressions, plan->scanrelid, table);
	stage->evaluated_count = list_length(stage->attnums);
	create_stage_reader(stage, table, plan->plan.targetlist,
						deferrable_columns);
	stage->qual = ExecInitQual(plan->plan.qual, parent);
	build_projection(stage, plan->plan.targetlist, parent);

	stage->context = parent != NULL ? CreateExprContext(parent->state)
									: CreateStandaloneExprContext();
	stage->context->ecxt_scantuple =
		ExecStoreAllNullTuple(MakeSingleTupleTableSlot(
			CreateTupleDescCopy(RelationGetDescr(table)), &TTSOpsVirtual));
	return stage;
}

bool
filter_stage_has_deferred_columns(const FilterStage *stage)
{
	for (int i = 0; i < stage->descriptor->natts; i++)
		if (stage->columns[i].is_deferred)
			return true;
	return false;
}

void
filter_stage_convert_deferred(const FilterStage *stage, Datum *values,
							  const bool *nulls, uint64 position)
{
	for (int i = 0; i < stage->descriptor->natts; i++)
		if (stage->columns[i].is_deferred)
			values[i] =
				reader_convert_deferred(stage->reader, stage->columns[i].field,
										values[i], nulls[i], position);
}
