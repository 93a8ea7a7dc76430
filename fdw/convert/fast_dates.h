/*
 * fast_dates.h
 *	  Parses dates and times whose fields have fixed widths.
 *
 * Each function returns true with exactly the result of the type's input
 * function, or false to decline.  None raises an error.
 */
#ifndef ROWNUM_CONVERT_FAST_DATES_H
#define ROWNUM_CONVERT_FAST_DATES_H

#include "utils/date.h"
#include "utils/datetime.h"

#include "fdw/convert/fast_numbers.h"
#include "fdw/options/options.h"

/* Lengths of the prefixes of "2024-01-31 12:34:56" */
#define ISO_DATE_LENGTH 10
#define ISO_MINUTES_LENGTH 16
#define ISO_SECONDS_LENGTH 19

/* From March 1 of the year before 0001 to 2000-01-01 */
#define DAYS_BEFORE_EPOCH 730425

typedef struct IsoTimestamp
{
	DateADT date;
	int64 time; /* microseconds since midnight */
	bool has_offset;
	int offset; /* seconds east of UTC */
} IsoTimestamp;

/* Returns 1 in each byte of the ASCII "pattern" that equals "expected". */
static pg_attribute_always_inline uint64
swar_match_bytes(uint64 pattern, char expected)
{
	uint64 others =
		(pattern ^ SWAR_REPEAT_BYTE(expected)) + SWAR_REPEAT_BYTE(0x7F);

	return (~others & SWAR_REPEAT_BYTE(0x80)) >> 7;
}

/*
 * Matches eight characters against "pattern", in which '9' is any digit, '5' a
 * digit up to 5, and '?' any character.  Sets *pairs to their
 * swar_combine_pairs().  A constant pattern is evaluated at compile time.
 */
static pg_attribute_always_inline bool
match_digits(const char *text, const char *pattern, uint64 *pairs)
{
	uint64 pattern_bytes = swar_load(pattern);
	uint64 limits = swar_match_bytes(pattern_bytes, '9') * 9 +
					swar_match_bytes(pattern_bytes, '5') * 5;
	uint64 digits = (swar_load(text) ^ (pattern_bytes - limits)) &
					~(swar_match_bytes(pattern_bytes, '?') * 0xFF);

	*pairs = swar_combine_pairs(digits);
	return swar_is_within(digits, limits);
}

/*
 * Sets *date, or returns false if the day does not exist.  Years start in
 * March here, so that a leap day is the last day of its year.
 */
static pg_attribute_always_inline bool
count_days(uint32 year, uint32 month, uint32 day, DateADT *date)
{
	static const struct
	{
		uint8 length;
		uint8 precedes_march;
		uint16 days_from_march;
	} months[MONTHS_PER_YEAR + 1] = {
		{},			  {31, 1, 306}, {28, 1, 337}, {31, 0, 0},	{30, 0, 31},
		{31, 0, 61},  {30, 0, 92},	{31, 0, 122}, {31, 0, 153}, {30, 0, 184},
		{31, 0, 214}, {30, 0, 245}, {31, 0, 275}};

	if (unlikely(year == 0 || month > MONTHS_PER_YEAR))
		return false;
	if (unlikely(day - 1 >= months[month].length) &&
		!(month == 2 && day == 29 && isleap(year)))
		return false;

	/* Every fourth year has a leap day, except three centuries in four. */
	year -= months[month].precedes_march;
	*date = (int) (year * (4 * 365 + 1) / 4 - (year / 100 + 1) * 3 / 4 +
				   months[month].days_from_march + day - 1) -
			DAYS_BEFORE_EPOCH;
	return true;
}

/* Parses ten characters: 2024-01-31 or, if "order" is known, 31.01.2024. */
static pg_attribute_always_inline bool
try_parse_date(const char *text, DayMonthOrder order, DateADT *date)
{
	uint64 head;
	uint64 tail;
	uint32 century;
	uint32 year;
	uint32 month;
	uint32 day;

	if (likely(match_digits(text, "9999-99-", &head) &&
			   match_digits(text + 2, "99-99-99", &tail)))
	{
		century = swar_get_byte(head, 0);
		year = swar_get_byte(head, 2);
		month = swar_get_byte(tail, 3);
		day = swar_get_byte(tail, 6);
	}
	else if (order != DAY_MONTH_UNKNOWN && text[2] == text[5] &&
			 (text[2] == '-' || text[2] == '.' || text[2] == '/') &&
			 match_digits(text, "99?99?99", &head) &&
			 match_digits(text + 2, "?99?9999", &tail))
	{
		century = swar_get_byte(tail, 4);
		year = swar_get_byte(tail, 6);
		month = swar_get_byte(head, order == DAY_FIRST ? 3 : 0);
		day = swar_get_byte(head, order == DAY_FIRST ? 0 : 3);
	}
	else
		return false;
	return count_days(century * 100 + year, month, day, date);
}

/* Parses a complete offset: Z, +02, +0230 or +02:30. */
static inline bool
try_parse_offset(const char *text, uint32 length, int *offset)
{
	uint64 hours;
	uint64 minutes = 0;

	*offset = 0;
	if (length == 1)
		return text[0] == 'Z';
	if (!(length == 3 || length == 5 || (length == 6 && text[3] == ':')) ||
		(text[0] != '+' && text[0] != '-') ||
		!swar_parse_digits(text + 1, 2, &hours) ||
		(length > 3 && !swar_parse_digits(text + length - 2, 2, &minutes)) ||
		hours > MAX_TZDISP_HOUR || minutes >= MINS_PER_HOUR)
		return false;
	*offset = (int) (hours * SECS_PER_HOUR + minutes * SECS_PER_MINUTE);
	*offset = text[0] == '-' ? -*offset : *offset;
	return true;
}

/* Parses the optional fraction of a second and the optional offset. */
static inline bool
try_parse_timestamp_tail(const char *text, uint32 length, int32 typmod,
						 IsoTimestamp *timestamp)
{
	uint32 end = 0;

	if (text[0] == '.')
	{
		uint32 precision = typmod >= 0 ? typmod : MAX_TIMESTAMP_PRECISION;
		uint64 fraction;

		for (end = 1; end < length && text[end] >= '0' && text[end] <= '9';)
			end++;

		/* Rounding is left to the input function. */
		if (end - 1 > Min(precision, MAX_TIMESTAMP_PRECISION) ||
			!try_parse_digits(text + 1, end - 1, &fraction))
			return false;
		timestamp->time +=
			(int64) (fraction *
					 powers_of_ten[MAX_TIMESTAMP_PRECISION - (end - 1)]);
	}
	timestamp->has_offset = end < length;
	return end == length ||
		   try_parse_offset(text + end, length - end, &timestamp->offset);
}

/* Parses a date and an optional time of day. */
static pg_attribute_always_inline bool
try_parse_timestamp(const char *text, uint32 length, int32 typmod,
					DayMonthOrder order, IsoTimestamp *timestamp)
{
	char clock_text[8];
	uint64 clock;
	int hour;
	int minute;
	int second;

	*timestamp = (IsoTimestamp) {};
	if (length < ISO_DATE_LENGTH ||
		!try_parse_date(text, order, &timestamp->date))
		return false;
	if (length == ISO_DATE_LENGTH)
		return true;
	if (text[ISO_DATE_LENGTH] != ' ' && text[ISO_DATE_LENGTH] != 'T')
		return false;

	memcpy(clock_text, text + ISO_DATE_LENGTH + 1, sizeof(clock_text));
	if (length == ISO_MINUTES_LENGTH)
	{
		clock_text[5] = ':';
		clock_text[6] = clock_text[7] = '0';
	}
	else if (length < ISO_SECONDS_LENGTH)
		return false;
	if (!match_digits(clock_text, "99:59:59", &clock))
		return false;
	second = swar_get_byte(clock, 6);
	hour = swar_get_byte(clock, 0);
	minute = swar_get_byte(clock, 3);
	if (hour >= HOURS_PER_DAY)
		return false;

	timestamp->time =
		((hour * MINS_PER_HOUR + minute) * SECS_PER_MINUTE + second) *
		USECS_PER_SEC;
	return likely(length <= ISO_SECONDS_LENGTH) ||
		   try_parse_timestamp_tail(text + ISO_SECONDS_LENGTH,
									length - ISO_SECONDS_LENGTH, typmod,
									timestamp);
}

#endif /* ROWNUM_CONVERT_FAST_DATES_H */
