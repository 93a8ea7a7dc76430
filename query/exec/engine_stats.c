/*
 * engine_stats.c
 *	  Shows an engine's resource usage in EXPLAIN ANALYZE.
 */
#include "postgres.h"

#include "base/compat.h"
#include "query/exec/engine_stats.h"

void
explain_engine_stats(const EngineStats *stats, ExplainState *es)
{
	ExplainPropertyInteger("Workers Launched", NULL, stats->workers, es);
	ExplainPropertyUInteger("Peak Memory Usage", "kB",
							(stats->peak_memory + 1023) / 1024, es);
	ExplainPropertyUInteger("Disk Usage", "kB", (stats->spilled + 1023) / 1024,
							es);
}
