/*
 * optional_sources.c
 *	  Finds the optional columns that an expression's value may come from.
 *
 * The search follows values, not filters, join conditions or sort keys.  It
 * does not enter the bodies of functions.
 */
#include "postgres.h"

#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "base/compat.h"
#include "fdw/fdw.h"
#include "fdw/options/options.h"
#include "query/pipeline/optional_sources.h"

typedef struct SourceWalker
{
	SourceSearch *search;
	List *levels;
} SourceWalker;

List *
find_table_sources(const RangeTblEntry *entry, const char *name)
{
	List *sources = NIL;
	ListCell *cell;

	foreach(cell, entry->inh ? find_all_inheritors(entry->relid,
												   AccessShareLock, NULL)
							 : list_make1_oid(entry->relid))
	{
		Oid relid = lfirst_oid(cell);
		OptionalSource *source;

		if (!is_rownum_table(relid) ||
			!get_table_options(relid)
				 ->columns[get_attnum(relid, name) - 1]
				 .optional)
			continue;
		source = palloc(sizeof(OptionalSource));
		*source = (OptionalSource){relid, name};
		sources = lappend(sources, source);
	}
	return sources;
}

const CommonTableExpr *
find_entry_cte(List **levels, const RangeTblEntry *entry)
{
	ListCell *cell;

	*levels = list_copy_tail(*levels, (int) entry->ctelevelsup);
	foreach(cell, linitial_node(Query, *levels)->cteList)
	{
		const CommonTableExpr *cte = lfirst(cell);

		if (strcmp(cte->ctename, entry->ctename) == 0)
			return cte;
	}
	elog(ERROR, "could not find CTE \"%s\"", entry->ctename);
}

/* "levels" starts with the query that contains "subquery". */
static void
add_subquery_sources(SourceSearch *search, List *levels, Query *subquery,
					 AttrNumber resno)
{
	add_output_sources(search, lcons(subquery, list_copy(levels)), resno);
}

/* "levels" starts with the query of "entry". */
static void
add_column_sources(SourceSearch *search, List *levels,
				   const RangeTblEntry *entry, AttrNumber attnum)
{
	const CommonTableExpr *cte;
	const char *name;
	ListCell *cell;

	switch (entry->rtekind)
	{
		case RTE_RELATION:
			name = get_attname(entry->relid, attnum, true);
			if (name != nullptr && get_attnum(entry->relid, name) == attnum)
				search->sources = list_concat(search->sources,
											  find_table_sources(entry, name));
			break;
		case RTE_SUBQUERY:
			add_subquery_sources(search, levels, entry->subquery, attnum);
			break;
		case RTE_CTE:
			cte = find_entry_cte(&levels, entry);
			add_subquery_sources(search, levels, (Query *) cte->ctequery,
								 attnum);
			break;
		case RTE_JOIN:
			add_expression_sources(search, levels,
								   list_nth(entry->joinaliasvars, attnum - 1));
			break;
		case RTE_VALUES:
			foreach(cell, entry->values_lists)
				add_expression_sources(search, levels,
									   list_nth(lfirst(cell), attnum - 1));
			break;
		case RTE_FUNCTION:
			add_expression_sources(search, levels, (Node *) entry->functions);
			break;
		case RTE_TABLEFUNC:
			add_expression_sources(search, levels, (Node *) entry->tablefunc);
			break;
		default:
			add_expression_sources(search, levels,
								   get_grouping_expression(entry, attnum));
			break;
	}
}

static void
add_var_sources(SourceSearch *search, List *levels, const Var *var)
{
	const RangeTblEntry *entry;

	levels = list_copy_tail(levels, (int) var->varlevelsup);
	entry = rt_fetch(var->varno, linitial_node(Query, levels)->rtable);
	if (var->varattno > 0)
		add_column_sources(search, levels, entry, var->varattno);
	else if (var->varattno == InvalidAttrNumber)
		for (int i = 1; i <= list_length(entry->eref->colnames); i++)
			add_column_sources(search, levels, entry, (AttrNumber) i);
}

static bool
walk_sources(Node *node, void *context)
{
	const SourceWalker *walker = context;

	if (node == nullptr || (IsA(node, SubLink) &&
							((SubLink *) node)->subLinkType == EXISTS_SUBLINK))
		return false;
	if (IsA(node, Var))
		add_var_sources(walker->search, walker->levels, (Var *) node);
	else if (IsA(node, Query))
		for (int i = 1; i <= list_length(((Query *) node)->targetList); i++)
			add_subquery_sources(walker->search, walker->levels,
								 (Query *) node, (AttrNumber) i);
	return expression_tree_walker(node, walk_sources, context);
}

void
add_expression_sources(SourceSearch *search, List *levels, Node *expression)
{
	walk_sources(expression, &(SourceWalker){search, levels});
}

/* "node" is part of the set operation of the first query of "levels". */
static void
add_set_operation_sources(SourceSearch *search, List *levels, Node *node,
						  AttrNumber resno)
{
	const SetOperationStmt *operation = (SetOperationStmt *) node;

	check_stack_depth();
	if (IsA(node, RangeTblRef))
	{
		add_column_sources(search, levels,
						   rt_fetch(((RangeTblRef *) node)->rtindex,
									linitial_node(Query, levels)->rtable),
						   resno);
		return;
	}
	add_set_operation_sources(search, levels, operation->larg, resno);
	if (operation->op != SETOP_EXCEPT)
		add_set_operation_sources(search, levels, operation->rarg, resno);
}

void
add_output_sources(SourceSearch *search, List *levels, AttrNumber resno)
{
	const Query *query = linitial(levels);
	TargetEntry *output = get_tle_by_resno(query->targetList, resno);

	check_stack_depth();
	if (output == nullptr || output->resjunk ||
		list_member_ptr(search->visited_outputs, output))
		return;
	search->visited_outputs = lappend(search->visited_outputs, output);
	if (query->setOperations != nullptr)
		add_set_operation_sources(search, levels, query->setOperations, resno);
	else
		add_expression_sources(search, levels, (Node *) output->expr);
}
