/*
 * engine_stats.h
 *	  Shows an engine's resource usage in EXPLAIN ANALYZE.
 */
#ifndef ROWNUM_EXEC_ENGINE_STATS_H
#define ROWNUM_EXEC_ENGINE_STATS_H

#include "commands/explain.h"

#include "engine/partition/engine.h"

/* Adds the worker count, memory and disk usage in "stats" to "es". */
extern void explain_engine_stats(const EngineStats *stats, ExplainState *es);

#endif /* ROWNUM_EXEC_ENGINE_STATS_H */
