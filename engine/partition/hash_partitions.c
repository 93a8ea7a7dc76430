/*
 * hash_partitions.c
 *	  Scatters rows by hash, and loads them one hash partition at a time.
 *
 * A hash partition is a list of blocks.  Once those exceed the memory
 * limit, or from the start in parallel operation, each hash partition
 * keeps one block and appends it to the temporary file whenever it fills.
 * There each block links to the previous one, so the metadata in memory
 * has a fixed size.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "engine/partition/group_sort.h"
#include "engine/partition/hash_partitions.h"

/* The input size that can be sorted within one core's cache */
#define IDEAL_PARTITION_SIZE ((Size) 384 * 1024)

/* More than this, and scattering misses the cache on every row. */
#define MAX_PARTITIONS 1024

#define MIN_BLOCK_SIZE ((Size) 4096)
#define MAX_BLOCK_SIZE ((Size) 16384)

/* Approximate ratio of sort memory to input text size */
#define EXPANSION 4

typedef struct RowBlock
{
	SpillBlockLink previous; /* in the file */
	struct RowBlock *next;	 /* in memory */
	uint32 length;			 /* with this header */
	uint32 nrows;
} RowBlock;

int
choose_hash_partition_count(double expected_bytes, Size memory)
{
	double size = (double) Min(IDEAL_PARTITION_SIZE, memory / EXPANSION);
	Size max_count = Min(MAX_PARTITIONS, memory / 2 / MIN_BLOCK_SIZE);
	int count = 1;

	while (count * size < expected_bytes && (Size) count * 2 <= max_count)
		count *= 2;
	return count;
}

void
hash_partitions_init(HashPartitionSet *partitions, int count, Size memory,
					 SpillFiles *spill)
{
	Assert(count > 0 && (count & (count - 1)) == 0);
	*partitions = (HashPartitionSet){
		.count = count,
		.items = palloc0(count * sizeof(HashPartition)),
		.chains = palloc0(count * sizeof(SpillChain)),
		.spill = spill,
		.block_size =
			Max(Min(memory / 2 / count, MAX_BLOCK_SIZE), MIN_BLOCK_SIZE),
		.limit = memory,
	};

	/* With small block sizes, requests are not rounded to a power of two. */
	partitions->memory = AllocSetContextCreate(
		CurrentMemoryContext, "rownum partitions", ALLOCSET_SMALL_SIZES);
}

void
hash_partitions_share(HashPartitionSet *partitions, SpillChain *chains)
{
	partitions->chains = chains;
	partitions->spilling = true;
}

static Size
get_block_cost(Size length, Size nrows)
{
	return length + nrows * GROUP_SORT_ROW_BYTES;
}

static void
close_last_block(HashPartition *partition)
{
	if (partition->last == NULL)
		return;
	partition->last->length = partition->free - (char *) partition->last;
	partition->last->nrows = partition->nrows;
}

static void
spill_block(HashPartitionSet *partitions, const HashPartition *partition,
			RowBlock *block)
{
	SpillFiles *spill = partitions->spill;
	SpillChain *chain = get_spill_chain(partitions, spill->self,
										(int) (partition - partitions->items));

	block->previous = chain->last;
	chain->last =
		(SpillBlockLink){get_spill_size(spill), block->length, block->nrows};
	chain->cost += get_block_cost(block->length, block->nrows);
	spill_append(spill, block, block->length);
}

static void
spill_partition(HashPartitionSet *partitions, HashPartition *partition)
{
	close_last_block(partition);
	for (RowBlock *block = partition->first; block != NULL;)
	{
		RowBlock *next = block->next;

		spill_block(partitions, partition, block);
		pfree(block);
		block = next;
	}
	*partition = (HashPartition){};
}

/* While spilling, a partition has one block at most. */
static void
release_block(HashPartitionSet *partitions, HashPartition *partition)
{
	if (partition->last != NULL)
		partitions->used -= partition->end - (char *) partition->last;
	spill_partition(partitions, partition);
}

static void
spill_everything(HashPartitionSet *partitions)
{
	if (!partitions->spilling && partitions->before_spill != NULL)
		partitions->before_spill(partitions->before_spill_argument);
	for (int i = 0; i < partitions->count; i++)
		spill_partition(partitions, &partitions->items[i]);
	MemoryContextReset(partitions->memory);
	partitions->spilling = true;
	partitions->used = 0;
}

static void
begin_block(HashPartition *partition, RowBlock *block, Size size)
{
	block->next = NULL;
	partition->last = block;
	partition->free = (char *) (block + 1);
	partition->end = (char *) block + size;
	partition->nrows = 0;
}

void
hash_partitions_extend(HashPartitionSet *partitions, HashPartition *partition,
					   Size size)
{
	RowBlock *block = partition->last;
	Size block_size = Max(partitions->block_size, sizeof(RowBlock) + size);

	close_last_block(partition);
	if (block != NULL && partitions->spilling)
	{
		if ((Size) (partition->end - (char *) block) == block_size)
		{
			spill_block(partitions, partition, block);
			begin_block(partition, block, block_size);
			return;
		}
		release_block(partitions, partition);
	}

	/* While spilling, only oversized blocks can exceed the limit. */
	if (!partitions->spilling)
		partitions->used += partition->nrows * GROUP_SORT_ROW_BYTES;
	if (partitions->used + block_size > partitions->limit)
		spill_everything(partitions);
	partitions->used += block_size;

	block =
		MemoryContextAllocHuge(partitions->memory, block_size + ROW_PADDING);
	if (partition->last == NULL)
		partition->first = block;
	else
		partition->last->next = block;
	begin_block(partition, block, block_size);
}

void
hash_partitions_add_all(HashPartitionSet *partitions, PackedRow **rows,
						int nrows)
{
	for (int i = 0; i < nrows; i++)
		hash_partitions_add(partitions, rows[i]);
}

void
hash_partitions_flush_before(HashPartitionSet *partitions,
							 const PackedRow *row)
{
	if (partitions->spilling &&
		partitions->flushed_count < get_hash_partition_index(partitions, row))
		release_block(partitions,
					  &partitions->items[partitions->flushed_count++]);
}

void
hash_partitions_end_input(HashPartitionSet *partitions)
{
	for (int i = 0; i < partitions->count; i++)
	{
		close_last_block(&partitions->items[i]);
		partitions->used += partitions->items[i].nrows * GROUP_SORT_ROW_BYTES;
	}
	if (partitions->spilling || partitions->used > partitions->limit)
		spill_everything(partitions);
	spill_flush(partitions->spill);
}

uint64
get_hash_partition_cost(const HashPartitionSet *partitions, int partition,
						int owner)
{
	uint64 cost = 0;

	for (int process = 0; process < partitions->spill->nprocesses; process++)
		if (owner == SPILL_ANY_OWNER || owner == process)
			cost += get_spill_chain(partitions, process, partition)->cost;
	return cost;
}

void
hash_partitions_unload(HashPartitionSet *partitions)
{
	if (partitions->load_buffer != NULL)
		pfree(partitions->load_buffer);
	partitions->load_buffer = NULL;
	partitions->load_buffer_size = 0;
}

static void
reserve_load_buffer(HashPartitionSet *partitions, Size size)
{
	if (partitions->load_buffer != NULL &&
		size <= partitions->load_buffer_size)
		return;
	hash_partitions_unload(partitions);
	partitions->load_buffer =
		MemoryContextAllocHuge(partitions->memory, size + ROW_PADDING);
	partitions->load_buffer_size = size;
}

static void
add_entries(LoadedRows *load, RowBlock *blocks)
{
	SortEntry *entry = load->entries + load->count;

	for (RowBlock *block = blocks; block != NULL; block = block->next)
	{
		char *at = (char *) (block + 1);

		for (SortEntry *end = entry + block->nrows; entry < end; entry++)
		{
			PackedRow *row = (PackedRow *) at;

			*entry = (SortEntry){row->hash, row};
			at += get_row_size(row);
		}
		CHECK_FOR_INTERRUPTS();
	}
	load->count = entry - load->entries;
}

LoadedRows
hash_partitions_view(HashPartitionSet *partitions, int first, int count)
{
	HashPartition *items = partitions->items + first;
	LoadedRows load = {};
	Size nrows = 0;

	Assert(!partitions->spilling);
	for (int i = 0; i < count; i++)
		for (RowBlock *block = items[i].first; block != NULL;
			 block = block->next)
			nrows += block->nrows;
	reserve_load_buffer(partitions, nrows * GROUP_SORT_ROW_BYTES);
	load.entries = (SortEntry *) partitions->load_buffer;
	for (int i = 0; i < count; i++)
		add_entries(&load, items[i].first);
	return load;
}

LoadedRows
hash_partitions_load(HashPartitionSet *partitions, int partition, int owner,
					 Size memory)
{
	Size size =
		Min(get_hash_partition_cost(partitions, partition, owner), memory);
	RowBlock *blocks = NULL;
	LoadedRows load = {};
	Size used = 0;
	Size top = MAXALIGN(size);

	/* Blocks fill the buffer backwards, which restores their order. */
	for (int process = 0; process < partitions->spill->nprocesses; process++)
	{
		SpillChain *chain = get_spill_chain(partitions, process, partition);

		while ((owner == SPILL_ANY_OWNER || owner == process) &&
			   chain->last.length > 0)
		{
			Size cost = get_block_cost(chain->last.length, chain->last.nrows);
			RowBlock *block;

			if (blocks == NULL)
			{
				top = Max(top, cost);
				reserve_load_buffer(partitions, top);
			}
			else if (used + cost > size)
				break;
			top -= chain->last.length;
			block = (RowBlock *) (partitions->load_buffer + top);
			spill_read(partitions->spill, process, chain->last.offset, block,
					   chain->last.length);
			block->next = blocks;
			blocks = block;
			used += cost;
			chain->last = block->previous;
			chain->cost -= cost;
		}
	}
	load.entries = (SortEntry *) partitions->load_buffer;
	add_entries(&load, blocks);
	return load;
}
