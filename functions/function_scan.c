/*
 * function_scan.c
 *	  Plans a CustomScan instead of a Function Scan on numbered(), latest() or
 *	  merged().
 *
 * A Function Scan forms each tuple, stores it in a tuplestore and deforms it,
 * which costs more than numbering it.  It also cannot tell the function which
 * columns the query uses.  The Function Scan stays wherever the CustomScan
 * would not be equivalent.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"
#include "parser/parsetree.h"

#include "base/settings.h"
#include "functions/function_scan.h"
#include "functions/function_scan_data.h"
#include "functions/function_scan_exec.h"
#include "functions/row_functions.h"

/* A search of a query for the uses of numbered()'s item */
typedef struct ItemSearch
{
	int varno;
	Index level;
	List *fields;
} ItemSearch;

static set_rel_pathlist_hook_type previous_hook;

static bool
is_item_var(const Node *node, const ItemSearch *search)
{
	const Var *var = (const Var *) node;

	return IsA(node, Var) && var->varno == search->varno &&
		   var->varlevelsup == search->level && var->varattno == NUMBERED_ITEM;
}

/*
 * Returns true if "node" uses the item as a whole.  Otherwise, adds the fields
 * that it selects to the ItemSearch "arg".
 */
static bool
uses_whole_item(Node *node, void *arg)
{
	ItemSearch *search = arg;

	if (node == NULL)
		return false;
	if (is_item_var(node, search))
		return true;
	if (IsA(node, FieldSelect) &&
		is_item_var((Node *) ((FieldSelect *) node)->arg, search))
	{
		search->fields = list_append_unique_int(
			search->fields, ((FieldSelect *) node)->fieldnum);
		return false;
	}
	if (IsA(node, Query))
	{
		bool whole;

		search->level++;
		whole = query_tree_walker((Query *) node, uses_whole_item, search, 0);
		search->level--;
		return whole;
	}
	return expression_tree_walker(node, uses_whole_item, search);
}

static List *
list_used_item_fields(PlannerInfo *root, const RelOptInfo *rel)
{
	ItemSearch search = {.varno = (int) rel->relid};

	if (query_tree_walker(root->parse, uses_whole_item, &search,
						  QTW_IGNORE_JOINALIASES) ||
		uses_whole_item((Node *) root->append_rel_list, &search))
		return list_make1_int(ALL_COLUMNS);
	return search.fields;
}

/* Returns the Vars of "rel" that "path" must output or filter on. */
static List *
list_used_vars(const RelOptInfo *rel, const Path *path)
{
	List *uses =
		list_concat_copy(rel->reltarget->exprs,
						 extract_actual_clauses(rel->baserestrictinfo, false));
	List *vars = NIL;
	ListCell *cell;

	if (path->param_info != NULL)
		uses = list_concat(uses, extract_actual_clauses(
									 path->param_info->ppi_clauses, false));
	uses = pull_var_clause((Node *) uses, PVC_RECURSE_PLACEHOLDERS);
	foreach(cell, uses)
		if (lfirst_node(Var, cell)->varno == (int) rel->relid)
			vars = list_append_unique(vars, lfirst(cell));
	return vars;
}

static bool
is_within_recursion(const PlannerInfo *root)
{
	for (; root != NULL; root = root->parent_root)
		if (root->hasRecursion)
			return true;
	return false;
}

static Node *
get_function_call(const RangeTblEntry *rte)
{
	return linitial_node(RangeTblFunction, rte->functions)->funcexpr;
}

static Plan *
rownumPlanCustomPath(PlannerInfo *root, RelOptInfo *rel, CustomPath *path,
					 List *tlist, List *clauses, List *children)
{
	CustomScan *scan = makeNode(CustomScan);
	FunctionScanData data = unpack_function_scan_data(path->custom_private);

	/* A scanrelid would make the executor open a table, so there is none. */
	scan->scan.plan.targetlist = tlist;
	scan->scan.plan.qual = extract_actual_clauses(clauses, false);
	scan->flags = path->flags;
	scan->methods = &rownum_function_scan_methods;
	scan->custom_exprs =
		list_make1(get_function_call(planner_rt_fetch(rel->relid, root)));
	scan->custom_scan_tlist = add_to_flat_tlist(NIL, data.vars);
	data.vars = NIL;
	scan->custom_private = pack_function_scan_data(&data);
	return &scan->scan.plan;
}

static const CustomPathMethods path_methods = {
	.CustomName = FUNCTION_SCAN_NAME, .PlanCustomPath = rownumPlanCustomPath};

/* Returns the function of "rte" if the CustomScan can run it, or NULL. */
static const RowFunction *
find_streamable_function(const RangeTblEntry *rte)
{
	Node *call;
	const RowFunction *function;

	if (rte->rtekind != RTE_FUNCTION || rte->funcordinality ||
		list_length(rte->functions) != 1)
		return NULL;
	call = get_function_call(rte);
	if (!IsA(call, FuncExpr))
		return NULL;
	function = find_row_function(((FuncExpr *) call)->funcid);
	if (function == NULL || contain_volatile_functions(call) ||
		contain_subplans(call))
		return NULL;
	return function;
}

static void
replace_function_scan(PlannerInfo *root, RelOptInfo *rel,
					  const RowFunction *function, ListCell *path_cell)
{
	const Path *function_scan = lfirst(path_cell);
	FunctionScanData data = {.vars = list_used_vars(rel, function_scan),
							 .is_in_recursion = is_within_recursion(root)};
	CustomPath *path;
	ListCell *cell;

	foreach(cell, data.vars)
	{
		AttrNumber attno = lfirst_node(Var, cell)->varattno;

		/* A whole-row Var; rechecks for UPDATE and row locks use one too. */
		if (attno <= 0)
			return;
		if (!function->returns_item)
			data.requested_attnums =
				lappend_int(data.requested_attnums, attno);
		else if (attno == NUMBERED_ITEM)
			data.requested_attnums = list_used_item_fields(root, rel);
	}

	path = makeNode(CustomPath);
	path->path = *function_scan;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->path.parallel_safe = false;
	path->flags =
		CUSTOMPATH_SUPPORT_BACKWARD_SCAN | CUSTOMPATH_SUPPORT_PROJECTION;
	path->custom_private = pack_function_scan_data(&data);
	path->methods = &path_methods;
	lfirst(path_cell) = path;
}

static void
rownum_set_function_pathlist(PlannerInfo *root, RelOptInfo *rel, Index rti,
							 RangeTblEntry *rte)
{
	const RowFunction *function = find_streamable_function(rte);
	ListCell *cell;

	if (previous_hook != NULL)
		previous_hook(root, rel, rti, rte);
	if (function == NULL)
		return;
	rownum_is_activated = true;
	foreach(cell, rel->pathlist)
		if (((Path *) lfirst(cell))->pathtype == T_FunctionScan)
			replace_function_scan(root, rel, function, cell);
}

void
register_function_scan(void)
{
	RegisterCustomScanMethods(&rownum_function_scan_methods);
	previous_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = rownum_set_function_pathlist;
}
