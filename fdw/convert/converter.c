/*
 * converter.c
 *	  Converts text to the values of a column's type.
 *
 * The type's input function defines a value.  Common types also have a fast
 * path, which either agrees with it exactly or declines.  Errors come only
 * from the slow path, which calls the input function.
 *
 * A domain is converted as its base type and then checked, so it gets that
 * type's fast path and rules.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "base/compat.h"
#include "fdw/convert/converter.h"
#include "fdw/convert/dates.h"
#include "fdw/convert/fast_paths.h"
#include "fdw/convert/field_options.h"
#include "fdw/convert/normalize.h"
#include "fdw/convert/numbers.h"
#include "fdw/convert/parallel_safety.h"

/* The slow path.  Returns false after saving an error in "escontext". */
static bool
call_input_function(Converter *converter, const char *text, uint32 length,
					Node *escontext, Datum *value)
{
	char *string;

	CHECK_FOR_INTERRUPTS();

	if (converter->epoch.unit != EPOCH_UNSET)
		return parse_epoch_safe(&converter->epoch, text, length, escontext,
								value);

	/* The other typed input functions skip surrounding spaces themselves. */
	if (converter->type == UUIDOID || converter->type == PG_LSNOID)
		trim_blanks(&text, &length);
	string = pnstrdup(text, length);
	if (is_datetime_type(converter->type) && is_zero_date(text, length))
		ereturn(
			escontext, false, errcode(ERRCODE_DATETIME_FIELD_OVERFLOW),
			errmsg("date/time field value out of range: \"%s\"", string),
			errhint(
				"To read an all-zero date as NULL, set the column option \"null_zero_dates\" to 'true'."));
	if (has_column_format(converter))
		apply_column_format(converter, text, length, string);
	if (converter->contains_dates)
		return call_strict_date_input_safe(
			&converter->input, converter->type, converter->input_parameter,
			converter->typmod, string, converter->date_order, escontext,
			value);
	if (converter->notation == NOTATION_NUMBER)
		string = normalize_number(string, converter->type, converter->decimal,
								  converter->thousands, escontext);
	return string != nullptr &&
		   InputFunctionCallSafe(&converter->input, string,
								 converter->input_parameter, converter->typmod,
								 escontext, value);
}

/* Returns a fast path's result as a Datum in the current memory context. */
static Datum
copy_result(const Converter *converter, FastPathResult result)
{
	if (converter->typbyval)
		return result.value;
	if (converter->typlen == -1)
		return PointerGetDatum(cstring_to_text_with_len(
			DatumGetPointer(result.value), (int) result.length));
	return PointerGetDatum(memcpy(palloc(converter->typlen),
								  DatumGetPointer(result.value),
								  converter->typlen));
}

bool
convert_base_value(Converter *converter, const char *text, uint32 length,
				   Node *escontext, Datum *value)
{
	char padded[MAX_NORMALIZABLE_LENGTH + BATCH_PADDING] = {};
	FastPathBuffer buffer;
	FastPathResult result = {};

	if (length <= MAX_NORMALIZABLE_LENGTH &&
		(converter->fast_path(converter, memcpy(padded, text, length), length,
							  &buffer, &result) ||
		 retry_with_normalized_text(converter, padded, length, &buffer,
									&result)))
	{
		*value = copy_result(converter, result);
		return true;
	}
	return call_input_function(converter, text, length, escontext, value);
}

Datum
convert_value(Converter *converter, const char *text, uint32 length,
			  bool isnull)
{
	Datum value = 0;

	if (!isnull)
		convert_base_value(converter, text, length, nullptr, &value);
	if (converter->column_type != converter->type)
		domain_check(value, isnull, converter->column_type,
					 &converter->domain_cache, converter->memory);
	return value;
}

/* Raises the error for an "option" that applies only to "valid_types". */
[[noreturn]] static void
reject_column_option(const Converter *converter, const char *column,
					 const char *option, const char *valid_types)
{
	ereport(
		ERROR, errcode(ERRCODE_FDW_INVALID_DATA_TYPE),
		errmsg("option \"%s\" does not apply to column \"%s\" of type %s",
			   option, column, format_type_be(converter->column_type)),
		errhint("Declare the column as %s, or drop the option.", valid_types));
}

/* Sets the formats of signs and times.  The notation must be set. */
static void
use_column_formats(Converter *converter, const char *column,
				   const ColumnOptions *options)
{
	if (options->negative_format != NEGATIVE_UNSET &&
		converter->notation != NOTATION_NUMBER)
		reject_column_option(converter, column, "negative_format",
							 "numeric, or an integer or floating-point type");
	if (options->has_dotted_times && converter->type != TIMESTAMPOID &&
		converter->type != TIMESTAMPTZOID)
		reject_column_option(converter, column, "time_separator",
							 "timestamptz or timestamp");
	converter->negative_format = options->negative_format;
	converter->has_dotted_times = options->has_dotted_times;
}

/* Makes the converter read counts of "unit" since 1970 instead of dates. */
static void
use_epoch_format(Converter *converter, const char *column, EpochUnit unit)
{
	if (!is_datetime_type(converter->type))
		reject_column_option(converter, column, "epoch",
							 "timestamptz, timestamp, date, time or timetz");
	converter->epoch = (EpochFormat){unit, converter->decimal, converter->type,
									 converter->typmod};
}

Converter *
converter_create(Form_pg_attribute attribute, const TableOptions *options)
{
	Converter *converter = palloc0(sizeof(Converter));
	EpochUnit epoch = options->columns == NULL
						  ? EPOCH_UNSET
						  : options->columns[attribute->attnum - 1].epoch;
	Oid input;

	converter->column_type = attribute->atttypid;
	converter->typmod = attribute->atttypmod;
	converter->type =
		getBaseTypeAndTypmod(attribute->atttypid, &converter->typmod);
	converter->typlen = attribute->attlen;
	converter->typbyval = attribute->attbyval;
	converter->date_order = options->date_order;
	converter->decimal = options->decimal;
	converter->thousands = options->thousands;
	converter->contains_dates = type_contains_dates(converter->type);
	converter->memory = CurrentMemoryContext;
	getTypeInputInfo(converter->type, &input, &converter->input_parameter);
	fmgr_info(input, &converter->input);

	if (epoch != EPOCH_UNSET)
		use_epoch_format(converter, NameStr(attribute->attname), epoch);
	select_fast_paths(converter);
	if (options->columns != NULL)
		use_column_formats(converter, NameStr(attribute->attname),
						   &options->columns[attribute->attnum - 1]);
	return converter;
}

bool
converter_is_identity(const Converter *converter)
{
	return (converter->column_type == TEXTOID ||
			converter->column_type == VARCHAROID) &&
		   converter->typmod < 0;
}

int
convert_vector_fast(Converter *converter, Batch *batch, ColumnVector *vector,
					int nrows, uint16 *declined)
{
	Assert(nrows <= BATCH_MAX_ROWS);
	if (converter_is_identity(converter))
		return 0;
	return converter->vector_path(converter, batch, vector, nrows, declined);
}

void
convert_vector(Converter *converter, Batch *batch, ColumnVector *vector,
			   int nrows, int *row)
{
	uint16 declined[BATCH_MAX_ROWS];
	int ndeclined =
		convert_vector_fast(converter, batch, vector, nrows, declined);
	MemoryContext caller = MemoryContextSwitchTo(batch->memory);

	for (int i = 0; i < ndeclined; i++)
	{
		int index = *row = declined[i];

		batch_store_value(
			batch, (int) (vector - batch->columns), index,
			convert_value(converter, DatumGetPointer(vector->values[index]),
						  vector->lengths[index], vector->nulls[index]),
			vector->nulls[index]);
	}
	MemoryContextSwitchTo(caller);
}

bool
converter_is_parallel_safe(const Converter *converter)
{
	return input_is_parallel_safe(converter->column_type);
}
