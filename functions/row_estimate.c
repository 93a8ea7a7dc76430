/*
 * row_estimate.c
 *	  The planner support function of numbered(), latest() and merged().
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "functions/row_functions.h"
#include "query/pipeline/select.h"

/* Distinct keys per row; the planner's default limit for multicolumn groups */
#define DISTINCT_FRACTION 0.1

PG_FUNCTION_INFO_V1(rownum_rows_support);

/*
 * Estimates a call's row count from its relations' row counts.  An
 * underestimate leads to nested loops, and an overestimate to needless JIT
 * compilation.  The call also loads the library before set_rel_pathlist_hook
 * runs.
 */
Datum
rownum_rows_support(PG_FUNCTION_ARGS)
{
	SupportRequestRows *request = (SupportRequestRows *) PG_GETARG_POINTER(0);
	List *args;

	if (!IsA(request, SupportRequestRows) || request->root == NULL ||
		!is_funcclause(request->node))
		PG_RETURN_POINTER(NULL);

	args = ((FuncExpr *) request->node)->args;
	request->rows =
		select_estimate_rows(get_typ_typrelid(exprType(linitial(args))));
	if (request->rows < 0)
		PG_RETURN_POINTER(NULL);

	if (find_row_function(request->funcid) == &merged_function)
	{
		const Const *batch =
			(Const *) estimate_expression_value(request->root, lsecond(args));

		if (IsA(batch, Const) && !batch->constisnull)
		{
			double rows =
				select_estimate_rows(DatumGetObjectId(batch->constvalue));

			request->rows += Max(rows, 0) * DISTINCT_FRACTION;
		}
	}
	else if (find_row_function(request->funcid) == &latest_function)
		request->rows *= DISTINCT_FRACTION;
	PG_RETURN_POINTER(request);
}
