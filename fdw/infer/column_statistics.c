/*
 * column_statistics.c
 *	  Counts a column's values by value class.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "fdw/convert/fast_numbers.h"
#include "fdw/convert/field_options.h"
#include "fdw/format/format.h"
#include "fdw/infer/column_statistics.h"

static pg_noinline void
store_first_value(ClassCounter *counter, const char *text, uint32 length,
				  uint64 position)
{
	int stored_length =
		pg_mbcliplen(text, (int) length, sizeof(counter->text) - 1);

	memcpy(counter->text, text, stored_length);
	counter->text[stored_length] = '\0';
	counter->position = position;
}

/* Returns the TRAIT_ flag of a text that starts with "=", or else zero. */
static inline uint32
get_formula_trait(const char *text, uint32 length)
{
	if (likely(length == 0 || text[0] != '='))
		return 0;
	return is_string_formula(text, length) ? TRAIT_STRING_FORMULA
										   : TRAIT_OTHER_FORMULA;
}

/* Returns the TRAIT_ flag of a NULL of this length, or else zero. */
static inline uint32
get_null_trait(uint32 length)
{
	return length == DEFAULT_MARKER_LENGTH ? TRAIT_DEFAULT_MARKER : 0;
}

/* Adds the only traits that affect the definition of a text column. */
static void
add_text_traits(ColumnStatistics *statistics, const ColumnVector *texts,
				int nrows)
{
	for (int i = 0; i < nrows; i++)
		statistics->traits |=
			texts->nulls[i]
				? get_null_trait(texts->lengths[i])
				: get_formula_trait(DatumGetPointer(texts->values[i]),
									texts->lengths[i]);
}

void
column_statistics_add(ColumnStatistics *statistics, const ColumnVector *texts,
					  const uint64 *positions, int nrows)
{
	if (column_statistics_is_text(statistics))
	{
		add_text_traits(statistics, texts, nrows);
		return;
	}
	for (int i = 0; i < nrows; i++)
	{
		const char *text = DatumGetPointer(texts->values[i]);
		uint32 length = texts->lengths[i];
		int64 value;
		ValueClass value_class;
		ClassCounter *counter;

		if (texts->nulls[i])
		{
			statistics->traits |= get_null_trait(length);
			continue;
		}
		if (try_parse_integer(text, length, PG_INT64_MAX, &value) &&
			(length == 1 || text[text[0] == '-'] != '0'))
			value_class = VALUE_INTEGER;
		else
		{
			statistics->traits |= get_formula_trait(text, length);
			value_class =
				classify_column_value(text, length, &statistics->traits);
		}

		counter = &statistics->classes[value_class];
		if (unlikely(counter->count == 0))
			store_first_value(counter, text, length, positions[i]);
		if (unlikely(value_class == VALUE_MARKER))
			statistics->mixed_markers |=
				strlen(counter->text) != length ||
				memcmp(counter->text, text, length) != 0;
		if (unlikely(positions[i] < counter->position))
			store_first_value(counter, text, length, positions[i]);
		counter->count++;
	}
}

void
column_statistics_merge(ColumnStatistics *into, const ColumnStatistics *from)
{
	const ClassCounter *into_markers = &into->classes[VALUE_MARKER];
	const ClassCounter *from_markers = &from->classes[VALUE_MARKER];

	into->traits |= from->traits;
	into->mixed_markers |=
		from->mixed_markers ||
		(into_markers->count > 0 && from_markers->count > 0 &&
		 strcmp(into_markers->text, from_markers->text) != 0);
	for (int value_class = 0; value_class < NUM_VALUE_CLASSES; value_class++)
	{
		ClassCounter *counter = &into->classes[value_class];
		const ClassCounter *other = &from->classes[value_class];
		uint64 count = counter->count + other->count;

		if (other->count > 0 &&
			(counter->count == 0 || other->position < counter->position))
			*counter = *other;
		counter->count = count;
	}
}

uint64
column_statistics_count_values(const ColumnStatistics *statistics)
{
	uint64 count = 0;

	for (int value_class = 0; value_class < NUM_VALUE_CLASSES; value_class++)
		if (value_class != VALUE_EMPTY)
			count += statistics->classes[value_class].count;
	return count;
}
