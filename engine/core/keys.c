/*
 * keys.c
 *	  Selects the hash function, comparator and normalized form of each
 *	  key.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"
#include "utils/pg_locale.h"
#include "utils/typcache.h"

#include "base/catalog.h"
#include "engine/core/keys.h"

static SortSupport
prepare_order(const EngineKey *definition, bool abbreviate)
{
	SortSupport order = palloc0(sizeof(SortSupportData));

	order->ssup_cxt = CurrentMemoryContext;
	order->ssup_collation = definition->collation;
	order->ssup_nulls_first = definition->nulls_first;
	order->abbreviate = abbreviate;
	PrepareSortSupportFromOrderingOp(definition->sortop, order);
	return order;
}

/* Returns the type's hash function if it agrees with the key's equality. */
static Oid
find_hash_function(const EngineKey *definition, Oid type)
{
	TypeCacheEntry *entry =
		lookup_type_cache(type, TYPECACHE_EQ_OPR | TYPECACHE_HASH_PROC);

	if (entry->eq_opr !=
		get_equality_op_for_ordering_op(definition->sortop, NULL))
		return InvalidOid;
	return entry->hash_proc;
}

static void
set_normalized_form(SortKey *key, NormalizedForm form, bool preserves_equality,
					bool preserves_order)
{
	key->form = form;
	key->form_preserves_equality = preserves_equality;
	key->form_preserves_order = preserves_order;
}

static void
choose_normalized_form(SortKey *key, const EngineKey *definition)
{
	Oid type;
	Oid right_type;
	TypeCacheEntry *entry;

	/* Normalized keys reproduce only the type's default order. */
	op_input_types(definition->sortop, &type, &right_type);
	entry = lookup_type_cache(type, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
	if (definition->sortop != entry->lt_opr &&
		definition->sortop != entry->gt_opr)
		return;

	switch (type)
	{
		case BOOLOID:
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case MONEYOID:
		case DATEOID:
		case TIMEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			set_normalized_form(key, NORMALIZED_INTEGER, true, true);
			break;
		case ANYENUMOID:
			set_normalized_form(key, NORMALIZED_INTEGER, true, false);
			break;
		case FLOAT4OID:
		case FLOAT8OID:
			set_normalized_form(key, NORMALIZED_FLOAT, true, true);
			break;
		case NUMERICOID:
			key->abbreviation = prepare_order(definition, true);
			set_normalized_form(key, NORMALIZED_NUMERIC, false, false);
			break;
		case BYTEAOID:
		case UUIDOID:
			set_normalized_form(key, NORMALIZED_BYTES, true, true);
			break;
		case TEXTOID:
			set_normalized_form(
				key, NORMALIZED_BYTES,
				get_collation_isdeterministic(definition->collation),
				lc_collate_is_c(definition->collation));
			break;
		default:
			if (key->field.length == -1 && is_string_type(type))
				set_normalized_form(key, NORMALIZED_BYTES, false, false);
			break;
	}
}

void
init_sort_key(SortKey *key, const EngineKey *definition, Oid type,
			  const RowLayout *layout)
{
	Oid hash_function = find_hash_function(definition, type);

	key->field = *get_row_field(layout, definition->column);
	key->order = prepare_order(definition, false);
	choose_normalized_form(key, definition);
	if (OidIsValid(hash_function))
	{
		key->hash = palloc(sizeof(FmgrInfo));
		fmgr_info(hash_function, key->hash);
	}
}

/* Keys may share a bit, as disabling normalization affects only speed. */
static uint64
get_key_bit(const SortKeyList *keys, const SortKey *key)
{
	return UINT64CONST(1) << ((key - keys->first) % 64);
}

uint64
find_toasted_keys(const SortKeyList *keys, const Batch *batch)
{
	uint64 mask = 0;

	for (const SortKey *key = keys->first; key < keys->end; key++)
	{
		const ColumnVector *vector = &batch->columns[key->field.column];
		uint32 lengths = 0;

		if (vector->typlen > 0 || !vector->keeps_toast)
			continue;
		for (int row = 0; row < batch->nrows; row++)
			lengths |= vector->nulls[row] ? 0 : vector->lengths[row];
		if (lengths & LENGTH_TOASTED)
			mask |= get_key_bit(keys, key);
	}
	return mask;
}

void
disable_key_normalization(const SortKeyList *keys, uint64 mask)
{
	for (const SortKey *key = keys->first; key < keys->end; key++)
		if (mask & get_key_bit(keys, key))
			set_normalized_form(unconstify(SortKey *, key), NORMALIZED_NONE,
								false, false);
}
