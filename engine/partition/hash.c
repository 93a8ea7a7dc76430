/*
 * hash.c
 *	  Hashes the partition keys of a batch.
 *
 * The loops copy keys and vectors to locals, so that the compiler can
 * hoist the tests on them.
 */
#include "postgres.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "miscadmin.h"
#include "utils/builtins.h"

#include "engine/partition/hash.h"

#define MAX_TAG_BYTES (sizeof(KeyTag) - 1)

/* The word that is hashed for NULL; any constant works. */
#define NULL_WORD UINT64CONST(0x9e3779b97f4a7c15)

static inline uint64
hash_word(uint64 word, uint64 seed)
{
	return XXH3_64bits_withSeed(&word, sizeof(word), seed);
}

static uint64
hash_by_type(const SortKey *key, const ColumnVector *vector, int row,
			 uint32 seed)
{
	Datum value = vector->values[row];

	/* Sorting separates keys that collide, so this affects only speed. */
	if (key->hash == NULL)
		return seed;
	CHECK_FOR_INTERRUPTS();
	if (vector->typlen < 0)
		value = PointerGetDatum(cstring_to_text_with_len(
			DatumGetPointer(value), (int) vector->lengths[row]));
	value = FunctionCall1Coll(key->hash, key->order->ssup_collation, value);
	return hash_word(DatumGetUInt32(value), seed);
}

static pg_attribute_always_inline uint32
hash_key(const SortKey *key, const ColumnVector *vector, int row, uint32 seed)
{
	PaddedBytes bytes;

	if (vector->nulls[row])
		return hash_word(NULL_WORD, seed);
	if (!key->form_preserves_equality)
		return hash_by_type(key, vector, row, seed);
	if (key->form != NORMALIZED_BYTES)
		return hash_word(normalize_to_word(key, vector->values[row]), seed);
	bytes = get_vector_bytes(vector, row);
	return XXH3_64bits_withSeed(bytes.data, bytes.length, seed);
}

static inline KeyTag
make_hashed_tag(uint32 hash)
{
	return (KeyTag){0, (uint64) hash << 32 | KEY_TAG_HASHED};
}

static pg_attribute_always_inline uint32
hash_exact_tag(KeyTag tag)
{
	return XXH3_64bits(&tag, sizeof(tag));
}

uint32
get_key_tag_hash(KeyTag tag)
{
	return is_exact_key_tag(tag) ? hash_exact_tag(tag) : tag.tail >> 32;
}

static inline KeyTag
make_string_tag(PaddedBytes bytes)
{
	static const char masks[2 * sizeof(KeyTag)] =
		"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
	const char *mask = masks + sizeof(KeyTag) - bytes.length;

	return (KeyTag){load_native_word(bytes.data) & load_native_word(mask),
					pg_ntoh64(load_native_word(bytes.data + 8) &
							  load_native_word(mask + 8)) |
						KEY_TAG_EXACT | bytes.length};
}

static void
hash_single_key(SortKey key, ColumnVector vector, int nrows, KeyTag *tags,
				uint32 *hashes)
{
	for (int i = 0; i < nrows; i++)
	{
		KeyTag tag;

		if (unlikely(vector.nulls[i]))
			tag = (KeyTag){0, KEY_TAG_EXACT | KEY_TAG_NULL};
		else if (key.form != NORMALIZED_BYTES)
			tag = (KeyTag){normalize_to_word(&key, vector.values[i]),
						   KEY_TAG_EXACT};
		else
		{
			PaddedBytes bytes = get_vector_bytes(&vector, i);

			if (bytes.length > MAX_TAG_BYTES)
			{
				hashes[i] = XXH3_64bits(bytes.data, bytes.length);
				tags[i] = make_hashed_tag(hashes[i]);
				continue;
			}
			tag = make_string_tag(bytes);
		}
		tags[i] = tag;
		hashes[i] = hash_exact_tag(tag);
	}
}

void
hash_batch_keys(const SortKeyList *keys, const Batch *batch, KeyTag *tags,
				uint32 *hashes)
{
	int nrows = batch->nrows;

	if (keys->end - keys->first == 1 && keys->first->form_preserves_equality)
	{
		hash_single_key(*keys->first,
						batch->columns[keys->first->field.column], nrows, tags,
						hashes);
		return;
	}

	memset(hashes, 0, nrows * sizeof(uint32));
	for (const SortKey *next = keys->first; next < keys->end; next++)
	{
		SortKey key = *next;
		ColumnVector vector = batch->columns[key.field.column];

		for (int i = 0; i < nrows; i++)
			hashes[i] = hash_key(&key, &vector, i, hashes[i]);
	}
	for (int i = 0; i < nrows; i++)
		tags[i] = make_hashed_tag(hashes[i]);
}
