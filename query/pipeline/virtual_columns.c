/*
 * virtual_columns.c
 *	  Computes the virtual generated columns of a table that a reader reads.
 *
 * In a query, the planner replaces such columns with their expressions.  A
 * RelationInput with a reader bypasses the planner, and the reader returns
 * NULLs for them.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/rel.h"

#include "base/catalog.h"
#include "query/pipeline/virtual_columns.h"

struct VirtualColumns
{
	const ReaderColumn *fields;
	List *inputs;	   /* indexes of the referenced fields */
	List *outputs;	   /* indexes of the virtual fields */
	List *expressions; /* one for each output */
	ExprContext *context;
	Batch *results;
};

/*
 * Returns the index of the field for "attnum", which it appends if necessary
 * and marks as not deferrable.
 */
static int
require_field(ReaderColumn *fields, int *field_count, AttrNumber attnum)
{
	int field = 0;

	while (field < *field_count && fields[field].attnum != attnum)
		field++;
	*field_count = Max(*field_count, field + 1);
	fields[field] = (ReaderColumn){.attnum = attnum, .may_defer = false};
	return field;
}

static TupleDesc
make_field_descriptor(Relation table, const ReaderColumn *fields,
					  int field_count)
{
	TupleDesc columns = CreateTemplateTupleDesc(field_count);

	for (int i = 0; i < field_count; i++)
		TupleDescCopyEntry(columns, (AttrNumber) (i + 1),
						   RelationGetDescr(table), fields[i].attnum);
	return columns;
}

VirtualColumns *
virtual_columns_create(Relation table, ReaderColumn *fields, int *field_count)
{
	VirtualColumns virtuals = {.fields = fields};
	Bitmapset *used = NULL;
	int member = -FirstLowInvalidHeapAttributeNumber;
	TupleTableSlot *slot;

	for (int field = 0; field < *field_count; field++)
	{
		Node *expression;

		if (!is_virtual_column(
				get_relation_attribute(table, fields[field].attnum)))
			continue;
		expression = build_column_default(table, fields[field].attnum);
		pull_varattnos(expression, 1, &used);
		fields[field].may_defer = false;
		virtuals.outputs = lappend_int(virtuals.outputs, field);
		virtuals.expressions = lappend(
			virtuals.expressions,
			ExecInitExpr(expression_planner((Expr *) expression), NULL));
	}
	if (virtuals.outputs == NIL)
		return NULL;

	/*
	 * The only system column that they can use, tableoid, is set in the slot.
	 */
	while ((member = bms_next_member(used, member)) >= 0)
		virtuals.inputs = lappend_int(
			virtuals.inputs,
			require_field(
				fields, field_count,
				(AttrNumber) (member + FirstLowInvalidHeapAttributeNumber)));
	virtuals.results =
		batch_create(make_field_descriptor(table, fields, *field_count));
	slot = MakeSingleTupleTableSlot(
		CreateTupleDescCopy(RelationGetDescr(table)), &TTSOpsVirtual);
	virtuals.context = CreateStandaloneExprContext();
	virtuals.context->ecxt_scantuple = ExecStoreAllNullTuple(slot);
	slot->tts_tableOid = RelationGetRelid(table);
	return memcpy(palloc(sizeof(virtuals)), &virtuals, sizeof(virtuals));
}

static void
compute_row(VirtualColumns *virtuals, Batch *batch, int row)
{
	Batch *results = virtuals->results;
	TupleTableSlot *slot = virtuals->context->ecxt_scantuple;
	ListCell *cell;
	ListCell *expression;

	foreach(cell, virtuals->inputs)
	{
		int field = lfirst_int(cell);
		int index = virtuals->fields[field].attnum - 1;

		slot->tts_isnull[index] = batch->columns[field].nulls[row];
		if (!slot->tts_isnull[index])
			slot->tts_values[index] = batch_get_datum(batch, field, row);
	}
	forboth(cell, virtuals->outputs, expression, virtuals->expressions)
	{
		bool isnull;
		Datum value = ExecEvalExprSwitchContext(lfirst(expression),
												virtuals->context, &isnull);

		batch_store_value(results, lfirst_int(cell), results->nrows, value,
						  isnull);
	}
	results->nrows++;
}

bool
is_virtual_field(const VirtualColumns *virtuals, int field)
{
	return list_member_int(virtuals->outputs, field);
}

const Batch *
virtual_columns_compute(VirtualColumns *virtuals, Batch *input, int first,
						uint64 *position)
{
	batch_reset(virtuals->results);
	for (int row = first;
		 row < input->nrows && !batch_is_full(virtuals->results); row++)
	{
		*position = input->positions[row];
		compute_row(virtuals, input, row);
		ResetExprContext(virtuals->context);
		CHECK_FOR_INTERRUPTS();
	}
	return virtuals->results;
}
