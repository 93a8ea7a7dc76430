/*
 * column_stage.c
 *	  The pipeline stages that turn the fields of a RelationInput into the
 *	  engine's columns.
 *
 * Vectors are passed on without copying.  Only the columns that need a cast or
 * are computed are processed one value at a time.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "query/pipeline/column_stage.h"

typedef struct VirtualColumnStage
{
	BatchSink sink;
	const RelationInput *input;
	BatchSink *output;
	ColumnVector *vectors; /* those of the output, one for each field */
} VirtualColumnStage;

/* Raises an error if "column" has a NULL in "view". */
static void
check_not_null(const RelationInput *input, const InputColumn *column,
			   const Batch *view)
{
	const bool *nulls = view->columns[column->engine_column].nulls;
	const bool *first_null = memchr(nulls, true, view->nrows);

	if (first_null != NULL)
		ereport(
			ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
			errmsg("null value in key column \"%s\" of the batch",
				   NameStr(relation_input_get_attribute(input, column->attnum)
							   ->attname)),
			errdetail("The row is at %s.",
					  relation_input_describe_row(
						  input, view->positions[first_null - nulls])));
}

/* Replaces the view's vector of "column" with the cast values. */
static void
cast_vector(ColumnStage *stage, const InputColumn *column)
{
	ColumnVector *vector = &stage->view.columns[column->engine_column];
	RowErrorContext context = {.input = stage->input,
							   .attnum = column->attnum};
	MemoryContext old_context = MemoryContextSwitchTo(stage->computed->memory);

	push_row_error_context(&context);
	for (int row = 0; row < stage->view.nrows; row++)
	{
		bool isnull = vector->nulls[row];
		Datum value = vector->values[row];

		context.position = stage->view.positions[row];
		if (!isnull && vector->typlen < 0)
			value = batch_get_varlena(stage->computed, vector, row);
		value = cast_apply(column->cast, value, &isnull);
		batch_store_value(stage->computed, column->engine_column, row, value,
						  isnull);
	}
	pop_row_error_context(&context);
	MemoryContextSwitchTo(old_context);
	*vector = stage->computed->columns[column->engine_column];
}

/* Replaces the view's vector of paths, if any, with file indexes. */
static void
compute_file_indexes(ColumnStage *stage, const InputColumn *column)
{
	ColumnVector *paths = &stage->view.columns[column->engine_column];
	ColumnVector *indexes = &stage->computed->columns[column->engine_column];

	for (int row = 0; row < stage->view.nrows; row++)
	{
		int32 index = POSITION_FILE(stage->view.positions[row]);

		indexes->nulls[row] =
			column->attnum != InvalidAttrNumber && paths->nulls[row];
		if (column->attnum != InvalidAttrNumber && !paths->nulls[row])
			index = get_file_index(stage->file_indexes,
								   DatumGetPointer(paths->values[row]),
								   paths->lengths[row]);
		indexes->values[row] = Int32GetDatum(index);
	}
	*paths = *indexes;
}

/* Replaces the view's vector of field origins with absence flags. */
static void
compute_absence_flags(ColumnStage *stage, const InputColumn *column)
{
	ColumnVector *origins = &stage->view.columns[column->engine_column];
	ColumnVector *flags = &stage->computed->columns[column->engine_column];

	for (int row = 0; row < stage->view.nrows; row++)
	{
		flags->nulls[row] = false;
		flags->values[row] = BoolGetDatum(
			!origins->nulls[row] &&
			has_absent_field(stage->origin_resolver,
							 DatumGetPointer(origins->values[row]),
							 origins->lengths[row]));
	}
	*origins = *flags;
}

/*
 * Sets is_kept[row] for each row of the view that has a NULL in a
 * COLUMN_KEEP_NULL_ROWS column.  Returns false if no row does.
 */
static bool
find_null_rows(const ColumnStage *stage, bool *is_kept)
{
	const RelationInput *input = stage->input;
	int row_count = stage->view.nrows;
	bool found = false;

	for (int i = 0; i < input->ncolumns; i++)
	{
		const bool *nulls =
			stage->view.columns[input->columns[i].engine_column].nulls;

		if (!(input->columns[i].flags & COLUMN_KEEP_NULL_ROWS) ||
			memchr(nulls, true, row_count) == NULL)
			continue;
		for (int row = 0; row < row_count; row++)
			is_kept[row] |= nulls[row];
		found = true;
	}
	return found;
}

/* Passes each run of consecutive marked rows to the unranked output. */
static void
emit_marked_rows(ColumnStage *stage, const bool *is_marked)
{
	Batch *view = &stage->view;
	Batch run;

	batch_materialize(view);
	run = *view;
	run.columns = MemoryContextAlloc(stage->computed->memory,
									 view->ncolumns * sizeof(ColumnVector));
	for (int first = 0; first < view->nrows; first += run.nrows + 1)
	{
		run.nrows = 0;
		while (first + run.nrows < view->nrows && is_marked[first + run.nrows])
			run.nrows++;
		if (run.nrows == 0)
			continue;
		run.positions = view->positions + first;
		for (int i = 0; i < view->ncolumns; i++)
			run.columns[i] = slice_vector(view->columns[i], first);
		batch_sink_consume(stage->unranked_output, &run);
	}
}

/* Checks and computes the view's columns, and passes it to the outputs. */
static void
emit_view(ColumnStage *stage)
{
	const RelationInput *input = stage->input;
	Batch *view = &stage->view;
	bool is_kept[BATCH_MAX_ROWS] = {};

	for (int i = 0; i < input->ncolumns; i++)
		if (input->columns[i].flags & COLUMN_NOT_NULL)
			check_not_null(input, &input->columns[i], view);
	for (int i = 0; i < input->ncolumns; i++)
		if (input->columns[i].cast != NULL)
			cast_vector(stage, &input->columns[i]);
		else if (input->columns[i].flags & COLUMN_FILE_INDEX)
			compute_file_indexes(stage, &input->columns[i]);
		else if (input->columns[i].flags & COLUMN_ABSENCE_FLAG)
			compute_absence_flags(stage, &input->columns[i]);
	if (find_null_rows(stage, is_kept))
		emit_marked_rows(stage, is_kept);
	if (input->unranked)
	{
		for (int row = 0; row < view->nrows; row++)
			stage->computed->positions[row] =
				view->positions[row] | POSITION_UNRANKED;
		view->positions = stage->computed->positions;
		batch_sink_consume(stage->unranked_output, view);
	}
	else
		batch_sink_consume(stage->ranked_output, view);
	batch_reset(stage->computed);
}

/* Points the view at up to view.capacity rows of "batch", from row "first". */
static void
set_view_rows(ColumnStage *stage, const Batch *batch, int first)
{
	const RelationInput *input = stage->input;
	Batch *view = &stage->view;

	view->nrows = Min(batch->nrows - first, view->capacity);
	view->positions = batch->positions + first;
	view->materializer = batch->materializer;
	for (int i = 0; i < input->ncolumns; i++)
	{
		const InputColumn *column = &input->columns[i];

		if (column->attnum != InvalidAttrNumber)
			view->columns[column->engine_column] =
				slice_vector(batch->columns[column->field], first);
	}
}

static void
consume_fields(BatchSink *sink, const Batch *batch)
{
	ColumnStage *stage = (ColumnStage *) sink;

	/* A materializer's row indexes do not apply to a slice. */
	if (batch->nrows > stage->view.capacity)
		batch_materialize(unconstify(Batch *, batch));
	for (int first = 0; first < batch->nrows; first += stage->view.capacity)
	{
		CHECK_FOR_INTERRUPTS();
		set_view_rows(stage, batch, first);
		emit_view(stage);
	}
}

ColumnStage *
create_column_stage(const RelationInput *input, TupleDesc layout,
					BatchSink *ranked_output, BatchSink *unranked_output)
{
	ColumnStage *stage = palloc(sizeof(ColumnStage));
	Batch *computed = batch_create(layout);

	*stage = (ColumnStage){.sink = {.consume_batch = consume_fields},
						   .input = input,
						   .ranked_output = ranked_output,
						   .unranked_output = unranked_output,
						   .computed = computed,
						   .view = *computed};
	stage->view.columns = palloc(layout->natts * sizeof(ColumnVector));
	for (int i = 0; i < layout->natts; i++)
	{
		stage->view.columns[i] = computed->columns[i];
		memset(computed->columns[i].nulls, true, computed->capacity);
	}
	return stage;
}

/*
 * Passes on a slice of "batch" that starts at row "first", with its virtual
 * columns computed.  Returns the slice's row count.
 */
static int
emit_virtual_slice(VirtualColumnStage *stage, Batch *batch, int first)
{
	const RelationInput *input = stage->input;
	RowErrorContext context = {.input = input};
	const Batch *results;
	Batch slice = *batch;

	push_row_error_context(&context);
	results = virtual_columns_compute(input->virtuals, batch, first,
									  &context.position);
	pop_row_error_context(&context);
	Assert(results->nrows > 0);

	slice.nrows = results->nrows;
	slice.positions += first;
	slice.columns = stage->vectors;
	for (int field = 0; field < batch->ncolumns; field++)
		slice.columns[field] =
			is_virtual_field(input->virtuals, field)
				? results->columns[field]
				: slice_vector(batch->columns[field], first);
	batch_sink_consume(stage->output, &slice);
	return slice.nrows;
}

static void
add_virtual_columns(BatchSink *sink, const Batch *batch)
{
	/* The reader's batch is writable, and its arena takes the Datums. */
	Batch *fields = unconstify(Batch *, batch);

	batch_materialize(fields);
	for (int first = 0; first < fields->nrows;)
		first +=
			emit_virtual_slice((VirtualColumnStage *) sink, fields, first);
}

BatchSink *
create_virtual_column_stage(const RelationInput *input, BatchSink *output)
{
	VirtualColumnStage *stage = palloc(sizeof(VirtualColumnStage));
	int field_count = reader_get_columns(input->reader)->natts;

	Assert(input->virtuals != NULL);
	*stage = (VirtualColumnStage){
		.sink = {.consume_batch = add_virtual_columns},
		.input = input,
		.output = output,
		.vectors = palloc(field_count * sizeof(ColumnVector))};
	return &stage->sink;
}
