/*
 * defaults.c
 *	  Evaluates column defaults for the table option "default".
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_proc.h"
#include "executor/executor.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/rel.h"

#include "fdw/reader/defaults.h"

struct ColumnDefault
{
	ExprState *expression; /* nullptr if the column has no default */
	ExprContext *context;
	bool has_markers;
	bool is_marker[BATCH_MAX_ROWS]; /* by row of the current batch */
};

/* Returns the default of a column or its type, or nullptr if it has none. */
static Expr *
build_default(Relation table, AttrNumber attnum)
{
	Form_pg_attribute attribute =
		TupleDescAttr(RelationGetDescr(table), attnum - 1);

	if (attribute->attisdropped || attribute->attgenerated)
		return nullptr;
	return (Expr *) build_column_default(table, attnum);
}

ColumnDefault *
column_default_create(Oid relid, AttrNumber attnum)
{
	ColumnDefault *column_default = palloc0(sizeof(ColumnDefault));
	Relation table = table_open(relid, AccessShareLock);
	Expr *expression = build_default(table, attnum);

	table_close(table, NoLock);
	if (expression != nullptr)
	{
		column_default->expression =
			ExecInitExpr(expression_planner(expression), nullptr);
		column_default->context = CreateStandaloneExprContext();
	}
	return column_default;
}

void
column_default_find_rows(ColumnDefault *column_default, ColumnVector *vector,
						 int row_count)
{
	column_default->has_markers = false;
	for (int row = 0; row < row_count; row++)
	{
		column_default->is_marker[row] =
			vector->nulls[row] &&
			vector->lengths[row] == DEFAULT_MARKER_LENGTH;
		if (!column_default->is_marker[row])
			continue;
		column_default->has_markers = true;
		vector->lengths[row] = 0;
	}
}

bool
column_default_has_rows(const ColumnDefault *column_default)
{
	return column_default != nullptr && column_default->has_markers;
}

bool
column_default_has_row(const ColumnDefault *column_default, int row)
{
	return column_default_has_rows(column_default) &&
		   column_default->is_marker[row];
}

void
column_default_store(ColumnDefault *column_default, Batch *batch, int column,
					 int row)
{
	bool isnull;
	Datum value;

	if (column_default->expression == nullptr)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg(
				"field is the default marker, but its column has no default"),
			errhint(
				"Give the column a DEFAULT, or change the option \"default\"."));
	value = ExecEvalExprSwitchContext(column_default->expression,
									  column_default->context, &isnull);
	batch_store_value(batch, column, row, value, isnull);
	ResetExprContext(column_default->context);
}

bool
defaults_are_parallel_safe(Oid relid, const TableOptions *options)
{
	List *expressions = NIL;
	Relation table;

	if (options->default_marker == nullptr || !OidIsValid(relid))
		return true;
	table = table_open(relid, AccessShareLock);
	for (int i = 1; i <= RelationGetNumberOfAttributes(table); i++)
		expressions =
			lappend(expressions, build_default(table, (AttrNumber) i));
	table_close(table, NoLock);

	/* is_parallel_safe() needs a PlannerInfo, so use the test for a Query. */
	return max_parallel_hazard(&(Query){.type = T_Query,
										.havingQual = (Node *) expressions}) ==
		   PROPARALLEL_SAFE;
}
