/*
 * column_conversion.c
 *	  Converts a batch's columns, one at a time, and reports invalid values.
 */
#include "postgres.h"

#include "fmgr.h"

#include "base/compat.h"
#include "base/position.h"
#include "fdw/reader/column_conversion.h"
#include "fdw/reader/column_fetch.h"
#include "fdw/reader/column_set.h"

/* The value being converted, for the context of an error */
typedef struct ValueLocation
{
	const FileList *files;
	const uint64 *positions;
	int row;
	const ScanColumn *column;
} ValueLocation;

static void
add_value_context(void *argument)
{
	const ValueLocation *location = argument;
	uint64 position = location->positions[location->row];

	errcontext_file(get_file_path(location->files, POSITION_FILE(position)),
					POSITION_LINE(position), location->column->name);
}

/* In PG_CATCH, moves the current error into "memory", and switches to that. */
static ErrorData *
capture_error(MemoryContext memory)
{
	ErrorData *error;

	MemoryContextSwitchTo(memory);
	error = CopyErrorData();
	FlushErrorState();
	return error;
}

/* Omits the details for a hidden column: any of them may quote the value. */
[[noreturn]] static void
rethrow_error(ErrorData *error, const ScanColumn *column)
{
	if (column->is_hidden && ERRCODE_TO_CATEGORY(error->sqlerrcode) !=
								 ERRCODE_OPERATOR_INTERVENTION)
		ereport(
			ERROR, errcode(error->sqlerrcode),
			errmsg("could not read a value of column \"%s\"", column->name),
			errdetail(
				"The cause is shown only to roles that may select the column."));
	ReThrowError(error);
}

/* Like convert_vector(), but skips markers: a domain may reject their NULLs.
 */
static void
convert_unmarked_rows(ColumnSet *columns, int index, int nrows, int *row)
{
	const ScanColumn *column = &columns->items[index];
	const ColumnVector *vector = &columns->batch->columns[index];
	MemoryContext caller = MemoryContextSwitchTo(columns->batch->memory);

	for (*row = 0; *row < nrows; ++*row)
		if (!column_default_has_row(column->column_default, *row))
			batch_store_value(
				columns->batch, index, *row,
				convert_value(column->converter,
							  DatumGetPointer(vector->values[*row]),
							  vector->lengths[*row], vector->nulls[*row]),
				vector->nulls[*row]);
	MemoryContextSwitchTo(caller);
}

/* Fetches each column, and converts its first "nrows" rows. */
static void
fill_rows(ColumnSet *columns, int nrows, ValueLocation *location)
{
	Batch *batch = columns->batch;

	for (int i = 0; i < columns->count; i++)
	{
		ColumnVector *vector = &batch->columns[i];

		location->column = &columns->items[i];
		location->row = 0;
		if (!fetch_column(columns, i))
			continue;
		if (texts_need_recoding())
			for (; location->row < nrows; location->row++)
				recode_text(batch, vector, location->row);
		location->row = 0;
		if (column_default_has_rows(location->column->column_default))
			convert_unmarked_rows(columns, i, nrows, &location->row);
		else if (!location->column->is_deferred)
			convert_vector(location->column->converter, batch, vector, nrows,
						   &location->row);
	}
}

/* Calls fill_rows(), and returns the error that it raises, or nullptr. */
static ErrorData *
try_fill_rows(ColumnSet *columns, int nrows, ValueLocation *location)
{
	MemoryContext caller = CurrentMemoryContext;
	ErrorData *volatile error = nullptr;

	PG_TRY();
	{
		fill_rows(columns, nrows, location);
	}
	PG_CATCH();
	{
		error = capture_error(caller);
	}
	PG_END_TRY();
	return error;
}

/*
 * Raises "error", which occurred at "location", or the error of an earlier
 * row.  Conversion goes column by column, so a later column may have one.
 *
 * The earlier rows are converted only if the failed input function holds
 * nothing but memory.  Other errors need an abort first: a SECURITY DEFINER
 * function in a domain constraint, for example, leaves the user ID changed.
 */
[[noreturn]] static void
raise_first_error(ColumnSet *columns, ErrorData *error,
				  ValueLocation *location)
{
	ValueLocation failed = *location;

	while (is_invalid_value_error(error->sqlerrcode) && failed.row > 0 &&
		   failed.column->has_recoverable_input)
	{
		ErrorData *earlier_error =
			try_fill_rows(columns, failed.row, location);

		if (earlier_error == nullptr)
			break;
		error = earlier_error;
		failed = *location;
	}
	*location = failed;
	rethrow_error(error, failed.column);
}

/* Replaces the markers in the requested columns, in rows without "errors". */
static void
store_defaults(ColumnSet *columns, const RowErrors *errors)
{
	Batch *batch = columns->batch;
	ValueLocation location = {columns->scan->files, batch->positions};
	ErrorContextCallback context = {error_context_stack, add_value_context,
									&location};

	if (columns->scan->options->default_marker == nullptr)
		return;
	error_context_stack = &context;
	for (; location.row < batch->nrows; location.row++)
	{
		if (errors != nullptr && errors->messages[location.row] != nullptr)
			continue;
		for (int i = 0; i < batch->ncolumns; i++)
		{
			location.column = &columns->items[i];
			if (column_default_has_row(location.column->column_default,
									   location.row))
				column_default_store(location.column->column_default, batch, i,
									 location.row);
		}
	}
	error_context_stack = context.previous;
}

void
columns_fill(ColumnSet *columns)
{
	ValueLocation location = {columns->scan->files, columns->batch->positions};
	ErrorContextCallback context = {error_context_stack, add_value_context,
									&location};
	ErrorData *error;

	error_context_stack = &context;
	error = try_fill_rows(columns, columns->batch->nrows, &location);
	if (error != nullptr)
		raise_first_error(columns, error, &location);
	error_context_stack = context.previous;
	store_defaults(columns, nullptr);
}

void
columns_fill_soft(ColumnSet *columns, RowErrors *errors)
{
	Batch *batch = columns->batch;
	MemoryContext caller = CurrentMemoryContext;

	memset(errors->messages, 0, batch->nrows * sizeof(char *));
	memset(errors->columns, 0, batch->nrows * sizeof(char *));
	for (int i = 0; i < columns->count; i++)
	{
		const ScanColumn *column = &columns->items[i];

		if (!fetch_column(columns, i))
			continue;
		PG_TRY();
		{
			soft_convert_column(column->soft_converter, batch, i,
								errors->messages);
		}
		PG_CATCH();
		{
			rethrow_error(capture_error(caller), column);
		}
		PG_END_TRY();
		for (int row = 0; row < batch->nrows; row++)
		{
			if (errors->messages[row] == NULL || errors->columns[row] != NULL)
				continue;

			/* A domain may have rejected the NULL of a default marker. */
			if (column_default_has_row(column->column_default, row))
				errors->messages[row] = NULL;
			else
			{
				errors->columns[row] = column->name;
				errors->is_hidden[row] = column->is_hidden;
			}
		}
	}
	store_defaults(columns, errors);
}

void
columns_remove_invalid_rows(ColumnSet *columns, const RowErrors *errors)
{
	Batch *batch = columns->batch;
	int kept_count = 0;

	for (int row = 0; row < batch->nrows; row++)
	{
		if (errors->messages[row] != NULL)
			continue;
		for (int i = 0; kept_count < row && i < batch->ncolumns; i++)
		{
			ColumnVector *vector = &batch->columns[i];

			vector->values[kept_count] = vector->values[row];
			vector->lengths[kept_count] = vector->lengths[row];
			vector->nulls[kept_count] = vector->nulls[row];
		}
		batch->positions[kept_count++] = batch->positions[row];
	}
	batch->nrows = kept_count;
}

static Datum
convert_text(const ScanColumn *column, Datum text, bool isnull)
{
	struct varlena *flat = isnull ? NULL : PG_DETOAST_DATUM_PACKED(text);

	return convert_value(column->converter, isnull ? NULL : VARDATA_ANY(flat),
						 isnull ? 0 : VARSIZE_ANY_EXHDR(flat), isnull);
}

static pg_noinline Datum
convert_hidden_text(const ScanColumn *column, Datum text, bool isnull)
{
	MemoryContext caller = CurrentMemoryContext;
	volatile Datum value = 0;

	PG_TRY();
	{
		value = convert_text(column, text, isnull);
	}
	PG_CATCH();
	{
		rethrow_error(capture_error(caller), column);
	}
	PG_END_TRY();
	return value;
}

Datum
columns_convert_deferred(ColumnSet *columns, const FileList *files, int column,
						 Datum text, bool isnull, uint64 position)
{
	ValueLocation location = {files, &position, 0, &columns->items[column]};
	ErrorContextCallback context = {error_context_stack, add_value_context,
									&location};
	Datum value;

	error_context_stack = &context;
	value = location.column->is_hidden
				? convert_hidden_text(location.column, text, isnull)
				: convert_text(location.column, text, isnull);
	error_context_stack = context.previous;
	return value;
}
