/*
 * top_table.c
 *	  Resizes the top filter's hash table.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "engine/partition/top_table.h"

void
resize_top_table(TopTable *target, ChunkPool *pool, Size bucket_count)
{
	TopTable old = *target;
	TopTable table = {.size = bucket_count,
					  .chunk =
						  pool_alloc(pool, get_top_table_bytes(bucket_count))};

	if (table.chunk == NULL)
		return;
	table.buckets = (TopBucket *) TYPEALIGN(TOP_BUCKET_PAIR_SIZE, table.chunk);
	for (Size i = 0; i < bucket_count; i += TOP_TABLE_INITIAL_SIZE)
	{
		memset(&table.buckets[i], 0,
			   TOP_TABLE_INITIAL_SIZE * sizeof(TopBucket));
		CHECK_FOR_INTERRUPTS();
	}
	for (const TopBucket *bucket = old.buckets;
		 bucket < old.buckets + old.size; bucket++)
	{
		Size at;

		if (bucket->tail == 0)
			continue;
		at = get_home_bucket(table, get_key_tag_hash(get_bucket_tag(bucket)));
		while (table.buckets[at].tail != 0)
			at = at + 1 < bucket_count ? at + 1 : 0;
		table.buckets[at] = *bucket;
		CHECK_FOR_INTERRUPTS();
	}
	if (old.chunk != NULL)
		pool_free(pool, old.chunk, get_top_table_bytes(old.size));
	*target = table;
}
