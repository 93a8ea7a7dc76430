/*
 * compare.h
 *	  Equality and order of rows by their keys.
 */
#ifndef ROWNUM_CORE_COMPARE_H
#define ROWNUM_CORE_COMPARE_H

#include "engine/core/normalized_key.h"

static inline int
compare_key_words(uint64 a, uint64 b)
{
	return (a > b) - (a < b);
}

static inline int
compare_normalized_keys(const SortKey *key, Datum a, Datum b)
{
	PaddedBytes x;
	PaddedBytes y;
	Size limit;
	Size shared;

	if (key->form != NORMALIZED_BYTES)
		return compare_key_words(normalize_to_word(key, a),
								 normalize_to_word(key, b));
	x = get_key_bytes(key, a);
	y = get_key_bytes(key, b);
	limit = Min(x.length, y.length);
	shared = count_common_bytes(x.data, y.data, limit);
	return shared < limit ? (uint8) x.data[shared] - (uint8) y.data[shared]
						  : compare_key_words(x.length, y.length);
}

static pg_attribute_always_inline int
compare_rows_by_key(const SortKey *key, const PackedRow *a, const PackedRow *b)
{
	bool a_is_null = row_is_null(a, &key->field);
	bool b_is_null = row_is_null(b, &key->field);
	Datum x = get_row_datum(a, &key->field);
	Datum y = get_row_datum(b, &key->field);
	int result;

	if (a_is_null || b_is_null || !key->form_preserves_order)
		return ApplySortComparator(x, a_is_null, y, b_is_null, key->order);
	result = compare_normalized_keys(key, x, y);
	return key->order->ssup_reverse ? -result : result;
}

static pg_attribute_always_inline bool
rows_equal_by_key(const SortKey *key, const PackedRow *a, const PackedRow *b)
{
	bool a_is_null = row_is_null(a, &key->field);
	bool b_is_null = row_is_null(b, &key->field);
	Datum x = get_row_datum(a, &key->field);
	Datum y = get_row_datum(b, &key->field);

	if (a_is_null || b_is_null)
		return a_is_null == b_is_null;
	if (!key->form_preserves_equality)
		return key->order->comparator(x, y, key->order) == 0;
	if (key->form == NORMALIZED_BYTES)
		return padded_bytes_equal(get_key_bytes(key, x),
								  get_key_bytes(key, y));
	return normalize_to_word(key, x) == normalize_to_word(key, y);
}

static inline bool
rows_equal_by_keys(const SortKeyList *keys, const PackedRow *a,
				   const PackedRow *b)
{
	for (const SortKey *key = keys->first; key < keys->end; key++)
		if (!rows_equal_by_key(key, a, b))
			return false;
	return true;
}

static inline int
compare_rows_by_keys(const SortKeyList *keys, const PackedRow *a,
					 const PackedRow *b)
{
	for (const SortKey *key = keys->first; key < keys->end; key++)
	{
		int result = compare_rows_by_key(key, a, b);

		if (result != 0)
			return result;
	}
	return 0;
}

static inline bool
position_precedes(const SortKeyList *keys, const PackedRow *a,
				  const PackedRow *b)
{
	return (a->position < b->position) != keys->later_first;
}

static inline bool
row_precedes(const SortKeyList *keys, const PackedRow *a, const PackedRow *b)
{
	int result = compare_rows_by_keys(keys, a, b);

	return result == 0 ? position_precedes(keys, a, b) : result < 0;
}

#endif /* ROWNUM_CORE_COMPARE_H */
