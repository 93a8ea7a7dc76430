/*
 * cost.c
 *	  Estimates the cost of a pass through the engine.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"
#include "utils/selfuncs.h"

#include "base/workers.h"
#include "fdw/reader/scan_plan.h"
#include "query/exec/plan_data.h"
#include "query/planner/cost.h"

/* Creating an engine takes as long as PostgreSQL needs for about 100 rows. */
#define SETUP_COST (500 * cpu_tuple_cost)

/* Spilled pages are reread immediately, so they rarely reach the disk. */
#define SPILLED_PAGE_COST (0.5 * seq_page_cost)

/* The assumed value of a bound that is unknown at plan time */
#define DEFAULT_TOP 10

/* The assumed maximum group size if there are no statistics */
#define DEFAULT_GROUP_SIZE 100

/*
 * Returns the number of groups in "rows" rows.  An underestimate would favor
 * nested loops above a top N, so the default estimate has a lower limit.
 */
static double
estimate_groups(PlannerInfo *root, const RankingStep *step, double rows)
{
	EstimationInfo info;
	double groups = estimate_num_groups(
		root, get_sortgrouplist_exprs(step->partition, root->processed_tlist),
		rows, NULL, &info);

	if (info.flags & SELFLAG_USED_DEFAULT)
		return Max(groups, rows / DEFAULT_GROUP_SIZE);
	return groups;
}

/*
 * Returns the number of rows that "step" keeps of each group, at most "rows".
 */
static double
estimate_top(PlannerInfo *root, const RankingStep *step, double rows)
{
	double top = step->distinct ? 1 : rows;
	ListCell *bound;
	ListCell *offset;

	forboth(bound, step->bounds, offset, step->bound_offsets)
	{
		Const *value =
			(Const *) estimate_expression_value(root, lfirst(bound));
		int64 limit = DEFAULT_TOP;

		if (IsA(value, Const))
			limit = convert_bound_to_top(value->constvalue, value->constisnull,
										 value->consttype, lfirst_int(offset));
		top = Min(top, (double) limit);
	}
	return top;
}

void
cost_ranking_path(PlannerInfo *root, RankingPath *ranking_path,
				  const Path *input, double input_rows)
{
	const RankingStep *step = ranking_path->step;
	Path *path = &ranking_path->path.path;
	int key_count = list_length(step->partition) + list_length(step->order);
	double row_bytes = input->pathtarget->width + ROW_OVERHEAD;
	double memory_limit = (double) get_hash_memory_limit();
	double groups = estimate_groups(root, step, input_rows);
	double top = estimate_top(root, step, input_rows);
	double output_rows = clamp_row_est(Min(input_rows, groups * top));
	double process_share = Min(input->rows / input_rows, 1);
	int worker_count =
		path->parallel_aware
			? 0
			: get_worker_count_for_bytes(input_rows * row_bytes);
	double partitioned_rows =
		output_rows * row_bytes <= memory_limit / 2 ? output_rows : input_rows;
	Cost input_cost = input->total_cost +
					  process_share * input_rows *
						  (cpu_tuple_cost + key_count * cpu_operator_cost);
	Cost sort_cost = partitioned_rows * cpu_operator_cost *
					 (2 + log2(Max(partitioned_rows / groups, 1)));
	Cost row_cost;
	QualCost conditions;

	if (partitioned_rows * row_bytes > memory_limit || worker_count > 0 ||
		path->parallel_aware)
		sort_cost += partitioned_rows * row_bytes / BLCKSZ * SPILLED_PAGE_COST;
	if (ranking_path->sorted)
		sort_cost += groups * log2(groups + 1) * cpu_operator_cost;

	/* One process sorts and returns each group. */
	sort_cost *= Max(process_share / compute_parallel_divisor(worker_count),
					 1 / groups);
	if (worker_count > 0)
	{
		if (ranking_path->is_input_parallel_safe)
			input_cost /= compute_parallel_divisor(worker_count);
		sort_cost += parallel_setup_cost +
					 output_rows * row_bytes / BLCKSZ * SPILLED_PAGE_COST;
	}

	cost_qual_eval(&conditions, step->conditions, root);
	row_cost = cpu_tuple_cost + conditions.per_tuple +
			   path->pathtarget->cost.per_tuple;
	path->rows = clamp_row_est(output_rows * Max(process_share, 1 / groups));
	ranking_path->rows_per_group = Max(output_rows / groups, 1);
	path->startup_cost = SETUP_COST + input_cost + sort_cost +
						 conditions.startup + path->pathtarget->cost.startup;
	path->total_cost = path->startup_cost + path->rows * row_cost;
	inherit_disabled_nodes(path, input);
}
