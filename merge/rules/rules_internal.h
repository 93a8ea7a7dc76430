/*
 * rules_internal.h
 *	  The MergeRules struct, which rules_setup.c builds and rules.c evaluates.
 */
#ifndef ROWNUM_RULES_RULES_INTERNAL_H
#define ROWNUM_RULES_RULES_INTERNAL_H

#include "nodes/execnodes.h"
#include "utils/sortsupport.h"

#include "base/column_pairing.h"
#include "merge/rules/merge_options.h"
#include "query/pipeline/metadata.h"
#include "query/pipeline/pipeline.h"

/* A column of the target, and the batch column that fills it */
typedef struct ColumnPair
{
	Form_pg_attribute target;
	AttrNumber batch_attnum;
	int column; /* index in batch->columns, or -1 if not read */
	Cast *cast; /* still to be applied to what the engine returns */
	bool is_optional;
	int absence_column; /* of an optional column, if the batch is a query */
} ColumnPair;

typedef struct LatestByColumn
{
	AttrNumber batch_attnum;
	ColumnPair *pair; /* NULL if the target lacks the column */
	ColumnMetadata metadata;

	/* The input column that orders batch rows, latest first */
	int sort_column;
	SortSupportData order;
} LatestByColumn;

struct MergeRules
{
	Relation target;
	RelationInput *batch;
	EngineSpec *spec;
	MergeOptions options;

	ColumnPairing *pairing;
	ColumnPair **pairs; /* by the target's attnum less one; NULL if unpaired */
	List *key;			/* these three are lists of ColumnPair */
	List *requested;
	List *optional; /* a subset of "requested" */

	List *latest_by;	  /* LatestByColumns */
	bool compares_target; /* target rows have all of them */

	ExprState *deleted_when;
	bool may_read_target;	 /* it has a function that is not immutable */
	List *condition_columns; /* the input columns that it reads */
	ExprContext *context;	 /* its scan tuple is a batch row */

	/* The current change, which is allocated in "memory" */
	MemoryContext memory;
	EngineRow latest_row;
	Bitmapset *missing_columns; /* target attnums that no row has provided */
	List *providers;			/* for the latest row's absent columns */
};

#endif /* ROWNUM_RULES_RULES_INTERNAL_H */
