/*
 * value_class.c
 *	  Classifies a text by its syntax, independently of the table's options.
 *
 * It uses the converter's parsers, so the converter accepts whatever it
 * classifies as a number, date or UUID.
 */
#include "postgres.h"

#include "fdw/convert/column_formats.h"
#include "fdw/convert/fast_dates.h"
#include "fdw/convert/fast_uuid.h"
#include "fdw/convert/field_options.h"
#include "fdw/convert/normalize.h"
#include "fdw/convert/value_class.h"
#include "fdw/convert/zones.h"

/* These keep a number well within the range of numeric. */
#define MAX_NUMBER_LENGTH 1000
#define MAX_EXPONENT_DIGITS 3

#define MAX_UNIT_LENGTH 6

/* Hexadecimal digits in each half of a pg_lsn */
#define MAX_LSN_DIGITS 8
#define MIN_UNAMBIGUOUS_LSN_DIGITS 6

const char *const decimal_separators[NUM_DECIMAL_SEPARATORS] = {"", ".", ","};
const char *const group_separators[NUM_GROUP_SEPARATORS] = {
	"", ".", ",", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99"};

static inline bool
is_sign(char c)
{
	return c == '-' || c == '+';
}

/* 1E5 is often a code, so an exponent needs a sign or a decimal separator. */
static bool
is_exponent(const char *text, const char *end, DecimalSeparator decimal)
{
	if (*text != 'e' && *text != 'E')
		return false;
	text++;
	if (text < end && is_sign(*text))
		text++;
	else if (decimal == DECIMAL_NONE)
		return false;
	return text < end && end - text <= MAX_EXPONENT_DIGITS &&
		   text + count_digits(text, end) == end;
}

/* Classifies a number whose separators of kind "group" have been removed. */
static inline ValueClass
classify_plain_number(const char *text, uint32 length, GroupSeparator group,
					  uint32 *traits)
{
	const char *end = text + length;
	const char *digits = text + is_sign(text[0]);
	uint32 integer_digits = count_digits(digits, end);
	const char *next = digits + integer_digits;
	DecimalSeparator decimal = DECIMAL_NONE;
	int64 value;

	if (next < end && (*next == '.' || *next == ','))
	{
		uint32 scale = count_digits(next + 1, end);

		if (scale == 0 || *next == group_separators[group][0])
			return VALUE_OTHER;
		decimal = *next == '.' ? DECIMAL_POINT : DECIMAL_COMMA;
		next += 1 + scale;
	}
	if (next == digits || (next < end && !is_exponent(next, end, decimal)))
		return VALUE_OTHER;
	if ((integer_digits > 1 && digits[0] == '0') ||
		(text[0] == '+' && decimal == DECIMAL_NONE))
		return VALUE_CODE;
	if (decimal != DECIMAL_NONE ||
		!try_parse_integer(text, length, PG_INT64_MAX, &value))
		*traits |= TRAIT_NOT_BIGINT;
	return NUMBER_VALUE_CLASS(decimal, group);
}

/* Returns true if "text", digits in groups, could be an IPv4 address. */
static bool
is_dotted_quad(const char *text, uint32 length)
{
	if (length < strlen("1.100.100.100") || length > strlen("100.100.100.100"))
		return false;
	for (uint32 end = length; end >= 3; end -= Min(end, 4))
		if (memcmp(text + end - 3, "255", 3) > 0)
			return false;
	return true;
}

static ValueClass
classify_number(const char *text, uint32 length, uint32 *traits)
{
	const char *end = text + length;
	const char *digits = text + is_sign(text[0]);
	const char *separator = digits + count_digits(digits, end);
	char plain[MAX_NUMBER_LENGTH + sizeof(uint64)];
	ValueClass value_class;

	if (length > MAX_NUMBER_LENGTH)
		return VALUE_OTHER;
	if (separator - digits > 3 || end - separator < 4)
		return classify_plain_number(text, length, GROUP_NONE, traits);

	for (GroupSeparator group = GROUP_POINT; group < NUM_GROUP_SEPARATORS;
		 group++)
	{
		uint32 plain_length =
			*separator == group_separators[group][0]
				? remove_thousands_separators(text, length,
											  group_separators[group], plain)
				: 0;

		if (plain_length == 0)
			continue;
		if (end - separator == 4 && group <= GROUP_COMMA)
			return group == GROUP_POINT ? VALUE_AMBIGUOUS_POINT
										: VALUE_AMBIGUOUS_COMMA;
		*traits |= TRAIT_SEPARATOR_COUNT((length - plain_length) /
										 strlen(group_separators[group]));
		value_class =
			classify_plain_number(plain, plain_length, group, traits);
		return value_class == NUMBER_VALUE_CLASS(DECIMAL_NONE, GROUP_POINT) &&
					   is_dotted_quad(text, length)
				   ? VALUE_DOTTED_QUAD
				   : value_class;
	}
	return classify_plain_number(text, length, GROUP_NONE, traits);
}

static pg_attribute_always_inline ValueClass
classify_plain_date(const char *text, uint32 length, uint32 *traits)
{
	IsoTimestamp timestamp;
	DateADT date;
	ValueClass value_class;

	if (try_parse_timestamp(text, length, -1, DAY_MONTH_UNKNOWN, &timestamp))
		value_class = VALUE_DATE;
	else if (try_parse_timestamp(text, length, -1, DAY_FIRST, &timestamp))
		value_class = try_parse_date(text, MONTH_FIRST, &date)
						  ? VALUE_AMBIGUOUS_ORDER
						  : VALUE_DAY_FIRST;
	else if (try_parse_timestamp(text, length, -1, MONTH_FIRST, &timestamp))
		value_class = VALUE_MONTH_FIRST;
	else
		return VALUE_OTHER;
	*traits |= (length > ISO_DATE_LENGTH ? TRAIT_TIME : 0) |
			   (timestamp.has_offset ? TRAIT_ZONE : TRAIT_NO_ZONE);
	return value_class;
}

/*
 * Removes the digits beyond microseconds from a normalized date and time, and
 * returns its new length.
 */
static uint32
truncate_fraction(char *plain, uint32 length)
{
	const uint32 limit = ISO_SECONDS_LENGTH + 1 + MAX_TIMESTAMP_PRECISION;
	uint32 end = ISO_SECONDS_LENGTH + 1;

	if (length <= limit || plain[ISO_SECONDS_LENGTH] != '.')
		return length;
	end += count_digits(plain + end, plain + length);
	if (end <= limit)
		return length;
	memmove(plain + limit, plain + end, length - end);
	return length - (end - limit);
}

static ValueClass
classify_normalized_date(const char *text, uint32 length, uint32 *traits)
{
	char plain[NORMALIZED_TEXT_SIZE];
	bool has_short_year = false;
	uint32 plain_length = normalize_date(text, length, plain, &has_short_year);
	uint32 truncated_length = truncate_fraction(plain, plain_length);
	ValueClass value_class =
		classify_plain_date(plain, truncated_length, traits);

	if (value_class != VALUE_OTHER)
		*traits |= (has_short_year ? TRAIT_SHORT_YEAR : 0) |
				   (truncated_length < plain_length ? TRAIT_ROUNDED : 0);
	return value_class;
}

/* An all-zero date is NULL, so it is consistent with any order and zone. */
static ValueClass
classify_zero_date(const char *text, uint32 length, uint32 *traits)
{
	if (!is_zero_date(text, length))
		return VALUE_OTHER;
	*traits |= TRAIT_ZERO_DATE | (length > ISO_DATE_LENGTH ? TRAIT_TIME : 0);
	return VALUE_DATE;
}

/* Classifies a date and time that a space and a zone name follow. */
static ValueClass
classify_date_with_zone_name(const char *text, uint32 length, uint32 *traits)
{
	uint32 zone_start = length;
	uint32 local_traits = 0;
	ValueClass value_class;

	while (zone_start > 0 && text[zone_start - 1] != ' ')
		zone_start--;
	if (zone_start == 0)
		return VALUE_OTHER;
	value_class =
		classify_normalized_date(text, zone_start - 1, &local_traits);
	if (!(local_traits & TRAIT_TIME) || (local_traits & TRAIT_ZONE) ||
		!is_unambiguous_zone_name(text + zone_start, length - zone_start))
		return VALUE_OTHER;
	*traits |= (local_traits & ~TRAIT_NO_ZONE) | TRAIT_ZONE;
	return value_class;
}

/*
 * Classifies a text in the output format of pg_lsn.  One that is short, has
 * no letter or starts with a year could also be a fraction, a date or a code.
 */
static ValueClass
classify_lsn(const char *text, uint32 length)
{
	const char *slash = memchr(text, '/', Min(length, MAX_LSN_DIGITS + 1));
	uint32 low_length;
	uint32 digit_count = 0;
	uint32 letter_count = 0;

	if (slash == nullptr || slash == text ||
		(text[0] == '0' && slash > text + 1))
		return VALUE_OTHER;
	low_length = text + length - (slash + 1);
	if (low_length == 0 || low_length > MAX_LSN_DIGITS ||
		(slash[1] == '0' && low_length > 1 && low_length < MAX_LSN_DIGITS))
		return VALUE_OTHER;
	for (uint32 i = 0; i < length; i++)
	{
		digit_count += is_digit(text[i]);
		letter_count += text[i] >= 'A' && text[i] <= 'F';
	}
	if (digit_count == 0 || digit_count + letter_count != length - 1)
		return VALUE_OTHER;
	if (slash == text + 4 && count_digits(text, slash) == 4)
		return VALUE_AMBIGUOUS_LSN;
	return low_length >= MIN_UNAMBIGUOUS_LSN_DIGITS &&
				   count_digits(slash + 1, text + length) < low_length
			   ? VALUE_LSN
			   : VALUE_AMBIGUOUS_LSN;
}

static ValueClass
classify_word(const char *text, uint32 length)
{
	static const struct
	{
		const char *word;
		ValueClass value_class;
	} words[] = {
		{"true", VALUE_BOOLEAN},
		{"false", VALUE_BOOLEAN},
		{"t", VALUE_LETTER_T},
		{"f", VALUE_LETTER_F},
		{"na", VALUE_MARKER},
		{"n/a", VALUE_MARKER},
		{"null", VALUE_MARKER},
		{"\\n", VALUE_MARKER},
		{"#n/a", VALUE_MARKER},
		{"nan", VALUE_NOT_FINITE},
		{"infinity", VALUE_NOT_FINITE},
		{"inf", VALUE_NOT_FINITE},
		{"-infinity", VALUE_NOT_FINITE},
		{"-inf", VALUE_NOT_FINITE},
	};

	for (size_t i = 0; i < lengthof(words); i++)
		if (strlen(words[i].word) == length &&
			pg_strncasecmp(text, words[i].word, length) == 0)
			return words[i].value_class;
	return VALUE_OTHER;
}

/* Returns true for a number with a short prefix, a short suffix or both. */
static bool
is_amount(const char *text, uint32 length)
{
	const char *start = text;
	const char *end = text + length;
	uint32 traits = 0;
	ValueClass value_class;

	while (start < end && !is_digit(*start))
		start++;
	while (start < end && !is_digit(end[-1]))
		end--;
	if (start == end || start - text > MAX_UNIT_LENGTH ||
		text + length - end > MAX_UNIT_LENGTH)
		return false;

	/* A prefix of letters must be a currency: USD 5, but not X9 or Gate 5. */
	if (isalpha((unsigned char) text[0]) && start[-1] != '$' &&
		!(start - text == 4 && isupper((unsigned char) text[2]) &&
		  text[3] == ' '))
		return false;
	value_class = classify_number(start, end - start, &traits);
	return value_class <= VALUE_AMBIGUOUS_COMMA;
}

ValueClass
classify_value(const char *text, uint32 length, uint32 *traits)
{
	pg_uuid_t uuid;
	ValueClass value_class;

	if (length == 0)
		return VALUE_EMPTY;
	trim_blanks(&text, &length);
	if (length == 0)
		return VALUE_MARKER;

	value_class = classify_plain_date(text, length, traits);
	if (value_class == VALUE_OTHER && text[0] == '0')
		value_class = classify_zero_date(text, length, traits);
	if (value_class == VALUE_OTHER)
		value_class = classify_number(text, length, traits);
	if (value_class == VALUE_OTHER && try_parse_uuid(text, length, &uuid))
		value_class = VALUE_UUID;
	if (value_class == VALUE_OTHER && length >= strlen("1/1/24"))
		value_class = classify_normalized_date(text, length, traits);
	if (value_class == VALUE_OTHER)
		value_class = classify_word(text, length);
	if (value_class == VALUE_OTHER)
		value_class = classify_lsn(text, length);
	if (value_class == VALUE_OTHER && length <= MAX_NORMALIZABLE_LENGTH)
		value_class = classify_date_with_zone_name(text, length, traits);
	if (value_class == VALUE_OTHER && is_amount(text, length))
		value_class = VALUE_AMOUNT;
	return value_class;
}

/* Classifies a number in a NegativeFormat.  Overwrites "text". */
static ValueClass
classify_negative_number(char *text, uint32 length, uint32 *traits)
{
	for (NegativeFormat format = NEGATIVE_UNICODE_MINUS;
		 format <= NEGATIVE_PARENTHESES; format++)
	{
		uint32 number_traits = TRAIT_NEGATIVE(format);
		ValueClass value_class;

		if (!rewrite_negative_number(text, &length, format))
			continue;
		value_class = classify_number(text, length, &number_traits);
		if (value_class > VALUE_AMBIGUOUS_COMMA)
			break;
		*traits |= number_traits;
		return value_class;
	}
	return VALUE_AMOUNT;
}

/* Classifies a date and a time with dots for colons.  Overwrites "text". */
static ValueClass
classify_dotted_time(char *text, uint32 length, uint32 *traits)
{
	uint32 time_traits = TRAIT_DOTTED_TIME;
	ValueClass value_class;

	if (!rewrite_dotted_time(text, length))
		return VALUE_OTHER;
	value_class = classify_value(text, length, &time_traits);
	if (!(time_traits & TRAIT_TIME) || (time_traits & TRAIT_ZERO_DATE))
		return VALUE_OTHER;
	*traits |= time_traits;
	return value_class;
}

/* Classifies a text of class VALUE_AMOUNT or VALUE_OTHER again. */
static pg_noinline ValueClass
reclassify_value(const char *text, uint32 length, ValueClass value_class,
				 uint32 *traits)
{
	char copy[NORMALIZED_TEXT_SIZE] = {};

	trim_blanks(&text, &length);
	memcpy(copy, text, length);
	return value_class == VALUE_AMOUNT
			   ? classify_negative_number(copy, length, traits)
			   : classify_dotted_time(copy, length, traits);
}

ValueClass
classify_column_value(const char *text, uint32 length, uint32 *traits)
{
	ValueClass value_class = classify_value(text, length, traits);

	if (value_class != VALUE_AMOUNT && value_class != VALUE_OTHER)
		return value_class;
	if (is_string_formula(text, length))
		return VALUE_CODE;
	if (length <= MAX_NORMALIZABLE_LENGTH)
		return reclassify_value(text, length, value_class, traits);
	return value_class;
}
