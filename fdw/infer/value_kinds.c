/*
 * value_kinds.c
 *	  Groups value classes by type category, to compare a row with its columns.
 */
#include "postgres.h"

#include "fdw/convert/normalize.h"
#include "fdw/infer/type_candidate.h"
#include "fdw/infer/value_kinds.h"

ValueKind
get_class_kind(ValueClass value_class)
{
	ValueClassSet bit = CLASS_BIT(value_class);

	if (bit & NUMBERS)
		return KIND_NUMBER;
	if (bit & DATES)
		return KIND_DATE;
	if (bit & BOOLEANS)
		return KIND_BOOLEAN;
	if (bit & UUIDS)
		return KIND_UUID;
	if (bit & LSNS)
		return KIND_LSN;
	if (value_class == VALUE_EMPTY || value_class == VALUE_MARKER)
		return KIND_NULL;
	return KIND_TEXT;
}

ValueClass
classify_string(const char *text)
{
	uint32 length = strlen(text);
	char *padded = memcpy(palloc0(length + BATCH_PADDING), text, length);
	uint32 traits = 0;
	ValueClass value_class = classify_column_value(padded, length, &traits);

	pfree(padded);
	return value_class;
}

ValueKind
get_column_kind(const ColumnStatistics *statistics)
{
	ValueKind column_kind = KIND_NULL;

	for (ValueClass value_class = 0; value_class < NUM_VALUE_CLASSES;
		 value_class++)
	{
		ValueKind kind = get_class_kind(value_class);

		if (statistics->classes[value_class].count == 0 || kind == KIND_NULL)
			continue;
		if (column_kind != KIND_NULL && kind != column_kind)
			return KIND_TEXT;
		column_kind = kind;
	}
	return column_kind;
}

char *
copy_batch_text(const Batch *batch, int column, int row)
{
	const ColumnVector *vector = &batch->columns[column];

	if (vector->nulls[row])
		return pstrdup("");
	return pnstrdup(DatumGetPointer(vector->values[row]),
					vector->lengths[row]);
}

bool
matches_any_word(const char *text, uint32 length, const char *const *words,
				 size_t word_count)
{
	trim_blanks(&text, &length);
	for (size_t i = 0; i < word_count; i++)
		if (strlen(words[i]) == length &&
			pg_strncasecmp(text, words[i], length) == 0)
			return true;
	return false;
}
