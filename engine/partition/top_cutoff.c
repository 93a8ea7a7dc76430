/*
 * top_cutoff.c
 *	  Compares a batch with its groups' top-N cutoffs, before it is
 *	  encoded.
 *
 * Which rows are excluded is unpredictable, so this works in branch-free
 * passes.
 */
#include "postgres.h"

#include "engine/partition/top_cutoff.h"

/* A NULL gets the highest score, so the cutoff never excludes it. */
static void
compute_scores(SortKey key, ColumnVector vector, int nrows, uint64 *scores)
{
	SortSupportData order = *key.order;

	key.order = &order;
	for (int row = 0; row < nrows; row++)
		scores[row] = vector.nulls[row]
						  ? PG_UINT64_MAX
						  : compute_top_score(
								&key, get_vector_prefix(&key, &vector, row));
}

/*
 * Finds each row's bucket, or a free one.  A cache miss takes as long as a
 * hundred probes, so all buckets are prefetched first.
 */
static void
find_buckets(TopTable table, const KeyTag *tags, const uint32 *hashes,
			 int nrows, TopBucket **buckets)
{
	static TopBucket free_bucket = {};
	bool is_overflow[BATCH_MAX_ROWS];
	uint16 overflow_rows[BATCH_MAX_ROWS];
	int overflow_count;

	for (int row = 0; row < nrows; row++)
	{
		buckets[row] = &table.buckets[get_home_bucket(table, hashes[row])];
		__builtin_prefetch(buckets[row]);
	}
	for (int row = 0; row < nrows; row++)
	{
		TopBucket *pair = buckets[row];
		bool is_first = bucket_matches_tag(&pair[0], tags[row]);

		is_overflow[row] = !is_first &
						   !bucket_matches_tag(&pair[1], tags[row]) &
						   (pair[1].tail != 0);
		buckets[row] = pair + !is_first;
	}
	overflow_count =
		list_flagged_rows(is_overflow, true, nrows, overflow_rows);
	for (int i = 0; i < overflow_count; i++)
		__builtin_prefetch(buckets[overflow_rows[i]] + 1);
	for (int i = 0; i < overflow_count; i++)
	{
		int row = overflow_rows[i];
		TopBucket *bucket = find_top_bucket(table, tags[row], hashes[row]);

		buckets[row] = bucket != NULL ? bucket : &free_bucket;
	}
}

/*
 * Clears "is_dropped" for each of "candidates" whose key is not bitwise
 * equal to its bucket's.  top_filter_add() handles keys that are equal
 * otherwise.
 */
static void
recheck_key(SortKey key, ColumnVector vector, const uint16 *candidates,
			int count, TopBucket *const *buckets, bool *is_dropped)
{
	for (int i = 0; i < count; i++)
	{
		int row = candidates[i];
		const PackedRow *key_row = buckets[row]->key_row;
		bool is_null = row_is_null(key_row, &key.field);
		Datum value = get_row_datum(key_row, &key.field);

		if (unlikely(is_null | vector.nulls[row]))
			is_dropped[row] &= is_null == vector.nulls[row];
		else if (key.field.by_value)
			is_dropped[row] &= value == vector.values[row];
		else
			is_dropped[row] &= padded_bytes_equal(
				get_key_bytes(&key, value), get_vector_bytes(&vector, row));
	}
}

void
apply_top_cutoffs(const WindowKeys *window, const TopTable *table,
				  const Batch *batch, const KeyTag *tags, const uint32 *hashes,
				  TopBucket **buckets, SelectionVector *selected)
{
	const SortKey *order = window->order.first;
	const int nrows = batch->nrows;
	uint64 scores[BATCH_MAX_ROWS];
	uint16 candidates[BATCH_MAX_ROWS];
	bool is_dropped[BATCH_MAX_ROWS];
	bool needs_recheck[BATCH_MAX_ROWS];
	int candidate_count = 0;
	int nkept;

	/* This tells the compiler that the loops initialize the arrays. */
	if (nrows <= 0)
		pg_unreachable();
	find_buckets(*table, tags, hashes, nrows, buckets);
	if (has_top_cutoffs(window))
		compute_scores(*order, batch->columns[order->field.column], nrows,
					   scores);
	else
		memset(scores, 0xff, nrows * sizeof(uint64));
	for (int row = 0; row < nrows; row++)
	{
		is_dropped[row] = scores[row] < buckets[row]->cutoff;
		needs_recheck[row] = is_dropped[row] & !is_exact_key_tag(tags[row]);
	}
	if (memchr(needs_recheck, true, nrows) != NULL)
		candidate_count =
			list_flagged_rows(needs_recheck, true, nrows, candidates);

	for (int i = 0; i < candidate_count; i++)
		prefetch_row_keys(buckets[candidates[i]]->key_row);
	for (const SortKey *key = window->partition.first;
		 key < window->partition.end; key++)
		recheck_key(*key, batch->columns[key->field.column], candidates,
					candidate_count, buckets, is_dropped);

	nkept = list_flagged_rows(is_dropped, false, nrows, selected->rows);
	for (int i = 0; i < nkept; i++)
	{
		const TopBucket *bucket = buckets[selected->rows[i]];

		prefetch_row_keys(bucket->first_row);
		if (bucket->tail & KEY_TAG_HASHED)
			prefetch_row_keys(bucket->key_row);
	}
	selected->count = nkept;
}
