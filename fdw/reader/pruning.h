/*
 * pruning.h
 *	  Excludes files from a scan by their paths.
 */
#ifndef ROWNUM_READER_PRUNING_H
#define ROWNUM_READER_PRUNING_H

#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"

#include "fdw/io/listing.h"

typedef struct Pruner Pruner;

/* Returns the clauses that are safe to evaluate per file, for fdw_exprs. */
extern List *get_pruning_conditions(RelOptInfo *rel, List *restrictions);

/* Prepares to evaluate the fdw_exprs of the plan of "scan". */
extern Pruner *pruner_create(ForeignScanState *scan,
							 const TableOptions *options);

/* Returns a new list without the excluded files, or NULL if there are none. */
extern FileList *prune_files(Pruner *pruner, const FileList *files);

#endif /* ROWNUM_READER_PRUNING_H */
