/*
 * engine.h
 *	  Groups rows by a key, sorts each group and numbers its rows.
 *
 * A caller creates an engine, appends batches, ends the input, and fetches
 * the rows group by group.  A group is a window partition.  The engine
 * depends on neither files nor the planner.  engine.c describes the
 * algorithm.
 */
#ifndef ROWNUM_PARTITION_ENGINE_H
#define ROWNUM_PARTITION_ENGINE_H

#include "storage/dsm.h"

#include "base/batch_sink.h"
#include "engine/core/types.h"

/*
 * Creates an engine in a child of the current memory context.  Copies
 * "spec".
 */
extern Engine *engine_create(const EngineSpec *spec);

/*
 * Appends the rows of "batch".  Any column but a key may be left to its
 * late materializer.  Any column but a partition key may hold toasted
 * values.
 */
extern void engine_append(Engine *engine, const Batch *batch);

/*
 * Appends rows that join their group but get no number and are never
 * dropped.  They are returned after the group's ranked rows, in position
 * order.
 */
extern void engine_append_unranked(Engine *engine, const Batch *batch);

/* Ends this process's input, and waits for that of any other processes. */
extern void engine_end_input(Engine *engine);

/*
 * Return sinks, valid as long as "engine", that call engine_append() and
 * engine_append_unranked().  Both end the input with engine_end_input().
 */
extern BatchSink *engine_get_sink(Engine *engine);
extern BatchSink *engine_get_unranked_sink(Engine *engine);

/* Returns the next row, or NULL at the end.  The input must have ended. */
extern const EngineRow *engine_next_row(Engine *engine);

/* Fills "stats".  In the leader, they include the finished workers. */
extern void engine_get_stats(const Engine *engine, EngineStats *stats);

/* Frees the engine's memory, temporary files and shared memory. */
extern void engine_destroy(Engine *engine);

/*
 * Enables parallel operation with up to "nworkers" workers, and returns
 * the handle for engine_attach().  The leader calls this before any row
 * spills.  engine_next_row() then returns a disjoint set of groups in each
 * process.
 */
extern dsm_handle engine_share(Engine *engine, int nworkers);

/* In a worker, creates an engine that shares the leader's work. */
extern Engine *engine_attach(dsm_handle handle);

/*
 * Returns true if this process must append its part of the input and call
 * engine_end_input(), and false if the other processes have already ended
 * it.
 */
extern bool engine_begin_input(Engine *engine);

#endif /* ROWNUM_PARTITION_ENGINE_H */
