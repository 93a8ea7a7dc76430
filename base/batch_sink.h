/*
 * batch_sink.h
 *	  The interface of a consumer of batches.
 *
 * An implementation embeds a BatchSink in its state.  A sink belongs to one
 * process: in a parallel operation, each process has its own.
 */
#ifndef ROWNUM_BASE_BATCH_SINK_H
#define ROWNUM_BASE_BATCH_SINK_H

#include "base/batch.h"

typedef struct BatchSink BatchSink;

struct BatchSink
{
	/*
	 * Consumes the rows of "batch", which may be empty and is valid only
	 * during the call.  If batch->materializer is set, the sink must call it
	 * before reading the columns that the producer left to it.
	 */
	void (*consume_batch)(BatchSink *sink, const Batch *batch);

	/*
	 * Called once, after this process's last batch.  It may wait for the other
	 * processes to end their input.  Optional.
	 */
	void (*end_input)(BatchSink *sink);
};

/* Passes "batch" to the consume_batch callback of "sink". */
static inline void
batch_sink_consume(BatchSink *sink, const Batch *batch)
{
	sink->consume_batch(sink, batch);
}

/* Calls the end_input callback of "sink", if it has one. */
static inline void
batch_sink_end_input(BatchSink *sink)
{
	if (sink->end_input != nullptr)
		sink->end_input(sink);
}

#endif /* ROWNUM_BASE_BATCH_SINK_H */
