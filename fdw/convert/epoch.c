/*
 * epoch.c
 *	  Reads counts since 1970, for the column option "epoch".
 *
 * A count gives the same value as its ISO 8601 text in UTC would.  As there, a
 * type may round a fraction of a second, but not drop a date or a time of day.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "common/int.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/timestamp.h"

#include "base/compat.h"
#include "fdw/convert/epoch.h"
#include "fdw/convert/fast_numbers.h"
#include "fdw/convert/normalize.h"

/* The smallest decimal unit in which a double holds any fraction exactly */
#define FEMTOSECONDS_PER_SEC INT64CONST(1000000000000000)
#define FEMTOSECONDS_PER_USEC (FEMTOSECONDS_PER_SEC / USECS_PER_SEC)

#define SECS_FROM_1970_TO_2000                                                \
	((int64) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY)

typedef enum EpochStatus
{
	EPOCH_OK,
	EPOCH_NOT_A_NUMBER,
	EPOCH_OUT_OF_RANGE,
	EPOCH_DROPS_TIME,
	EPOCH_DROPS_DATE
} EpochStatus;

/* A time since 1970 */
typedef struct EpochTime
{
	int64 seconds;
	int64 femtoseconds; /* not negative, and less than a second */
} EpochTime;

static const struct
{
	const char *name;
	int64 per_second;
	int64 femtoseconds;
} units[] = {
	[EPOCH_SECONDS] = {"seconds", 1, FEMTOSECONDS_PER_SEC},
	[EPOCH_MILLISECONDS] = {"milliseconds", 1'000,
							FEMTOSECONDS_PER_SEC / 1'000},
	[EPOCH_MICROSECONDS] = {"microseconds", 1'000'000,
							FEMTOSECONDS_PER_SEC / 1'000'000},
	[EPOCH_NANOSECONDS] = {"nanoseconds", 1'000'000'000,
						   FEMTOSECONDS_PER_SEC / 1'000'000'000},
};

static inline EpochTime
split_count(EpochUnit unit, int64 count)
{
	return (EpochTime){count / units[unit].per_second,
					   count % units[unit].per_second *
						   units[unit].femtoseconds};
}

/* Parses an optional sign, digits, and an optional fraction. */
static EpochStatus
parse_count(const EpochFormat *format, const char *next, const char *end,
			EpochTime *time)
{
	bool is_negative = next < end && *next == '-';
	bool has_overflowed = false;
	int64 count = 0;

	next += is_negative || (next < end && *next == '+');
	if (next == end || !is_digit(*next))
		return EPOCH_NOT_A_NUMBER;
	for (; next < end && is_digit(*next); next++)
		has_overflowed |= pg_mul_s64_overflow(count, 10, &count) ||
						  pg_add_s64_overflow(count, *next - '0', &count);
	*time = split_count(format->unit, count);

	if (next < end && *next == format->decimal)
	{
		int64 weight = units[format->unit].femtoseconds;

		for (next++; next < end && is_digit(*next); next++)
		{
			weight /= 10;
			time->femtoseconds += (*next - '0') * weight;
		}
	}
	if (next < end)
		return EPOCH_NOT_A_NUMBER;
	if (has_overflowed)
		return EPOCH_OUT_OF_RANGE;

	if (is_negative)
		time->seconds = -time->seconds;
	if (is_negative && time->femtoseconds > 0)
		*time = (EpochTime){time->seconds - 1,
							FEMTOSECONDS_PER_SEC - time->femtoseconds};
	return EPOCH_OK;
}

/* Uses the arithmetic of PostgreSQL's parser, so that ties round equally. */
static inline int64
round_to_microseconds(int64 femtoseconds)
{
	if (femtoseconds % FEMTOSECONDS_PER_USEC == 0)
		return femtoseconds / FEMTOSECONDS_PER_USEC;
	return (int64) rint((double) femtoseconds / FEMTOSECONDS_PER_SEC *
						USECS_PER_SEC);
}

static inline Datum
apply_typmod(PGFunction scale, Datum value, int32 typmod)
{
	return typmod < 0
			   ? value
			   : DirectFunctionCall2(scale, value, Int32GetDatum(typmod));
}

static EpochStatus
make_date_value(EpochTime time, Datum *value)
{
	int64 days = time.seconds / SECS_PER_DAY -
				 (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE);

	if (!IS_VALID_DATE(days))
		return EPOCH_OUT_OF_RANGE;
	if (time.seconds % SECS_PER_DAY != 0 || time.femtoseconds != 0)
		return EPOCH_DROPS_TIME;
	*value = DateADTGetDatum((DateADT) days);
	return EPOCH_OK;
}

/* A time of day is a count within 1970-01-01, as Avro and Debezium write. */
static EpochStatus
make_time_value(const EpochFormat *format, EpochTime time, Datum *value)
{
	TimeTzADT *zoned;

	if (time.seconds < 0 ||
		time.seconds > SECS_PER_DAY - (time.femtoseconds > 0))
		return EPOCH_DROPS_DATE;
	*value =
		apply_typmod(time_scale,
					 TimeADTGetDatum(time.seconds * USECS_PER_SEC +
									 round_to_microseconds(time.femtoseconds)),
					 format->typmod);
	if (format->type == TIMEOID)
		return EPOCH_OK;
	zoned = palloc0(sizeof(TimeTzADT));
	zoned->time = DatumGetTimeADT(*value);
	*value = TimeTzADTPGetDatum(zoned);
	return EPOCH_OK;
}

static inline EpochStatus
make_value(const EpochFormat *format, EpochTime time, Datum *value)
{
	int64 timestamp;

	if (format->type == DATEOID)
		return make_date_value(time, value);
	if (format->type == TIMEOID || format->type == TIMETZOID)
		return make_time_value(format, time, value);

	if (pg_sub_s64_overflow(time.seconds, SECS_FROM_1970_TO_2000,
							&timestamp) ||
		pg_mul_s64_overflow(timestamp, USECS_PER_SEC, &timestamp) ||
		pg_add_s64_overflow(
			timestamp, round_to_microseconds(time.femtoseconds), &timestamp) ||
		!IS_VALID_TIMESTAMP(timestamp))
		return EPOCH_OUT_OF_RANGE;
	*value = apply_typmod(timestamp_scale, TimestampGetDatum(timestamp),
						  format->typmod);
	return EPOCH_OK;
}

bool
try_parse_epoch(const EpochFormat *format, const char *text, uint32 length,
				Datum *value)
{
	EpochTime time;
	int64 count;

	if (try_parse_integer(text, length, PG_INT64_MAX, &count) && count >= 0)
		time = split_count(format->unit, count);
	else if (parse_count(format, text, text + length, &time) != EPOCH_OK)
		return false;
	return make_value(format, time, value) == EPOCH_OK;
}

/* Reports "status" to "escontext", and returns false. */
static bool
report_invalid_count(const EpochFormat *format, EpochStatus status,
					 const char *text, Node *escontext)
{
	const char *unit = units[format->unit].name;
	const char *type = format_type_be(format->type);

	if (status == EPOCH_NOT_A_NUMBER)
		ereturn(
			escontext, false, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
			errmsg("invalid count of %s since 1970: \"%s\"", unit, text),
			errhint(
				"If the column holds formatted dates or times, drop its option \"epoch\"."));
	if (status == EPOCH_OUT_OF_RANGE)
		ereturn(escontext, false, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				errmsg("\"%s\" %s since 1970 is out of range for type %s",
					   text, unit, type),
				errhint("Check the unit in the column option \"epoch\"."));
	ereturn(
		escontext, false, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
		status == EPOCH_DROPS_TIME
			? errmsg(
				  "type %s would drop the time of day from \"%s\" %s since 1970",
				  type, text, unit)
			: errmsg("type %s would drop the date from \"%s\" %s since 1970",
					 type, text, unit),
		errhint(
			"Declare the column as timestamptz, or check the unit in its option \"epoch\"."));
}

bool
parse_epoch_safe(const EpochFormat *format, const char *text, uint32 length,
				 Node *escontext, Datum *value)
{
	EpochTime time;
	EpochStatus status;

	trim_blanks(&text, &length);
	status = parse_count(format, text, text + length, &time);
	if (status == EPOCH_OK)
		status = make_value(format, time, value);
	return status == EPOCH_OK ||
		   report_invalid_count(format, status, pnstrdup(text, length),
								escontext);
}
