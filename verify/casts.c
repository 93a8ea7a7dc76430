/*
 * casts.c
 *	  Writes SQL that converts a value, and SQL that tests the conversion.
 *
 * Many casts and input functions drop digits, a date, a time of day or a zone
 * offset without an error.  An "exactness condition" is an SQL expression that
 * is false if that happened to a value, and true or NULL otherwise.  Functions
 * that write one return NULL where the conversion is exact or raises an error.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "base/catalog.h"
#include "verify/casts.h"
#include "verify/sql_text.h"

/* Regular expressions, matched in any letter case */
#define SUBMICROSECOND_PATTERN "\\.\\d{6}\\d*[1-9]"
#define SUBMICROSECOND_UNIT_PATTERN                                           \
	"\\.(\\d{3,}[1-9]0*\\s*(ms|millis)|\\d*[1-9]0*\\s*(us|micros))"
#define ZONE_PATTERN "\\d:\\d[\\d.:]*\\s*([ap]m)?\\s*([+-]\\d|z|utc|gmt)"
#define UTC_SUFFIX_PATTERN "(\\d:\\d[\\d.:]*)\\s*(z|utc|gmt|[+-]0+(:00)?)\\s*$"
#define TIME_PATTERN "^\\s*t?\\d+(:\\d+){0,2}(\\.\\d*)?\\s*([ap]m)?\\s*"
#define RANGE_BOUND_PATTERN "[[(,][\"\\s]*([^][(){},\"\\s][^][(){},\"]*)"
#define RECORD_FIELD_PATTERN "((?:\"(?:[^\"\\\\]|\\\\.)*\"|[^,\"])*)[,)]"
#define RECORD_QUOTING_PATTERN "\\\\(.)|\"(\")|\""

static char *write_input_condition(const char *text, Oid type, int32 typmod);

static bool
is_float_type(Oid type)
{
	return type == FLOAT4OID || type == FLOAT8OID;
}

static bool
is_number_type(Oid type)
{
	return is_integer_type(type) || is_float_type(type) || type == NUMERICOID;
}

static bool
is_date_or_timestamp(Oid type)
{
	return type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID;
}

static char *
write_cast(const char *value, Oid type, int32 typmod)
{
	return psprintf("(%s)::%s", value, format_type_sql(type, typmod));
}

/* Regular expressions reject a nondeterministic collation. */
static char *
write_text_cast(const char *value)
{
	return psprintf("((%s)::pg_catalog.text" SQL_COLLATE_C ")", value);
}

static char *
write_equality(const char *left, const char *right)
{
	return psprintf("((%s)" SQL_OPERATOR("=") "(%s))", left, right);
}

static char *
write_match(const char *text, const char *pattern)
{
	return psprintf("pg_catalog.regexp_like(%s, %s, 'i')", text,
					quote_literal_cstr(pattern));
}

static char *
write_mismatch(const char *text, const char *pattern)
{
	return psprintf("NOT %s", write_match(text, pattern));
}

/* Either condition may be NULL. */
static char *
combine_conditions(char *left, char *right)
{
	if (left == NULL || right == NULL)
		return left != NULL ? left : right;
	return psprintf("(%s AND %s)", left, right);
}

/* Tests "condition" on each row, called e, of "SELECT select_list". */
static char *
write_for_all(const char *select_list, const char *condition)
{
	if (condition == NULL)
		return NULL;
	return psprintf("NOT EXISTS (SELECT FROM (SELECT %s) e WHERE NOT %s)",
					select_list, condition);
}

/*
 * Converts a number to numeric.  A float that is an integer in the range of
 * bigint keeps all its digits; any other gives its shortest decimal form.
 */
static char *
write_numeric_cast(const char *value, Oid type)
{
	if (!is_float_type(type))
		return write_cast(value, NUMERICOID, -1);
	return psprintf(
		"CASE WHEN pg_catalog.abs(%1$s) OPERATOR(pg_catalog.<) 9223372036854775807 AND %2$s "
		"THEN (%1$s)::pg_catalog.int8::pg_catalog.numeric ELSE (%1$s)::pg_catalog.text::pg_catalog.numeric END",
		value, write_equality(value, psprintf("pg_catalog.trunc(%s)", value)));
}

/* The digits of "text", without leading and trailing zeros */
static char *
write_significant_digits(const char *text)
{
	return psprintf(
		"pg_catalog.btrim(pg_catalog.regexp_replace(%s, '[^0-9]', '', 'g'), '0')",
		text);
}

/*
 * Returns a condition that "number" has the value of "float_value".  A number
 * that is not of an integer type may also be the float's output, in its
 * shortest form or with at least the 9 or 17 digits that identify any float.
 */
static char *
write_float_equality(const char *float_value, Oid float_type,
					 const char *number, Oid number_type)
{
	char *decimal = write_cast(number, NUMERICOID, -1);
	char *condition =
		write_equality(decimal, write_numeric_cast(float_value, float_type));
	char *shortest = write_cast(write_text_cast(float_value), NUMERICOID, -1);
	char *longest = psprintf(
		"pg_catalog.to_char((%s)::pg_catalog.float8, pg_catalog.concat('9.', pg_catalog.repeat('9', "
		"GREATEST(%d, pg_catalog.length(%s)) OPERATOR(pg_catalog.-) 1), 'EEEE'))::pg_catalog.numeric",
		float_value, float_type == FLOAT4OID ? 9 : 17,
		write_significant_digits(write_text_cast(decimal)));

	if (is_integer_type(number_type))
		return condition;
	return psprintf("CASE WHEN %s OR %s THEN true ELSE %s END", condition,
					write_equality(decimal, shortest),
					write_equality(decimal, longest));
}

/* The exactness condition for a cast between numbers, or from text to one */
static char *
write_number_condition(const char *value, Oid from, const char *converted,
					   Oid to)
{
	if (is_float_type(from) == is_float_type(to))
		return write_equality(value, converted);
	return is_float_type(to)
			   ? write_float_equality(converted, to, value, from)
			   : write_float_equality(value, from, converted, to);
}

/* True if "text" has no zone, or the offset of the session's TimeZone */
static char *
write_local_time_test(const char *text)
{
	return write_equality(write_cast(text, TIMESTAMPTZOID, -1),
						  write_cast(text, TIMESTAMPOID, -1));
}

/* The exactness condition for the input function of a scalar base type */
static char *
write_scalar_input_condition(const char *text, Oid type)
{
	char *converted = write_cast(text, type, -1);
	char *has_microseconds = write_mismatch(text, SUBMICROSECOND_PATTERN);

	switch (type)
	{
		case FLOAT4OID:
		case FLOAT8OID:
			return write_number_condition(text, TEXTOID, converted, type);
		case MONEYOID:
			return write_equality(
				write_significant_digits(text),
				write_significant_digits(write_text_cast(converted)));
		case CHAROID:
		case NAMEOID:
			return write_equality(text, write_text_cast(converted));
		case DATEOID:
			return combine_conditions(
				write_scalar_input_condition(text, TIMESTAMPOID),
				write_equality(converted, write_cast(text, TIMESTAMPOID, -1)));
		case TIMESTAMPOID:
			return psprintf("(%s AND %s AND %s)", has_microseconds,
							write_mismatch(text, ZONE_PATTERN),
							write_local_time_test(text));
		case TIMEOID:
			return combine_conditions(has_microseconds,
									  write_match(text, TIME_PATTERN "$"));
		case TIMETZOID:
			return combine_conditions(
				has_microseconds,
				write_match(text, TIME_PATTERN "([+-][\\d:]+|[a-z]+)?\\s*$"));
		case TIMESTAMPTZOID:
			return has_microseconds;
		case INTERVALOID:
			return combine_conditions(
				has_microseconds,
				write_mismatch(text, SUBMICROSECOND_UNIT_PATTERN));
		default:
			return NULL;
	}
}

/* The exactness condition for the input function of a composite type */
static char *
write_record_input_condition(const char *text, Oid type)
{
	TupleDesc fields = lookup_rowtype_tupdesc_copy(type, -1);
	char *condition = NULL;
	int field_count = 0;

	for (int i = 0; i < fields->natts; i++)
	{
		Form_pg_attribute field = TupleDescAttr(fields, i);

		if (!field->attisdropped)
			condition = combine_conditions(
				condition,
				write_input_condition(psprintf("e.v[%d]", ++field_count),
									  field->atttypid, field->atttypmod));
	}
	return write_for_all(
		psprintf(
			"ARRAY(SELECT CASE WHEN m[1] OPERATOR(pg_catalog.<>) '' THEN pg_catalog.regexp_replace(m[1], %s, %s, 'g') END "
			"FROM pg_catalog.regexp_matches(pg_catalog.substr(pg_catalog.btrim(%s), 2), %s, 'g') m) AS v",
			quote_literal_cstr(RECORD_QUOTING_PATTERN),
			quote_literal_cstr("\\1\\2"), text,
			quote_literal_cstr(RECORD_FIELD_PATTERN)),
		condition);
}

/* The exactness condition for reading "text" as any type */
static char *
write_input_condition(const char *text, Oid type, int32 typmod)
{
	char *condition;

	check_stack_depth();
	type = getBaseTypeAndTypmod(type, &typmod);
	if (type_is_array(type))
		return write_for_all(
			psprintf("pg_catalog.unnest(%s) AS v",
					 write_cast(text, TEXTARRAYOID, -1)),
			write_input_condition("e.v", get_element_type(type), typmod));
	if (type_is_multirange(type))
		type = get_multirange_range(type);
	if (type_is_range(type))
		return write_for_all(
			psprintf("(pg_catalog.regexp_matches(%s, %s, 'g'))[1] AS v", text,
					 quote_literal_cstr(RANGE_BOUND_PATTERN)),
			write_input_condition("e.v", get_range_subtype(type), -1));
	if (type_is_rowtype(type))
		return write_record_input_condition(text, type);

	condition = write_scalar_input_condition(text, type);
	if (typmod < 0 || is_string_type(type))
		return condition;
	return combine_conditions(condition,
							  write_equality(write_cast(text, type, typmod),
											 write_cast(text, type, -1)));
}

/* Returns true for casts whose loss shows only in the inverse cast. */
static bool
needs_round_trip(Oid from, Oid to)
{
	return (from == TIMESTAMPOID && to == TIMESTAMPTZOID) ||
		   ((from == INTERVALOID || from == TIMETZOID) && to == TIMEOID) ||
		   (from == INETOID && to == CIDROID) ||
		   (from == MONEYOID && to == NUMERICOID);
}

char *
write_exactness_condition(const char *value, Oid from, const char *converted,
						  Oid to, int32 typmod)
{
	check_stack_depth();
	from = getBaseType(from);
	to = getBaseTypeAndTypmod(to, &typmod);
	if (type_is_array(from) && type_is_array(to))
		return write_for_all(
			psprintf("pg_catalog.unnest(%s) AS v, pg_catalog.unnest(%s) AS c",
					 value, converted),
			write_exactness_condition("e.v", get_element_type(from), "e.c",
									  get_element_type(to), typmod));
	if (typmod < 0 &&
		(from == to ||
		 (is_integer_type(from) && is_number_type(to) && !is_float_type(to))))
		return NULL;
	if (needs_round_trip(from, to))
		return write_equality(value, write_cast(converted, from, -1));
	if (is_number_type(from) && is_number_type(to))
		return write_number_condition(value, from, converted, to);
	if (is_date_or_timestamp(from) && is_date_or_timestamp(to))
		return write_equality(
			converted, to == DATEOID ? value : write_cast(value, to, -1));
	return write_input_condition(write_text_cast(value), to, typmod);
}

const char *
strip_utc_suffix(const char *value, Oid from, Oid to)
{
	to = getBaseType(to);
	if (!is_string_type(from) || (to != TIMESTAMPOID && to != DATEOID))
		return value;
	return psprintf(
		"pg_catalog.regexp_replace(%s, %s, %s, 'i')", write_text_cast(value),
		quote_literal_cstr(UTC_SUFFIX_PATTERN), quote_literal_cstr("\\1"));
}

bool
cast_drops_zone(Oid from, Oid to)
{
	from = getBaseType(from);
	to = getBaseType(to);
	if (type_is_array(from) && type_is_array(to))
		return cast_drops_zone(get_element_type(from), get_element_type(to));
	return (from == TIMESTAMPTZOID && (to == TIMESTAMPOID || to == DATEOID)) ||
		   (from == TIMETZOID && to == TIMEOID);
}

Oid
choose_comparison_type(Oid source_type, Oid result_type)
{
	Oid type = getBaseType(source_type);
	Oid other = getBaseType(result_type);

	if (other == type)
		return type;
	if (is_integer_type(type) &&
		(is_number_type(other) || is_string_type(other)))
		return is_integer_type(other) ? INT8OID : NUMERICOID;
	if (is_float_type(type) && is_float_type(other))
		return FLOAT8OID;
	if (type == DATEOID)
		return TIMESTAMPOID;
	return type == NAMEOID || type == CHAROID ? TEXTOID : type;
}

/* Returns false if the conversion must go through text. */
static bool
can_cast_directly(Oid from, Oid to)
{
	from = getBaseType(from);
	to = getBaseType(to);
	if (type_is_array(from) && type_is_array(to))
		return can_cast_directly(get_element_type(from), get_element_type(to));

	/* The cast from a float to numeric keeps only 6 or 15 digits. */
	if (is_float_type(from) && to == NUMERICOID)
		return false;
	return from == to || needs_round_trip(from, to) ||
		   (is_number_type(from) && is_number_type(to)) ||
		   (is_date_or_timestamp(from) && is_date_or_timestamp(to));
}

SqlConversion
write_conversion(const char *value, Oid from, Oid to)
{
	char *text = write_text_cast(value);
	char *converted;

	if (from == to)
		return (SqlConversion){value};
	from = getBaseType(from);
	if (is_float_type(from) && to == NUMERICOID)
		return (SqlConversion){write_numeric_cast(value, from)};
	if (is_string_type(from) && to == TIMESTAMPOID)
		return (SqlConversion){
			psprintf("CASE WHEN %s THEN %s ELSE %s END",
					 write_local_time_test(text), write_cast(text, to, -1),
					 write_cast(write_cast(text, TIMESTAMPTZOID, -1), to, -1)),
			write_mismatch(text, SUBMICROSECOND_PATTERN)};

	converted = write_cast(can_cast_directly(from, to) ? value : text, to, -1);
	return (SqlConversion){
		converted, write_exactness_condition(value, from, converted, to, -1)};
}
