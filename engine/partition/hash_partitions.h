/*
 * hash_partitions.h
 *	  Scatters rows by hash, and loads them one hash partition at a time.
 */
#ifndef ROWNUM_PARTITION_HASH_PARTITIONS_H
#define ROWNUM_PARTITION_HASH_PARTITIONS_H

#include "engine/partition/sort.h"
#include "engine/partition/spill.h"

/* A block's location in a file; a length of 0 ends a chain */
typedef struct SpillBlockLink
{
	uint64 offset;
	uint32 length;
	uint32 nrows;
} SpillBlockLink;

/* The blocks of one hash partition that one process spilled, last first */
typedef struct SpillChain
{
	SpillBlockLink last;
	uint64 cost; /* bytes of memory needed to sort them all */

	/* If the process has sorted them, the location of its SortedRun array */
	uint64 runs_offset;
	int nruns;
	uint64 runs_cost;
} SpillChain;

typedef struct HashPartition
{
	struct RowBlock *first; /* blocks in memory */
	struct RowBlock *last;
	char *free; /* in the last */
	char *end;
	uint32 nrows; /* in the last */
} HashPartition;

typedef struct HashPartitionSet
{
	int count; /* a power of two */
	HashPartition *items;
	SpillChain *chains; /* by process, then partition */
	SpillFiles *spill;
	MemoryContext memory;
	Size block_size;
	Size used; /* bytes for the blocks in memory and for sorting them */
	Size limit;
	bool spilling;
	int flushed_count; /* see hash_partitions_flush_before() */

	char *load_buffer; /* for sort entries and loaded blocks */
	Size load_buffer_size;

	/* If set, this is called before anything is written to the file. */
	void (*before_spill)(void *argument);
	void *before_spill_argument;
} HashPartitionSet;

/* Rows in memory, as input for sort_rows_by_group() */
typedef struct LoadedRows
{
	SortEntry *entries;
	Size count;
} LoadedRows;

/* As "owner", selects the blocks of all processes. */
#define SPILL_ANY_OWNER (-1)

/* Returns the hash partition count, a power of two, for the input size. */
extern int choose_hash_partition_count(double expected_bytes, Size memory);

/* Initializes "count" hash partitions that spill beyond "memory" bytes. */
extern void hash_partitions_init(HashPartitionSet *partitions, int count,
								 Size memory, SpillFiles *spill);

/* Makes all rows spill, and tracks their blocks in the shared "chains". */
extern void hash_partitions_share(HashPartitionSet *partitions,
								  SpillChain *chains);

/* Makes space for a row of "size" bytes at the end of "partition". */
extern void hash_partitions_extend(HashPartitionSet *partitions,
								   HashPartition *partition, Size size);

/* Copies each of "rows" to its hash partition. */
extern void hash_partitions_add_all(HashPartitionSet *partitions,
									PackedRow **rows, int nrows);

/*
 * While spilling, writes out the next hash partition if it precedes that
 * of "row".  If the last rows arrive roughly in hash order, they then all
 * reuse one cached block.
 */
extern void hash_partitions_flush_before(HashPartitionSet *partitions,
										 const PackedRow *row);

/* Makes the rows loadable.  No row may be added afterwards. */
extern void hash_partitions_end_input(HashPartitionSet *partitions);

/*
 * Returns the bytes needed to sort the spilled rows of "partition" that
 * process "owner" wrote and that are not yet loaded.
 */
extern uint64 get_hash_partition_cost(const HashPartitionSet *partitions,
									  int partition, int owner);

/*
 * Returns the rows of "count" hash partitions from "first" on, valid until
 * the next load.  Nothing may have spilled.
 */
extern LoadedRows hash_partitions_view(HashPartitionSet *partitions, int first,
									   int count);

/*
 * Loads as many of the blocks that "owner" spilled of "partition" as fit
 * in "memory" bytes, and at least one, valid until the next load.  Call it
 * again while get_hash_partition_cost() is positive.
 */
extern LoadedRows hash_partitions_load(HashPartitionSet *partitions,
									   int partition, int owner, Size memory);

/* Frees the rows that were last loaded. */
extern void hash_partitions_unload(HashPartitionSet *partitions);

static inline SpillChain *
get_spill_chain(const HashPartitionSet *partitions, int process, int partition)
{
	return &partitions->chains[process * partitions->count + partition];
}

static inline int
get_hash_partition_index(const HashPartitionSet *partitions,
						 const PackedRow *row)
{
	return (int) (((uint64) row->hash * partitions->count) >> 32);
}

static inline void
hash_partitions_add(HashPartitionSet *partitions, const PackedRow *row)
{
	HashPartition *partition =
		&partitions->items[get_hash_partition_index(partitions, row)];
	Size size = get_row_size(row);

	if (unlikely(size > (Size) (partition->end - partition->free)))
		hash_partitions_extend(partitions, partition, size);
	copy_padded(partition->free, (const char *) row, size);
	partition->free += size;
	partition->nrows++;

	/* The hardware prefetcher cannot track this many streams. */
	__builtin_prefetch(partition->free + 64, 1);
}

#endif /* ROWNUM_PARTITION_HASH_PARTITIONS_H */
