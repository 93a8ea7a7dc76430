/*
 * statistics.c
 *	  Gives an outer query level statistics for a subquery's ranking column.
 *
 * PostgreSQL keeps the filter "n = 1" above the subquery.  Its default
 * selectivity suits a window that returns every row, but a step's row count
 * already accounts for the bound, so applying both would underestimate it.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_statistic.h"
#include "optimizer/pathnode.h"
#include "parser/parsetree.h"
#include "utils/rel.h"
#include "utils/selfuncs.h"

#include "query/planner/path_properties.h"
#include "query/planner/statistics.h"
#include "query/planner/step.h"

static get_relation_stats_hook_type previous_hook;

/* Returns NULL unless "entry" is a subquery that has been planned. */
static PlannerInfo *
find_subroot(const PlannerInfo *root, const RangeTblEntry *entry)
{
	if (entry->rtekind != RTE_SUBQUERY || !entry->subquery->hasWindowFuncs)
		return NULL;
	for (int i = 1; i < root->simple_rel_array_size; i++)
		if (root->simple_rte_array[i] == entry &&
			root->simple_rel_array[i] != NULL)
			return root->simple_rel_array[i]->subroot;
	return NULL;
}

/* Returns the step that computes the column in the cheapest path, or NULL. */
static const RankingPath *
find_ranking_step(PlannerInfo *subroot, AttrNumber attnum)
{
	const TargetEntry *column =
		get_tle_by_resno(subroot->parse->targetList, attnum);
	const Path *path;

	if (column == NULL || !IsA(column->expr, WindowFunc))
		return NULL;
	path =
		fetch_upper_rel(subroot, UPPERREL_WINDOW, NULL)->cheapest_total_path;
	if (path == NULL)
		return NULL;
	path = skip_projections(path);
	if (is_gather(path))
		path = get_gather_input(path);
	if (!is_ranking_path(path))
		return NULL;
	path = skip_projections(path);
	return list_member(((const RankingPath *) path)->step->functions,
					   column->expr)
			   ? (const RankingPath *) path
			   : NULL;
}

/* Returns a pg_statistic row that has no NULL fraction and no arrays. */
static HeapTuple
make_statistics(double distinct_count)
{
	Relation catalog = table_open(StatisticRelationId, AccessShareLock);
	Datum values[Natts_pg_statistic] = {};
	bool nulls[Natts_pg_statistic] = {};
	HeapTuple tuple;

	values[Anum_pg_statistic_stadistinct - 1] =
		Float4GetDatum((float4) distinct_count);
	for (int i = Anum_pg_statistic_stanumbers1 - 1; i < Natts_pg_statistic;
		 i++)
		nulls[i] = true;
	tuple = heap_form_tuple(RelationGetDescr(catalog), values, nulls);
	table_close(catalog, AccessShareLock);
	return tuple;
}

static bool
get_ranking_statistics(PlannerInfo *root, RangeTblEntry *entry,
					   AttrNumber attnum, VariableStatData *statistics)
{
	PlannerInfo *subroot = find_subroot(root, entry);
	const RankingPath *path =
		subroot != NULL ? find_ranking_step(subroot, attnum) : NULL;

	if (path == NULL || path->step->bounds == NIL)
		return previous_hook != NULL &&
			   previous_hook(root, entry, attnum, statistics);
	statistics->statsTuple = make_statistics(path->rows_per_group);
	statistics->freefunc = heap_freetuple;
	statistics->acl_ok = true;
	return true;
}

void
install_statistics_hook(void)
{
	previous_hook = get_relation_stats_hook;
	get_relation_stats_hook = get_ranking_statistics;
}
