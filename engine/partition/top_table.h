/*
 * top_table.h
 *	  The top filter's open-addressing hash table of groups.
 */
#ifndef ROWNUM_PARTITION_TOP_TABLE_H
#define ROWNUM_PARTITION_TOP_TABLE_H

#include "engine/partition/hash.h"
#include "engine/partition/pool.h"

#define TOP_TABLE_INITIAL_SIZE 64
#define TOP_TABLE_MAX_PROBES 32

/* Buckets are probed in pairs; a pair fills a cache line. */
#define TOP_BUCKET_PAIR_SIZE (2 * sizeof(TopBucket))

typedef struct TopGroup
{
	int count;
	int capacity;
	PackedRow *rows[FLEXIBLE_ARRAY_MEMBER]; /* in sort order */
} TopGroup;

typedef struct TopBucket
{
	union
	{
		uint64 head;		/* of an exact tag */
		PackedRow *key_row; /* otherwise a row that has the keys */
	};
	uint64 tail;   /* of the tag; 0 in a free bucket */
	uint64 cutoff; /* rows with a lower compute_top_score() are dropped */
	union
	{
		PackedRow *first_row; /* where the top is 1 */
		TopGroup *group;
	};
} TopBucket;

typedef struct TopTable
{
	TopBucket *buckets;
	Size size;	 /* a multiple of TOP_TABLE_INITIAL_SIZE */
	void *chunk; /* the allocation that contains "buckets" */
} TopTable;

/*
 * Rehashes "target" into "bucket_count" buckets from "pool".  Leaves it
 * unchanged at the pool's limit.
 */
extern void resize_top_table(TopTable *target, ChunkPool *pool,
							 Size bucket_count);

static inline KeyTag
get_bucket_tag(const TopBucket *bucket)
{
	return (KeyTag) {bucket->head, bucket->tail};
}

/* Buckets are in hash order, like the hash partitions. */
static inline Size
get_home_bucket(TopTable table, uint32 hash)
{
	return (hash * table.size >> 33) * 2;
}

static inline Size
get_next_bucket_pair(TopTable table, Size at)
{
	return at + 2 < table.size ? at + 2 : 0;
}

static inline bool
bucket_matches_tag(const TopBucket *bucket, KeyTag tag)
{
	uint64 head_mask = -(uint64) is_exact_key_tag(tag);

	return ((bucket->tail ^ tag.tail) |
			((bucket->head ^ tag.head) & head_mask)) == 0;
}

/*
 * Returns the bucket that has "tag", or else a free one for it, or NULL
 * after TOP_TABLE_MAX_PROBES.  The choice within a pair is unpredictable, so
 * it is branch-free.
 */
static inline TopBucket *
find_top_bucket(TopTable table, KeyTag tag, uint32 hash)
{
	Size at = get_home_bucket(table, hash);

	for (int probes = 0; probes < TOP_TABLE_MAX_PROBES; probes += 2)
	{
		TopBucket *bucket = &table.buckets[at];

		bucket += !bucket_matches_tag(bucket, tag) & (bucket->tail != 0);
		if (likely(bucket_matches_tag(bucket, tag) | (bucket->tail == 0)))
			return bucket;
		at = get_next_bucket_pair(table, at);
	}
	return NULL;
}

static inline Size
get_top_table_bytes(Size bucket_count)
{
	return bucket_count * sizeof(TopBucket) + TOP_BUCKET_PAIR_SIZE;
}

#endif /* ROWNUM_PARTITION_TOP_TABLE_H */
