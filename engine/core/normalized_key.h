/*
 * normalized_key.h
 *	  Computes normalized keys, which sort as words or as bytes.
 */
#ifndef ROWNUM_CORE_NORMALIZED_KEY_H
#define ROWNUM_CORE_NORMALIZED_KEY_H

#include <math.h>

#include "utils/builtins.h"

#include "engine/core/keys.h"
#include "engine/core/padded_bytes.h"

#define KEY_SIGN_BIT (UINT64CONST(1) << 63)

/*
 * Returns the abbreviated key of a numeric as an unsigned word that
 * increases with "value".
 *
 * This relies on the private encoding in numeric_abbrev_convert_var(): a
 * signed integer, negated.  SortSupport can compare abbreviated keys, but
 * has no interface that maps them to ordered words, which radix sorts and
 * cutoffs need.  The numeric cases in sql/engine.sql fail if the encoding
 * changes.
 */
static inline uint64
normalize_numeric(SortSupport abbreviation, Datum value)
{
	return ~abbreviation->abbrev_converter(value, abbreviation) ^ KEY_SIGN_BIT;
}

/*
 * Returns the normalized key of "value", which sorts as an unsigned
 * integer.
 */
static inline uint64
normalize_to_word(const SortKey *key, Datum value)
{
	double number;
	uint64 bits;

	if (key->form == NORMALIZED_INTEGER)
		return (value << (64 - 8 * key->field.length)) ^ KEY_SIGN_BIT;

	if (key->form == NORMALIZED_NUMERIC)
		return normalize_numeric(key->abbreviation, value);

	/* All NaNs are equal and greatest, and -0 is 0. */
	number = key->field.length == sizeof(float4) ? DatumGetFloat4(value)
												 : DatumGetFloat8(value);
	if (isnan(number))
		return PG_UINT64_MAX;
	if (number == 0)
		return KEY_SIGN_BIT;
	memcpy(&bits, &number, sizeof(bits));
	return (bits & KEY_SIGN_BIT) ? ~bits : bits ^ KEY_SIGN_BIT;
}

/* Returns the XOR mask that inverts the order of words if "reverse". */
static inline uint64
get_direction_mask(bool reverse)
{
	return reverse ? PG_UINT64_MAX : 0;
}

static inline PaddedBytes
get_key_bytes(const SortKey *key, Datum value)
{
	const char *at = DatumGetPointer(value);

	if (key->field.length > 0)
		return (PaddedBytes) {at, key->field.length};
	if (likely(VARATT_IS_1B(at)))
		return (PaddedBytes) {VARDATA_1B(at), VARSIZE_1B(at) - VARHDRSZ_SHORT};
	return (PaddedBytes) {VARDATA_4B(at), VARSIZE_4B(at) - VARHDRSZ};
}

static inline PaddedBytes
get_vector_bytes(const ColumnVector *vector, int row)
{
	return (PaddedBytes) {DatumGetPointer(vector->values[row]),
						  vector->typlen > 0 ? (Size) vector->typlen
											 : vector->lengths[row]};
}

/*
 * Returns true if unequal prefixes of "key" always sort as its values do.
 */
static inline bool
key_has_prefix(const SortKey *key)
{
	return key->form_preserves_order || key->form == NORMALIZED_NUMERIC;
}

/*
 * Returns the first word of the normalized key.  Unequal values may tie.
 */
static inline uint64
get_key_prefix(const SortKey *key, Datum value)
{
	PaddedBytes bytes;

	if (key->form != NORMALIZED_BYTES)
		return normalize_to_word(key, value);
	bytes = get_key_bytes(key, value);
	return load_prefix_word(bytes.data, Min(bytes.length, 8));
}

/* Like get_key_prefix(), for a value in a batch.  May leak memory. */
static inline uint64
get_vector_prefix(const SortKey *key, const ColumnVector *vector, int row)
{
	PaddedBytes bytes;

	if (key->field.by_value)
		return normalize_to_word(key, vector->values[row]);
	bytes = get_vector_bytes(vector, row);
	if (key->form == NORMALIZED_BYTES)
		return load_prefix_word(bytes.data, Min(bytes.length, 8));
	return normalize_to_word(key, PointerGetDatum(cstring_to_text_with_len(
									  bytes.data, (int) bytes.length)));
}

#endif /* ROWNUM_CORE_NORMALIZED_KEY_H */
