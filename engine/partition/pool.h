/*
 * pool.h
 *	  A size-limited allocator for chunks that are often replaced.
 */
#ifndef ROWNUM_PARTITION_POOL_H
#define ROWNUM_PARTITION_POOL_H

#include "engine/core/row.h"

#define POOL_MAX_SMALL_CHUNK ((Size) 1024)

typedef struct ChunkPool
{
	MemoryContext memory;
	Size limit;
	Size used;
	bool is_exhausted;

	char *slab;
	Size slab_left;
	void
		*free_chunks[POOL_MAX_SMALL_CHUNK / MAXIMUM_ALIGNOF + 1]; /* by size */
} ChunkPool;

/* Allocates "size" bytes outside the slabs.  Returns NULL at the limit. */
extern void *pool_alloc_large(ChunkPool *pool, Size size);

/* Frees a chunk of "size" bytes from pool_alloc_large(). */
extern void pool_free_large(ChunkPool *pool, void *chunk, Size size);

/* Starts a new slab.  Returns false at the limit. */
extern bool pool_add_slab(ChunkPool *pool);

/*
 * Allocates "size" bytes, which must be MAXALIGNed, followed by
 * ROW_PADDING readable bytes.  Returns NULL at the pool's limit.
 */
static inline void *
pool_alloc(ChunkPool *pool, Size size)
{
	void *chunk;

	Assert(size == MAXALIGN(size));
	if (unlikely(size > POOL_MAX_SMALL_CHUNK))
		return pool_alloc_large(pool, size);
	chunk = pool->free_chunks[size / MAXIMUM_ALIGNOF];
	if (chunk != NULL)
	{
		pool->free_chunks[size / MAXIMUM_ALIGNOF] = *(void **) chunk;
		return chunk;
	}
	if (unlikely(size > pool->slab_left) && !pool_add_slab(pool))
		return NULL;
	chunk = pool->slab;
	pool->slab += size;
	pool->slab_left -= size;
	return chunk;
}

/* Frees a chunk that pool_alloc() returned for the same "size". */
static inline void
pool_free(ChunkPool *pool, void *chunk, Size size)
{
	if (unlikely(size > POOL_MAX_SMALL_CHUNK))
		pool_free_large(pool, chunk, size);
	else
	{
		*(void **) chunk = pool->free_chunks[size / MAXIMUM_ALIGNOF];
		pool->free_chunks[size / MAXIMUM_ALIGNOF] = chunk;
	}
}

#endif /* ROWNUM_PARTITION_POOL_H */
