/*
 * plan.c
 *	  The FdwRoutine callbacks for planning: sizes, paths and plans.
 *
 * A RelOptInfo's fdw_private points to the ForeignScanData of its plan.
 */
#include "postgres.h"

#include "access/table.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/settings.h"
#include "fdw/convert/parallel_safety.h"
#include "fdw/convert/soft_converter.h"
#include "fdw/plan.h"
#include "fdw/reader/defaults.h"
#include "fdw/reader/estimate.h"
#include "fdw/reader/pruning.h"
#include "fdw/reader/scan_plan.h"

/*
 * These are lower than for a heap scan: a row has no tuple header to check,
 * and a column is converted in a tight loop.  Higher costs would trigger JIT
 * compilation that takes longer than it saves.
 */
#define ROW_COST (0.25 * cpu_tuple_cost)
#define COLUMN_COST (0.25 * cpu_operator_cost)

/* Below this, relpages is rounded too coarsely to scale a row count by. */
#define MIN_PAGES_TO_SCALE 16

/* Returns the columns that the target list and the restrictions reference. */
static List *
get_referenced_attnums(RelOptInfo *rel, Oid relid)
{
	Relation table = table_open(relid, NoLock);
	List *expressions =
		list_concat(extract_actual_clauses(rel->baserestrictinfo, false),
					rel->reltarget->exprs);
	List *attnums = get_used_attnums(expressions, rel->relid, table);

	table_close(table, NoLock);
	return attnums;
}

static bool
rownumIsForeignScanParallelSafe(PlannerInfo *root, RelOptInfo *rel,
								RangeTblEntry *entry)
{
	List *attnums = get_referenced_attnums(rel, entry->relid);
	const TableOptions *options = get_table_options(entry->relid);
	ListCell *cell;

	if (!defaults_are_parallel_safe(entry->relid, options))
		return false;
	if (options->ignore_errors)
	{
		Relation table = table_open(entry->relid, NoLock);
		bool is_safe =
			soft_conversion_is_parallel_safe(RelationGetDescr(table));

		table_close(table, NoLock);
		return is_safe;
	}
	foreach(cell, attnums)
	{
		if (!input_is_parallel_safe(
				get_atttype(entry->relid, (AttrNumber) lfirst_int(cell))))
			return false;
	}
	return true;
}

/*
 * Sets the width of each variable-length column that has no statistics to an
 * equal share of "row_bytes", instead of PostgreSQL's default of 32 bytes.
 */
static void
estimate_widths(RelOptInfo *rel, Oid relid, double row_bytes)
{
	int32 width = (int32) Min(row_bytes / Max(rel->max_attr, 1), BLCKSZ) + 1;
	ListCell *cell;

	foreach(cell, rel->reltarget->exprs)
	{
		const Var *var = lfirst(cell);
		int32 *attribute_width;

		if (!IsA(var, Var) || var->varno != (int) rel->relid ||
			var->varattno <= 0 || get_typlen(var->vartype) > 0 ||
			get_attavgwidth(relid, var->varattno) > 0)
			continue;
		attribute_width = &rel->attr_widths[var->varattno - rel->min_attr];
		rel->reltarget->width += width - *attribute_width;
		*attribute_width = width;
	}
}

static void
rownumGetForeignRelSize(PlannerInfo *root, RelOptInfo *rel, Oid relid)
{
	const TableOptions *options = get_table_options(relid);
	FileList *files = list_files(options, true);
	BlockNumber pages = bytes_to_pages(files->bytes);
	ForeignScanData *data = palloc(sizeof(ForeignScanData));

	rownum_is_activated = true;

	/* On entry, rel->pages and rel->tuples are from the last ANALYZE. */
	if (rel->pages >= MIN_PAGES_TO_SCALE && rel->tuples > 0)
		rel->tuples *= (double) pages / rel->pages;
	else
		rel->tuples = estimate_contents(files, options).rows;
	rel->tuples = clamp_row_est(rel->tuples);
	rel->pages = pages;
	rel->rows = clamp_row_est(
		rel->tuples * clauselist_selectivity(root, rel->baserestrictinfo, 0,
											 JOIN_INNER, NULL));
	estimate_widths(rel, relid, (double) files->bytes / rel->tuples);
	data->attnums = get_referenced_attnums(rel, relid);
	rel->fdw_private = data;
	pfree(files);
}

static Path *
make_scan_path(PlannerInfo *root, RelOptInfo *rel, int worker_count)
{
	const ForeignScanData *data = rel->fdw_private;
	double divisor = compute_parallel_divisor(worker_count);
	Cost row_cost = ROW_COST + COLUMN_COST * list_length(data->attnums) +
					rel->baserestrictcost.per_tuple;
	Cost startup =
		rel->baserestrictcost.startup + rel->reltarget->cost.startup;

	/* The page cost represents tokenizing, so workers divide it too. */
	Cost run_cost = seq_page_cost * rel->pages + row_cost * rel->tuples +
					rel->reltarget->cost.per_tuple * rel->rows;
	ForeignPath *path = create_plain_foreignscan_path(
		root, rel, clamp_row_est(rel->rows / divisor), startup,
		startup + run_cost / divisor);

	path->path.parallel_aware = worker_count > 0;
	path->path.parallel_workers = worker_count;
	return &path->path;
}

static void
rownumGetForeignPaths(PlannerInfo *root, RelOptInfo *rel, Oid relid)
{
	add_path(rel, make_scan_path(root, rel, 0));
	if (rel->consider_parallel && bms_is_empty(rel->lateral_relids))
	{
		int worker_count = compute_parallel_worker(
			rel, rel->pages, -1, max_parallel_workers_per_gather);

		if (worker_count > 0)
			add_partial_path(rel, make_scan_path(root, rel, worker_count));
	}
}

static ForeignScan *
rownumGetForeignPlan(PlannerInfo *root, RelOptInfo *rel, Oid relid,
					 ForeignPath *path, List *target_list, List *clauses,
					 Plan *outer_plan)
{
	return make_foreignscan(
		target_list, extract_actual_clauses(clauses, false), rel->relid,
		get_pruning_conditions(rel, clauses),
		pack_foreign_scan_data(rel->fdw_private), NIL, NIL, outer_plan);
}

void
add_plan_callbacks(FdwRoutine *routine)
{
	routine->IsForeignScanParallelSafe = rownumIsForeignScanParallelSafe;
	routine->GetForeignRelSize = rownumGetForeignRelSize;
	routine->GetForeignPaths = rownumGetForeignPaths;
	routine->GetForeignPlan = rownumGetForeignPlan;
}
