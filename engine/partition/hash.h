/*
 * hash.h
 *	  Hashes the partition keys of a batch.
 */
#ifndef ROWNUM_PARTITION_HASH_H
#define ROWNUM_PARTITION_HASH_H

#include "engine/core/normalized_key.h"

/*
 * A row's partition keys in two words.  An exact tag contains a single key
 * of up to 15 bytes, so equal exact tags imply the same group.  Any other
 * tag contains only the hash, in the high half of "tail".  "tail" is never
 * 0.
 */
typedef struct KeyTag
{
	uint64 head;
	uint64 tail;
} KeyTag;

/* In the lowest byte of the tail, above the length of a string */
#define KEY_TAG_EXACT 0x10
#define KEY_TAG_NULL 0x20
#define KEY_TAG_HASHED 0x40

/*
 * Fills "tags" and "hashes" for each row of "batch".  May leak memory in
 * the current context.
 */
extern void hash_batch_keys(const SortKeyList *keys, const Batch *batch,
							KeyTag *tags, uint32 *hashes);

/* Returns the hash that hash_batch_keys() computed along with "tag". */
extern uint32 get_key_tag_hash(KeyTag tag);

static inline bool
is_exact_key_tag(KeyTag tag)
{
	return (tag.tail & KEY_TAG_EXACT) != 0;
}

#endif /* ROWNUM_PARTITION_HASH_H */
