/*
 * input.c
 *	  Hashes, filters and encodes input batches into hash partitions.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "engine/partition/input.h"

static char *
reserve_encoded(Engine *engine, Size size)
{
	if (size > engine->encoded_size)
	{
		if (engine->encoded != NULL)
			pfree(engine->encoded);
		engine->encoded_size = size + size / 4;
		engine->encoded =
			MemoryContextAllocHuge(engine->memory, engine->encoded_size);
	}
	return engine->encoded;
}

void
engine_scatter_batch(Engine *engine, const Batch *batch, uint32 flags)
{
	TopFilter *filter = flags == ROW_UNRANKED ? NULL : engine->top;
	PackedRow *rows[BATCH_MAX_ROWS];
	KeyTag tags[BATCH_MAX_ROWS];
	uint32 hashes[BATCH_MAX_ROWS];
	SelectionVector selected;
	Size size;
	char *space;
	MemoryContext previous;

	CHECK_FOR_INTERRUPTS();
	engine->toasted_keys |= find_toasted_keys(&engine->window.order, batch);
	disable_key_normalization(&engine->window.order, engine->toasted_keys);

	/* Hash functions may leak memory. */
	previous = MemoryContextSwitchTo(engine->batch_memory);
	hash_batch_keys(&engine->window.partition, batch, tags, hashes);
	batch_select_all(batch, &selected);
	if (filter != NULL)
		top_filter_select(filter, batch, tags, hashes, &selected);
	if (batch->materializer.complete != NULL)
		batch->materializer.complete(batch->materializer.argument, &selected);

	size = get_max_encoded_size(engine->layout, batch, &selected);
	engine->encoded_bytes += size;
	space = reserve_encoded(engine, size);
	encode_rows(engine->layout, batch, &selected, hashes, flags, space, rows);
	if (filter != NULL)
		top_filter_add(filter, tags, &selected, rows);
	else
		hash_partitions_add_all(&engine->partitions, rows, selected.count);
	MemoryContextSwitchTo(previous);

	engine_update_peak_memory(engine);
	MemoryContextReset(engine->batch_memory);
}

void
engine_flush_input(Engine *engine)
{
	if (engine->top != NULL)
		engine->is_prefiltered =
			top_filter_end(engine->top) && engine->window.top == 1;
	if (engine->encoded != NULL)
		pfree(engine->encoded);
	engine->top = NULL;
	engine->encoded = NULL;
	engine->encoded_size = 0;
}
