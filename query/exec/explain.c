/*
 * explain.c
 *	  Shows the plan node in EXPLAIN.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"
#include "utils/typcache.h"

#include "query/exec/explain.h"
#include "query/exec/node.h"

static char *
deparse_node_expression(Node *expression, List *context,
						const ExplainState *es)
{
	bool qualify = es->verbose || list_length(es->rtable) > 1;

	return deparse_expression(expression, context, qualify, false);
}

/* Formats "key" like a Sort node's key, omitting default options. */
static char *
deparse_key(const RownumScanState *node, const EngineKey *key, List *context,
			const ExplainState *es)
{
	const TargetEntry *entry =
		list_nth(node->data.explain_columns, key->column);
	Oid type = exprType((Node *) entry->expr);
	const TypeCacheEntry *operators =
		lookup_type_cache(type, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
	bool reverse = false;
	StringInfoData text;

	initStringInfo(&text);
	appendStringInfoString(
		&text, deparse_node_expression((Node *) entry->expr, context, es));
	if (key->collation != get_typcollation(type))
		appendStringInfo(&text, " COLLATE %s",
						 quote_identifier(get_collation_name(key->collation)));
	if (key->sortop == operators->gt_opr)
		appendStringInfoString(&text, " DESC");
	else if (key->sortop != operators->lt_opr)
		appendStringInfo(&text, " USING %s", get_opname(key->sortop));
	get_equality_op_for_ordering_op(key->sortop, &reverse);
	if (key->nulls_first != reverse)
		appendStringInfoString(&text, key->nulls_first ? " NULLS FIRST"
													   : " NULLS LAST");
	return text.data;
}

static void
explain_keys(const char *label, const RownumScanState *node, int first,
			 int key_count, List *context, ExplainState *es)
{
	List *keys = NIL;

	for (int i = first; i < first + key_count; i++)
		keys =
			lappend(keys, deparse_key(node, &node->spec.keys[i], context, es));
	if (keys != NIL)
		ExplainPropertyList(label, keys, es);
}

static void
explain_top(const RownumScanState *node, List *context, ExplainState *es)
{
	static const char *const names[] = {[RANKING_ROW_NUMBER] = "row_number",
										[RANKING_RANK] = "rank",
										[RANKING_DENSE_RANK] = "dense_rank"};
	const CustomScan *plan = (CustomScan *) node->scan.ss.ps.plan;
	List *offsets = node->data.bound_offsets;
	StringInfoData text;
	ListCell *bound;
	ListCell *offset;

	initStringInfo(&text);
	if (node->data.is_distinct)
		appendStringInfoString(&text, "row_number <= 1");
	forboth(bound, plan->custom_exprs, offset, offsets)
		appendStringInfo(&text, "%s%s %s %s", text.len > 0 ? " AND " : "",
						 names[node->spec.top_by],
						 lfirst_int(offset) < 0 ? "<" : "<=",
						 deparse_node_expression(lfirst(bound), context, es));
	if (text.len > 0)
		ExplainPropertyText("Top", text.data, es);
}

void
rownumExplainCustomScan(CustomScanState *scan, List *ancestors,
						ExplainState *es)
{
	const RownumScanState *node = (RownumScanState *) scan;
	const EngineSpec *spec = &node->spec;
	List *context =
		set_deparse_context_plan(es->deparse_cxt, scan->ss.ps.plan, ancestors);

	explain_keys("Partition Key", node, 0, spec->npartition_keys, context, es);
	explain_keys("Order Key", node, spec->npartition_keys, spec->norder_keys,
				 context, es);
	explain_top(node, context, es);
	ExplainPropertyText("Output Order", spec->sorted ? "sorted" : "any", es);
	if (node->data.is_fused)
		ExplainPropertyText("Reader", "fused", es);
	if (es->analyze)
	{
		EngineStats stats = get_node_engine_stats(node);

		ExplainPropertyUInteger("Groups", NULL, stats.groups, es);
		explain_engine_stats(&stats, es);
	}
}
