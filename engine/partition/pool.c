/*
 * pool.c
 *	  A size-limited allocator for chunks that are often replaced.
 *
 * Small chunks come from slabs, have no header, and are reused by exact
 * size.
 */
#include "postgres.h"

#include <sys/mman.h>

#include "engine/partition/pool.h"

#define MIN_SLAB_SIZE ((Size) 16 * 1024)
#define MAX_SLAB_SIZE ((Size) 32 * 1024 * 1024)

#define HUGE_PAGE_SIZE ((Size) 2 * 1024 * 1024)

/* Small pages cost a fault each, and then a TLB miss on most random reads. */
static void
prefer_huge_pages(char *memory, Size size)
{
#ifdef MADV_HUGEPAGE
	char *start = (char *) TYPEALIGN(HUGE_PAGE_SIZE, memory);
	char *end = (char *) TYPEALIGN_DOWN(HUGE_PAGE_SIZE, memory + size);

	if (start < end)
		(void) madvise(start, end - start, MADV_HUGEPAGE);
#endif
}

void *
pool_alloc_large(ChunkPool *pool, Size size)
{
	char *chunk;

	if (size > pool->limit - pool->used)
	{
		pool->is_exhausted = true;
		return NULL;
	}
	pool->used += size;
	chunk = MemoryContextAllocHuge(pool->memory, size + ROW_PADDING);
	prefer_huge_pages(chunk, size);
	return chunk;
}

void
pool_free_large(ChunkPool *pool, void *chunk, Size size)
{
	pfree(chunk);
	pool->used -= size;
}

bool
pool_add_slab(ChunkPool *pool)
{
	/* Slabs grow with the pool, but leave most of it for large chunks. */
	Size size = Min(2 * pool->used, (pool->limit - pool->used) / 16);
	char *slab;

	size = Min(Max(size, MIN_SLAB_SIZE), MAX_SLAB_SIZE);
	slab = pool_alloc_large(pool, size);
	if (slab == NULL)
		return false;
	pool->slab = slab;
	pool->slab_left = size;
	return true;
}
