/*
 * keys.h
 *	  The hash function, comparator and normalized form of each key.
 */
#ifndef ROWNUM_CORE_KEYS_H
#define ROWNUM_CORE_KEYS_H

#include "fmgr.h"
#include "utils/sortsupport.h"

#include "engine/core/row.h"
#include "engine/core/types.h"

/*
 * The form of a normalized key: a 64-bit word or a byte string that sorts
 * much faster than the type's comparator does.
 */
typedef enum NormalizedForm
{
	NORMALIZED_NONE,
	NORMALIZED_INTEGER,
	NORMALIZED_FLOAT,
	NORMALIZED_NUMERIC,
	NORMALIZED_BYTES
} NormalizedForm;

typedef struct SortKey
{
	RowField field;
	NormalizedForm form;
	bool form_preserves_equality;
	bool form_preserves_order; /* otherwise it approximates the order */
	FmgrInfo *hash;			   /* NULL if the type has none */
	SortSupport order;
	SortSupport abbreviation; /* for NORMALIZED_NUMERIC */
} SortKey;

/* Keys, most significant first.  Row positions break ties. */
typedef struct SortKeyList
{
	const SortKey *first;
	const SortKey *end;
	bool later_first;
} SortKeyList;

/*
 * Initializes the zeroed "key" from "definition", for a column of "type"
 * in "layout".  Allocates in the current memory context.
 */
extern void init_sort_key(SortKey *key, const EngineKey *definition, Oid type,
						  const RowLayout *layout);

/* Returns a mask of the "keys" that have a toasted value in "batch". */
extern uint64 find_toasted_keys(const SortKeyList *keys, const Batch *batch);

/*
 * Makes the keys in "mask" use their type's comparator, which detoasts
 * values on demand.  The order is the same, so sorted rows stay sorted.
 */
extern void disable_key_normalization(const SortKeyList *keys, uint64 mask);

#endif /* ROWNUM_CORE_KEYS_H */
