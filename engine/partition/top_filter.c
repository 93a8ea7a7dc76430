/*
 * top_filter.c
 *	  Drops input rows that cannot be among their group's top N.
 *
 * A hash table holds the first N rows of each group so far, and one
 * comparison with the Nth excludes most rows.  The filter need not be
 * complete: the group sort applies the limit again, so emitting a row to
 * the hash partitions is always correct.  The filter emits rows for which
 * it has no memory, rows whose keys collide, and the unbounded ties of
 * rank and dense rank.  It holds the groups that it saw first, which
 * include the frequent ones.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "engine/partition/top_cutoff.h"
#include "engine/partition/top_filter.h"

/* Prefetch distance, in buckets */
#define PREFETCH_DISTANCE 24

/*
 * Up to CACHED_GROUPS groups fit in the cache and are always accepted.
 * More are accepted while the estimated total is at most MAX_GROUPS,
 * beyond which scattering every row is as fast.
 */
#define CACHED_GROUPS 65536
#define MAX_GROUPS (2 * 1024 * 1024)

/*
 * A filter that accepts no new groups and absorbs under a quarter of
 * SAMPLE_ROWS rows costs more than it saves.  The next BYPASS_ROWS rows
 * bypass it.
 */
#define SAMPLE_ROWS 8192
#define BYPASS_ROWS (15 * SAMPLE_ROWS)

struct TopFilter
{
	const WindowKeys *window;
	HashPartitionSet *output;
	ChunkPool pool;
	TopTable table;
	int64 ngroups;
	int64 expected_groups; /* the total, estimated from the last sample */
	bool accepts_groups;
	bool was_full;

	/* Indexed by row of the current batch; invalid once a group is added */
	TopBucket *found[BATCH_MAX_ROWS];

	int sampled_rows; /* rows in this sample; negative while bypassed */
	int missed_rows;  /* sampled rows whose group was not in the table */
	int emitted_rows; /* sampled rows that were emitted */
};

/*
 * Page faults are costly, so a large table grows to its expected size at
 * once.
 */
static void
grow_table(TopFilter *filter)
{
	Size size = filter->table.size * 2;
	Size expected_size =
		TYPEALIGN(TOP_TABLE_INITIAL_SIZE, filter->expected_groups * 2);
	Size available = (filter->pool.limit - filter->pool.used) / 2;

	if (filter->ngroups > CACHED_GROUPS / 2 && expected_size > size &&
		get_top_table_bytes(expected_size) < available)
		size = expected_size;
	resize_top_table(&filter->table, &filter->pool, size);
}

TopFilter *
top_filter_begin(const WindowKeys *window, HashPartitionSet *output,
				 Size memory)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "rownum top", ALLOCSET_SMALL_SIZES);
	TopFilter *filter = MemoryContextAllocZero(context, sizeof(TopFilter));

	filter->window = window;
	filter->output = output;
	filter->pool.memory = context;
	filter->pool.limit = memory;
	filter->accepts_groups = true;
	resize_top_table(&filter->table, &filter->pool, TOP_TABLE_INITIAL_SIZE);
	return filter;
}

static inline Size
get_group_size(int capacity)
{
	return offsetof(TopGroup, rows) + capacity * sizeof(PackedRow *);
}

/* Returns a group's rows, and their number in *count. */
static inline PackedRow **
get_buffered_rows(const TopFilter *filter, TopBucket *bucket, int *count)
{
	*count = filter->window->top == 1 ? 1 : bucket->group->count;
	return filter->window->top == 1 ? &bucket->first_row : bucket->group->rows;
}

/* Updates "bucket" for a group of "count" rows that ends with "last". */
static inline void
update_cutoff(const TopFilter *filter, TopBucket *bucket, PackedRow *last,
			  int count)
{
	const SortKey *key = filter->window->order.first;

	if (!is_exact_key_tag(get_bucket_tag(bucket)))
		bucket->key_row = last;
	bucket->cutoff = 0;
	if (has_top_cutoffs(filter->window) && count == filter->window->top &&
		!row_is_null(last, &key->field))
		bucket->cutoff = compute_top_score(
			key, get_key_prefix(key, get_row_datum(last, &key->field)));
}

static inline PackedRow *
copy_row(TopFilter *filter, const PackedRow *row)
{
	PackedRow *copy = pool_alloc(&filter->pool, get_row_size(row));

	return copy == NULL ? NULL : memcpy(copy, row, get_row_size(row));
}

/* Enlarges "old", which may be NULL.  Returns NULL at the memory limit. */
static TopGroup *
enlarge_group(TopFilter *filter, TopGroup *old)
{
	int count = old == NULL ? 0 : old->count;
	int capacity = (int) Min(Max(count, 1) * 4, filter->window->top);
	TopGroup *group = pool_alloc(&filter->pool, get_group_size(capacity));

	if (group == NULL)
		return NULL;
	group->count = count;
	group->capacity = capacity;
	if (old != NULL)
	{
		memcpy(group->rows, old->rows, count * sizeof(PackedRow *));
		pool_free(&filter->pool, old, get_group_size(old->capacity));
	}
	return group;
}

static inline bool
add_group(TopFilter *filter, TopBucket *bucket, KeyTag tag,
		  const PackedRow *row)
{
	PackedRow *copy;

	filter->missed_rows++;
	if (!filter->accepts_groups || filter->pool.is_exhausted ||
		(copy = copy_row(filter, row)) == NULL)
		return false;
	if (filter->window->top == 1)
		bucket->first_row = copy;
	else if ((bucket->group = enlarge_group(filter, NULL)) != NULL)
		bucket->group->rows[bucket->group->count++] = copy;
	else
		return false;
	bucket->head = tag.head;
	bucket->tail = tag.tail;
	update_cutoff(filter, bucket, copy, 1);

	/* Small tables are sparse for speed; large ones are costly to clear. */
	filter->ngroups++;
	if ((Size) filter->ngroups >
		filter->table.size / 8 * (filter->ngroups < CACHED_GROUPS / 4 ? 3 : 5))
		grow_table(filter);
	return true;
}

/* Inserts "row" into its group.  Returns false if it must be emitted. */
static pg_attribute_always_inline bool
insert_row(TopFilter *filter, TopBucket *bucket, const PackedRow *row)
{
	const WindowKeys *window = filter->window;
	int count;
	PackedRow **rows = get_buffered_rows(filter, bucket, &count);
	PackedRow *evicted = count == window->top ? rows[--count] : NULL;
	PackedRow *copy;
	int low = 0;
	int high = count;

	while (low < high)
	{
		int middle = (low + high) / 2;
		int order = compare_rows_by_keys(&window->order, row, rows[middle]);

		/* For dense rank, the buffered rows represent N distinct values. */
		if (order == 0 && window->top_by == RANKING_DENSE_RANK)
			return false;
		if (order == 0 ? position_precedes(&window->order, row, rows[middle])
					   : order < 0)
			high = middle;
		else
			low = middle + 1;
	}

	if (evicted == NULL && count == bucket->group->capacity)
	{
		TopGroup *enlarged = enlarge_group(filter, bucket->group);

		if (enlarged == NULL)
			return false;
		bucket->group = enlarged;
		rows = enlarged->rows;
	}
	copy = copy_row(filter, row);
	if (copy == NULL)
		return false;
	if (low < count)
		memmove(rows + low + 1, rows + low,
				(count - low) * sizeof(PackedRow *));
	rows[low] = copy;
	update_cutoff(filter, bucket, rows[count], count + 1);

	if (evicted == NULL)
		bucket->group->count++;
	else
	{
		if (window->top_by == RANKING_RANK &&
			rows_equal_by_keys(&window->order, evicted, rows[count]))
			hash_partitions_add(filter->output, evicted);
		pool_free(&filter->pool, evicted, get_row_size(evicted));
	}
	return true;
}

/* Buffers or drops "row".  Returns false if it must be emitted. */
static pg_attribute_always_inline bool
absorb_row(TopFilter *filter, TopBucket *bucket, KeyTag tag,
		   const PackedRow *row)
{
	const WindowKeys *window = filter->window;
	PackedRow **rows;
	int count;

	if (bucket == NULL)
		return false;
	if (bucket->tail == 0)
		return add_group(filter, bucket, tag, row);
	if (!is_exact_key_tag(tag) &&
		!rows_equal_by_keys(&window->partition, row, bucket->key_row))
		return false;

	rows = get_buffered_rows(filter, bucket, &count);
	if (count == window->top)
	{
		const PackedRow *last = rows[count - 1];
		int order = compare_rows_by_keys(&window->order, row, last);

		if (order == 0 && window->top_by != RANKING_ROW_NUMBER)
			return false;
		if (order == 0 ? position_precedes(&window->order, last, row)
					   : order > 0)
			return true;
	}
	return insert_row(filter, bucket, row);
}

void
top_filter_select(TopFilter *filter, const Batch *batch, const KeyTag *tags,
				  const uint32 *hashes, SelectionVector *selected)
{
	if (filter->sampled_rows < 0 || batch->nrows <= 0)
		return;
	apply_top_cutoffs(filter->window, &filter->table, batch, tags, hashes,
					  filter->found, selected);
	filter->sampled_rows += batch->nrows - selected->count;
}

static void
end_sample(TopFilter *filter)
{
	int64 found = filter->sampled_rows - filter->missed_rows;
	bool should_bypass;

	filter->expected_groups =
		filter->ngroups * filter->sampled_rows / Max(found, 1);
	if (filter->expected_groups > MAX_GROUPS)
		filter->expected_groups = 0;
	filter->accepts_groups =
		!filter->pool.is_exhausted &&
		(filter->ngroups < CACHED_GROUPS || filter->expected_groups > 0);
	filter->was_full |= !filter->accepts_groups;
	should_bypass = !filter->accepts_groups &&
					filter->emitted_rows > filter->sampled_rows / 4 * 3;
	filter->sampled_rows = should_bypass ? -BYPASS_ROWS : 0;
	filter->missed_rows = filter->emitted_rows = 0;
}

void
top_filter_add(TopFilter *filter, const KeyTag *tags,
			   const SelectionVector *selected, PackedRow **rows)
{
	bool is_known[BATCH_MAX_ROWS];
	uint16 order[BATCH_MAX_ROWS + 1];
	int nknown;

	if (filter->sampled_rows < 0)
	{
		hash_partitions_add_all(filter->output, rows, selected->count);
		filter->sampled_rows = Min(filter->sampled_rows + selected->count, 0);
		return;
	}

	/* Process known groups first, while their bucket pointers are valid. */
	for (int i = 0; i < selected->count; i++)
		is_known[i] = filter->found[selected->rows[i]]->tail != 0;
	nknown = list_flagged_rows(is_known, true, selected->count, order);
	list_flagged_rows(is_known, false, selected->count, order + nknown);
	for (int index = 0; index < selected->count; index++)
	{
		const PackedRow *row = rows[order[index]];
		int batch_row = selected->rows[order[index]];
		TopBucket *bucket =
			index < nknown
				? filter->found[batch_row]
				: find_top_bucket(filter->table, tags[batch_row], row->hash);

		if (!absorb_row(filter, bucket, tags[batch_row], row))
		{
			hash_partitions_add(filter->output, row);
			filter->emitted_rows++;
		}
		CHECK_FOR_INTERRUPTS();
	}
	filter->sampled_rows += selected->count;
	if (filter->sampled_rows >= SAMPLE_ROWS)
		end_sample(filter);
}

bool
top_filter_end(TopFilter *filter)
{
	const TopTable table = filter->table;
	bool accepted_all_groups = !filter->was_full;
	Size ngroups = 0;

	for (Size i = 0; i < table.size; i++)
	{
		table.buckets[ngroups] = table.buckets[i];
		ngroups += table.buckets[i].tail != 0;
	}
	for (Size i = 0; i < ngroups; i++)
	{
		int count;
		PackedRow **rows =
			get_buffered_rows(filter, &table.buckets[i], &count);

		prefetch_row_keys(
			table.buckets[Min(i + PREFETCH_DISTANCE, ngroups - 1)].first_row);
		hash_partitions_flush_before(filter->output, rows[0]);
		for (int j = 0; j < count; j++)
			hash_partitions_add(filter->output, rows[j]);
		CHECK_FOR_INTERRUPTS();
	}
	MemoryContextDelete(filter->pool.memory);
	return accepted_all_groups;
}
