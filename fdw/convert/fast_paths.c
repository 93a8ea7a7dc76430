/*
 * fast_paths.c
 *	  Converts the common text formats of common types without the input
 *	  function.
 *
 * Each read_<type> function is a FastPathFunction, and is inlined into a loop
 * over a vector.  This is the hot path of a scan; invalid input raises no
 * error here.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "fdw/convert/column_formats.h"
#include "fdw/convert/fast_dates.h"
#include "fdw/convert/fast_paths.h"
#include "fdw/convert/fast_uuid.h"
#include "fdw/convert/normalize.h"
#include "fdw/convert/numbers.h"

static pg_attribute_always_inline bool
read_integer(const char *text, uint32 length, uint64 maximum,
			 FastPathResult *result)
{
	int64 value;

	if (!try_parse_integer(text, length, maximum, &value))
		return false;
	result->value = maximum == PG_INT64_MAX ? Int64GetDatum(value)
											: Int32GetDatum((int32) value);
	return true;
}

static pg_attribute_always_inline bool
read_int2(const Converter *converter, const char *text, uint32 length,
		  FastPathBuffer *buffer, FastPathResult *result)
{
	return read_integer(text, length, PG_INT16_MAX, result);
}

static pg_attribute_always_inline bool
read_int4(const Converter *converter, const char *text, uint32 length,
		  FastPathBuffer *buffer, FastPathResult *result)
{
	return read_integer(text, length, PG_INT32_MAX, result);
}

static pg_attribute_always_inline bool
read_int8(const Converter *converter, const char *text, uint32 length,
		  FastPathBuffer *buffer, FastPathResult *result)
{
	return read_integer(text, length, PG_INT64_MAX, result);
}

static inline bool
read_float(const Converter *converter, const char *text, uint32 length,
		   FastPathBuffer *buffer, FastPathResult *result)
{
	bool single = converter->type == FLOAT4OID;
	double value;

	if (!try_parse_float(text, length, converter->decimal, single, &value))
		return false;
	result->value =
		single ? Float4GetDatum((float) value) : Float8GetDatum(value);
	return true;
}

static inline bool
read_numeric(const Converter *converter, const char *text, uint32 length,
			 FastPathBuffer *buffer, FastPathResult *result)
{
	uint16 *start;

	if (!try_parse_numeric(text, length, converter->decimal, converter->typmod,
						   buffer->numeric, &start, &result->length))
		return false;
	result->value = PointerGetDatum(start);
	return true;
}

static inline bool
read_bool(const Converter *converter, const char *text, uint32 length,
		  FastPathBuffer *buffer, FastPathResult *result)
{
	bool value;

	/* For these texts, parse_bool_with_len() would read past the end. */
	if (length == 0 || (length == 1 && (text[0] == 'o' || text[0] == 'O')))
		return false;
	if (!parse_bool_with_len(text, length, &value))
		return false;
	result->value = BoolGetDatum(value);
	return true;
}

static inline bool
read_uuid(const Converter *converter, const char *text, uint32 length,
		  FastPathBuffer *buffer, FastPathResult *result)
{
	result->value = UUIDPGetDatum(&buffer->uuid);
	result->length = UUID_LEN;
	return try_parse_uuid(text, length, &buffer->uuid);
}

static pg_attribute_always_inline bool
read_date(const Converter *converter, const char *text, uint32 length,
		  FastPathBuffer *buffer, FastPathResult *result)
{
	IsoTimestamp timestamp;

	if (!try_parse_timestamp(text, length, -1, converter->date_order,
							 &timestamp) ||
		timestamp.time != 0)
		return false;
	result->value = DateADTGetDatum(timestamp.date);
	return true;
}

static pg_attribute_always_inline bool
read_timestamp(const Converter *converter, const char *text, uint32 length,
			   FastPathBuffer *buffer, FastPathResult *result)
{
	IsoTimestamp timestamp;

	if (!try_parse_timestamp(text, length, converter->typmod,
							 converter->date_order, &timestamp) ||
		timestamp.offset != 0)
		return false;
	result->value =
		TimestampGetDatum(timestamp.date * USECS_PER_DAY + timestamp.time);
	return true;
}

/* Returns the session time zone's offset at a local time, in seconds east. */
static int
get_session_offset(DateADT date, int64 time)
{
	struct pg_tm tm;
	fsec_t fraction;
	long offset;

	if (pg_get_timezone_offset(session_timezone, &offset))
		return (int) offset;
	j2date(date + POSTGRES_EPOCH_JDATE, &tm.tm_year, &tm.tm_mon, &tm.tm_mday);
	dt2time(time, &tm.tm_hour, &tm.tm_min, &tm.tm_sec, &fraction);
	return -DetermineTimeZoneOffset(&tm, session_timezone);
}

static pg_attribute_always_inline bool
read_timestamptz(const Converter *converter, const char *text, uint32 length,
				 FastPathBuffer *buffer, FastPathResult *result)
{
	IsoTimestamp timestamp;

	if (!try_parse_timestamp(text, length, converter->typmod,
							 converter->date_order, &timestamp))
		return false;
	if (!timestamp.has_offset)
		timestamp.offset = get_session_offset(timestamp.date, timestamp.time);
	result->value =
		TimestampTzGetDatum(timestamp.date * USECS_PER_DAY + timestamp.time -
							timestamp.offset * USECS_PER_SEC);
	return true;
}

static inline bool
read_epoch(const Converter *converter, const char *text, uint32 length,
		   FastPathBuffer *buffer, FastPathResult *result)
{
	return try_parse_epoch(&converter->epoch, text, length, &result->value);
}

static inline bool
read_text(const Converter *converter, const char *text, uint32 length,
		  FastPathBuffer *buffer, FastPathResult *result)
{
	int32 limit = converter->typmod - VARHDRSZ;

	result->value = PointerGetDatum(text);
	result->length = length;
	return limit < 0 || length <= (uint32) limit ||
		   pg_mbstrlen_with_len(text, (int) length) <= limit;
}

static inline bool
decline_value(const Converter *converter, const char *text, uint32 length,
			  FastPathBuffer *buffer, FastPathResult *result)
{
	return false;
}

uint32
apply_column_format(const Converter *converter, const char *text,
					uint32 length, char *out)
{
	trim_blanks(&text, &length);
	memcpy(out, text, length);
	if (converter->negative_format != NEGATIVE_UNSET)
		rewrite_negative_number(out, &length, converter->negative_format);
	if (converter->has_dotted_times)
		rewrite_dotted_time(out, length);
	out[length] = '\0';
	return length;
}

pg_noinline bool
retry_with_normalized_text(const Converter *converter, const char *text,
						   uint32 length, FastPathBuffer *buffer,
						   FastPathResult *result)
{
	char rewritten[NORMALIZED_TEXT_SIZE];
	char plain[NORMALIZED_TEXT_SIZE];
	uint32 plain_length = 0;
	bool has_short_year;

	if (converter->notation == NOTATION_VERBATIM ||
		length > MAX_NORMALIZABLE_LENGTH)
		return false;
	trim_blanks(&text, &length);
	if (has_column_format(converter))
	{
		length = apply_column_format(converter, text, length, rewritten);
		text = rewritten;
	}
	if (converter->notation == NOTATION_NUMBER)
		plain_length = remove_thousands_separators(
			text, length, converter->thousands, plain);
	else if (converter->notation == NOTATION_DATE)
		plain_length = normalize_date(text, length, plain, &has_short_year);
	if (plain_length > 0)
	{
		text = plain;
		length = plain_length;
	}
	length = trim_zero_fraction(text, length, converter->type,
								converter->decimal, converter->thousands);
	return converter->fast_path(converter, text, length, buffer, result);
}

/* The body of each VectorPathFunction.  The compiler inlines "fast_path" into
 * it. */
static pg_attribute_always_inline int
convert_rows(Converter *converter, Batch *batch, ColumnVector *vector,
			 int nrows, uint16 *declined, FastPathFunction fast_path,
			 bool needs_buffer)
{
	Datum *values = vector->values;
	uint32 *lengths = vector->lengths;
	const bool *nulls = vector->nulls;
	FastPathBuffer *buffers = needs_buffer
								  ? (FastPathBuffer *) batch_alloc(
										batch, nrows * sizeof(FastPathBuffer))
								  : NULL;
	int ndeclined = 0;

	for (int i = 0; i < nrows; i++)
	{
		const char *text = DatumGetPointer(values[i]);
		FastPathBuffer *buffer = needs_buffer ? &buffers[i] : NULL;
		FastPathResult result;

		if (unlikely(nulls[i]))
			continue;
		if (unlikely(!fast_path(converter, text, lengths[i], buffer, &result)))
		{
			/* A separate variable lets "result" stay in registers. */
			FastPathResult retried = {};

			if (!retry_with_normalized_text(converter, text, lengths[i],
											buffer, &retried))
			{
				declined[ndeclined++] = i;
				continue;
			}
			result = retried;
		}
		values[i] = result.value;
		if (needs_buffer)
			lengths[i] = result.length;
	}
	return ndeclined;
}

#define DEFINE_VECTOR_PATH(name, needs_buffer)                                \
	static int name##_vector(Converter *converter, Batch *batch,              \
							 ColumnVector *vector, int nrows,                 \
							 uint16 *declined)                                \
	{                                                                         \
		return convert_rows(converter, batch, vector, nrows, declined, name,  \
							needs_buffer);                                    \
	}

DEFINE_VECTOR_PATH(read_int2, false)
DEFINE_VECTOR_PATH(read_int4, false)
DEFINE_VECTOR_PATH(read_int8, false)
DEFINE_VECTOR_PATH(read_float, false)
DEFINE_VECTOR_PATH(read_numeric, true)
DEFINE_VECTOR_PATH(read_bool, false)
DEFINE_VECTOR_PATH(read_uuid, true)
DEFINE_VECTOR_PATH(read_date, false)
DEFINE_VECTOR_PATH(read_timestamp, false)
DEFINE_VECTOR_PATH(read_timestamptz, false)
DEFINE_VECTOR_PATH(read_epoch, false)
DEFINE_VECTOR_PATH(read_text, false)

/* The VectorPathFunction of domains, which check NULLs too, and of other types
 */
static int
decline_each_row(Converter *converter, Batch *batch, ColumnVector *vector,
				 int nrows, uint16 *declined)
{
	for (int i = 0; i < nrows; i++)
		declined[i] = i;
	return nrows;
}

static const struct
{
	Oid type;
	ValueNotation notation;
	FastPathFunction fast_path;
	VectorPathFunction vector_path;
} fast_types[] = {
	{INT2OID, NOTATION_NUMBER, read_int2, read_int2_vector},
	{INT4OID, NOTATION_NUMBER, read_int4, read_int4_vector},
	{INT8OID, NOTATION_NUMBER, read_int8, read_int8_vector},
	{FLOAT4OID, NOTATION_NUMBER, read_float, read_float_vector},
	{FLOAT8OID, NOTATION_NUMBER, read_float, read_float_vector},
	{NUMERICOID, NOTATION_NUMBER, read_numeric, read_numeric_vector},
	{BOOLOID, NOTATION_WORD, read_bool, read_bool_vector},
	{UUIDOID, NOTATION_WORD, read_uuid, read_uuid_vector},
	{DATEOID, NOTATION_DATE, read_date, read_date_vector},
	{TIMESTAMPOID, NOTATION_DATE, read_timestamp, read_timestamp_vector},
	{TIMESTAMPTZOID, NOTATION_DATE, read_timestamptz, read_timestamptz_vector},
	{TEXTOID, NOTATION_VERBATIM, read_text, read_text_vector},
	{VARCHAROID, NOTATION_VERBATIM, read_text, read_text_vector},
};

void
select_fast_paths(Converter *converter)
{
	converter->fast_path = decline_value;
	converter->vector_path = decline_each_row;
	for (size_t i = 0; i < lengthof(fast_types); i++)
	{
		if (fast_types[i].type == converter->type)
		{
			converter->notation = fast_types[i].notation;
			converter->fast_path = fast_types[i].fast_path;
		}
		if (fast_types[i].type == converter->column_type)
			converter->vector_path = fast_types[i].vector_path;
	}
	if (converter->epoch.unit == EPOCH_UNSET)
		return;
	converter->notation = NOTATION_WORD;
	if (!converter->typbyval)
		return;
	converter->fast_path = read_epoch;
	if (converter->column_type == converter->type)
		converter->vector_path = read_epoch_vector;
}
