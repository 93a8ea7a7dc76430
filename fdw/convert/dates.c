/*
 * dates.c
 *	  Calls date and time input functions, rejecting ambiguous or lossy input.
 *
 * The input functions read 03/04/2024 by the session's DateStyle, drop the
 * time of day from a date and the offset from a timestamp or time, read
 * 1710101010 as a day in the year 171010, and accept ambiguous time zones.
 * Each can silently change which row is the latest, so each is an error here,
 * also inside arrays, ranges and composite values.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "base/compat.h"
#include "fdw/convert/dates.h"
#include "fdw/convert/members.h"
#include "fdw/convert/zones.h"

#define DIGITS "0123456789"
#define WHITESPACE " \t\n\r\v\f"
#define LOWER_CASE_LETTERS "abcdefghijklmnopqrstuvwxyz"

/* The output of ParseDateTime() */
typedef struct DateTokens
{
	char buffer[MAXDATELEN + MAXDATEFIELDS];
	char *fields[MAXDATEFIELDS];
	int kinds[MAXDATEFIELDS];
	int count;
} DateTokens;

/* The properties of a text, regardless of the column's type */
typedef struct DateProperties
{
	bool needs_order;
	bool has_time_of_day;
	bool has_offset;
} DateProperties;

/* The arguments that the checks of one text share */
typedef struct DateCheck
{
	DayMonthOrder order;
	Node *escontext;
} DateCheck;

/*
 * Sets the server's DateOrder and session_timezone.  The caller must restore
 * them, also after an error.
 *
 * This relies on PostgreSQL's internals.  Its date parser takes neither as an
 * argument, and set_config_option() would reparse both settings for every
 * value.  sql/fdw_types.sql fails if the parser stops following these
 * variables, or keeps state that depends on them.
 */
static void
assign_parser_settings(int date_order, pg_tz *time_zone)
{
	DateOrder = date_order;
	if (session_timezone != time_zone)
	{
		session_timezone = time_zone;
		ClearTimeZoneAbbrevCache();
	}
}

/*
 * Returns true if the date starts with one or two digits and has no month
 * name.
 */
static bool
needs_order(char **fields, const int *kinds, int nfields)
{
	size_t leading_digits = 0;

	for (int i = 0; i < nfields; i++)
	{
		int month;

		if (kinds[i] == DTK_STRING &&
			DecodeSpecial(i, fields[i], &month) == MONTH)
			return false;
		if (leading_digits > 0)
			continue;
		if (kinds[i] == DTK_DATE &&
			strpbrk(fields[i], LOWER_CASE_LETTERS) != NULL)
			return false;
		if (kinds[i] == DTK_DATE || kinds[i] == DTK_NUMBER)
			leading_digits = strspn(fields[i], DIGITS);
	}
	return leading_digits == 1 || leading_digits == 2;
}

/* Returns false if "text" is malformed, or a soft error was saved. */
static bool
tokenize_date(const char *text, const DateCheck *check, DateTokens *tokens)
{
	if (ParseDateTime(text, tokens->buffer, sizeof(tokens->buffer),
					  tokens->fields, tokens->kinds, MAXDATEFIELDS,
					  &tokens->count) != 0)
		return false;
	for (int i = 0; tokens->count > 1 && i < tokens->count; i++)
		if (!check_zone_field(tokens->fields[i], text, check->escontext))
			return false;
	return true;
}

/* Fills "properties".  Returns false if "text" is invalid in the current
 * DateOrder. */
static bool
decode_date(const char *text, const DateCheck *check,
			DateProperties *properties)
{
	DateTokens tokens;
	int kind;
	struct pg_tm tm;
	fsec_t fraction;
	int offset;

	if (!tokenize_date(text, check, &tokens))
		return false;
	properties->needs_order =
		needs_order(tokens.fields, tokens.kinds, tokens.count);
	if (DecodeDateTimeCompat(tokens.fields, tokens.kinds, tokens.count, &kind,
							 &tm, &fraction, &offset) != 0)
		return false;
	properties->has_time_of_day =
		kind == DTK_DATE &&
		(tm.tm_hour != 0 || tm.tm_min != 0 || tm.tm_sec != 0 || fraction != 0);
	properties->has_offset = kind == DTK_DATE && offset != 0;
	return true;
}

/*
 * Checks a date, timestamp or timestamptz.  Like the other checks, it returns
 * false after a soft error, and leaves malformed text to the input function.
 */
static bool
check_date(const char *text, Oid type, const DateCheck *check)
{
	DateProperties properties;
	bool valid = decode_date(text, check, &properties);

	if (!valid && check->order == DAY_MONTH_UNKNOWN &&
		!SOFT_ERROR_OCCURRED(check->escontext))
	{
		assign_parser_settings(DATEORDER_DMY, session_timezone);
		valid = decode_date(text, check, &properties);
		assign_parser_settings(DATEORDER_MDY, session_timezone);
	}
	if (!valid)
		return !SOFT_ERROR_OCCURRED(check->escontext);

	if (properties.needs_order && check->order == DAY_MONTH_UNKNOWN)
		ereturn(
			check->escontext, false, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
			errmsg("order of day and month is not known for \"%s\"", text),
			errhint("Set the table option \"date_order\" to 'dmy' or 'mdy'."));
	if (properties.has_time_of_day && type == DATEOID)
		ereturn(
			check->escontext, false, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
			errmsg("type date would drop the time of day from \"%s\"", text),
			errhint("Declare the column as timestamp or timestamptz."));
	if (properties.has_offset && type == TIMESTAMPOID)
		ereturn(check->escontext, false,
				errcode(ERRCODE_INVALID_DATETIME_FORMAT),
				errmsg("type timestamp would drop the time zone from \"%s\"",
					   text),
				errhint("Declare the column as timestamptz."));
	return true;
}

/* Checks a time or timetz.  The session's time zone must be UTC. */
static bool
check_time_of_day(const char *text, Oid type, const DateCheck *check)
{
	DateTokens tokens;
	Datum zoned;

	if (!tokenize_date(text, check, &tokens) || tokens.count < 2 ||
		type == TIMETZOID)
		return !SOFT_ERROR_OCCURRED(check->escontext);

	/* time_in() runs first, so that a syntax error names the right type. */
	if (!DirectInputFunctionCallSafe(time_in, unconstify(char *, text),
									 InvalidOid, -1, check->escontext,
									 &zoned) ||
		!DirectInputFunctionCallSafe(timetz_in, unconstify(char *, text),
									 InvalidOid, -1, check->escontext, &zoned))
		return false;
	if (DatumGetTimeTzADTP(zoned)->zone != 0)
		ereturn(check->escontext, false,
				errcode(ERRCODE_INVALID_DATETIME_FORMAT),
				errmsg("type time would drop the time zone from \"%s\"", text),
				errhint("Declare the column as timetz."));
	return true;
}

static bool
is_time_type(Oid type)
{
	return type == TIMEOID || type == TIMETZOID;
}

/* Returns true if "text" is a number in none of the type's compact formats. */
static bool
is_bare_number(const char *text, Oid type)
{
	const char *start = text + strspn(text, WHITESPACE);
	bool is_signed = *start == '-' || *start == '+';
	size_t digit_count = strspn(start + is_signed, DIGITS);
	const char *end = start + is_signed + digit_count;
	bool has_fraction = *end == '.';

	if (has_fraction)
		end += 1 + strspn(end + 1, DIGITS);

	/* A zone, as in 1710101010Z, does not make it a date. */
	if (digit_count > strlen("YYYYMMDD"))
		while (isalpha((unsigned char) *end) || *end == ' ')
			end++;
	if (digit_count == 0 || end[strspn(end, WHITESPACE)] != '\0')
		return false;
	if (is_signed)
		return true;

	/* HHMM and HHMMSS; or YYMMDD, YYYYMMDD and YYYY.DDD */
	if (is_time_type(type))
		return digit_count != 4 && digit_count != 6;
	return has_fraction ? digit_count > 4
						: digit_count != 6 && digit_count != 8;
}

/* Checks any date or time.  "is_member" is true inside a container type. */
static bool
check_datetime(const char *text, Oid type, const DateCheck *check,
			   bool is_member)
{
	if (is_bare_number(text, type))
		ereturn(
			check->escontext, false, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
			errmsg("number \"%s\" is not a value of type %s", text,
				   format_type_be(type)),
			is_member
				? errhint(
					  "The option \"epoch\" does not apply inside arrays, ranges and composite values. Declare the member as a number, and convert it in a view.")
				: errhint(
					  "If it is a count since 1970, set the column option \"epoch\" to 'seconds', 'milliseconds', 'microseconds' or 'nanoseconds'."));
	return is_time_type(type) ? check_time_of_day(text, type, check)
							  : check_date(text, type, check);
}

/* Returns the element or subtype, or InvalidOid if the type has none. */
static Oid
get_member_type(Oid type)
{
	if (type_is_multirange(type))
		type = get_multirange_range(type);
	return type_is_range(type) ? get_range_subtype(type)
							   : get_element_type(type);
}

bool
is_datetime_type(Oid type)
{
	return type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID ||
		   is_time_type(type);
}

static List *
get_field_types(Oid composite)
{
	TupleDesc fields = lookup_rowtype_tupdesc(composite, -1);
	List *types = NIL;

	for (int i = 0; i < fields->natts; i++)
		if (!TupleDescAttr(fields, i)->attisdropped)
			types = lappend_oid(types, TupleDescAttr(fields, i)->atttypid);
	ReleaseTupleDesc(fields);
	return types;
}

bool
type_contains_dates(Oid type)
{
	ListCell *cell;
	Oid member;

	check_stack_depth();
	type = getBaseType(type);
	if (type_is_rowtype(type))
	{
		List *types = get_field_types(type);

		foreach(cell, types)
			if (type_contains_dates(lfirst_oid(cell)))
				return true;
		return false;
	}
	member = get_member_type(type);
	return OidIsValid(member) ? type_contains_dates(member)
							  : is_datetime_type(type);
}

/* A MemberCallback, whose argument is a DateCheck */
static void
check_member(const char *text, Oid type, int32 typmod, void *argument)
{
	const DateCheck *check = argument;

	if (SOFT_ERROR_OCCURRED(check->escontext))
		return;
	if (is_datetime_type(type))
		check_datetime(text, type, check, true);
	else
		visit_members(text, type, check_member, argument);
}

/*
 * Returns true for a time such as 12:34:56.7, or a timetz with a numeric
 * offset.
 */
static bool
is_plain_time(const char *text, Oid type)
{
	const char *allowed = type == TIMEOID ? DIGITS ":." : DIGITS ":.+-";

	return is_time_type(type) && text[strspn(text, allowed)] == '\0' &&
		   strchr(text, ':') != NULL;
}

bool
call_strict_date_input_safe(FmgrInfo *input, Oid type, Oid parameter,
							int32 typmod, char *text, DayMonthOrder order,
							Node *escontext, Datum *value)
{
	DateCheck check = {order, escontext};
	int session_order = DateOrder;
	pg_tz *session_zone = session_timezone;
	bool valid;

	if (is_plain_time(text, type))
		return InputFunctionCallSafe(input, text, parameter, typmod, escontext,
									 value);

	PG_TRY();
	{
		/* In UTC, any offset that the parser reports came from the text. */
		assign_parser_settings(
			order == DAY_FIRST ? DATEORDER_DMY : DATEORDER_MDY,
			type == DATEOID || type == TIMESTAMPTZOID ? session_zone
													  : pg_tzset("GMT"));
		if (is_datetime_type(type))
			check_datetime(text, type, &check, false);
		else
			visit_members(text, type, check_member, &check);
		assign_parser_settings(DateOrder, session_zone);

		valid = !SOFT_ERROR_OCCURRED(escontext) &&
				InputFunctionCallSafe(input, text, parameter, typmod,
									  escontext, value);
	}
	PG_FINALLY();
	{
		assign_parser_settings(session_order, session_zone);
	}
	PG_END_TRY();
	return valid;
}

Datum
call_strict_date_input(FmgrInfo *input, Oid type, Oid parameter, int32 typmod,
					   char *text, DayMonthOrder order)
{
	Datum value;

	call_strict_date_input_safe(input, type, parameter, typmod, text, order,
								nullptr, &value);
	return value;
}
