/*
 * relation_input.c
 *	  A relation whose rows are loaded into an engine.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "utils/rel.h"
#include "utils/typcache.h"

#include "base/catalog.h"
#include "fdw/fdw.h"
#include "fdw/reader/file_selection.h"
#include "query/pipeline/metadata.h"
#include "query/pipeline/relation_input.h"
#include "query/pipeline/select.h"

Form_pg_attribute
relation_input_get_attribute(const RelationInput *input, AttrNumber attnum)
{
	return get_relation_attribute(input->relation, attnum);
}

bool
is_plain_file_table(Relation relation)
{
	Oid relid = RelationGetRelid(relation);

	return relation->rd_rel->relkind == RELKIND_FOREIGN_TABLE &&
		   is_rownum_table(relid) &&
		   find_inheritance_children(relid, AccessShareLock) == NIL;
}

RelationInput *
relation_input_create(Relation relation, bool unranked)
{
	RelationInput *input = palloc0(sizeof(RelationInput));

	input->relation = relation;
	input->unranked = unranked;
	if (is_plain_file_table(relation))
		input->options = get_table_options(RelationGetRelid(relation));

	/* A column can be read as it is, cast, as a file index and as a flag. */
	input->columns =
		palloc0(sizeof(InputColumn) *
				(4 * RelationGetNumberOfAttributes(relation) + 1));
	return input;
}

void
relation_input_close(RelationInput *input)
{
	if (input->reader != NULL)
		reader_end(input->reader);
	relation_close(input->relation, NoLock);
}

void
relation_input_require_privilege(RelationInput *input, AttrNumber attnum)
{
	input->privileged_attnums =
		bms_add_member(input->privileged_attnums, attnum);
}

int
relation_input_add_cast_column(RelationInput *input, AttrNumber attnum,
							   int flags, Form_pg_attribute target)
{
	int found = -1;

	/*
	 * A field is converted once, so it is deferred only if all uses allow it.
	 */
	for (int i = 0; i < input->ncolumns; i++)
	{
		InputColumn *column = &input->columns[i];

		if (column->attnum != attnum ||
			(column->flags & (COLUMN_FILE_INDEX | COLUMN_ABSENCE_FLAG)))
			continue;
		if (!(flags & column->flags & COLUMN_MAY_DEFER))
		{
			flags &= ~COLUMN_MAY_DEFER;
			column->flags &= ~COLUMN_MAY_DEFER;
		}
		if (column->type == target->atttypid &&
			column->typmod == target->atttypmod)
			found = i;
	}
	if (found < 0)
	{
		found = input->ncolumns++;
		input->columns[found].attnum = attnum;
		input->columns[found].type = target->atttypid;
		input->columns[found].typmod = target->atttypmod;
		relation_input_require_privilege(input, attnum);
	}
	input->columns[found].flags |= flags;
	return found;
}

int
relation_input_add_column(RelationInput *input, AttrNumber attnum, int flags)
{
	return relation_input_add_cast_column(
		input, attnum, flags, relation_input_get_attribute(input, attnum));
}

int
relation_input_add_file_index(RelationInput *input, AttrNumber attnum)
{
	if (attnum != InvalidAttrNumber)
		relation_input_require_privilege(input, attnum);

	/* A reader's positions hold the index, so no path is read. */
	if (input->options != NULL)
		attnum = InvalidAttrNumber;
	for (int i = 0; i < input->ncolumns; i++)
		if (input->columns[i].attnum == attnum &&
			(input->columns[i].flags & COLUMN_FILE_INDEX))
			return i;
	input->columns[input->ncolumns] = (InputColumn){.attnum = attnum,
													.flags = COLUMN_FILE_INDEX,
													.type = INT4OID,
													.typmod = -1};
	return input->ncolumns++;
}

int
relation_input_add_absence_flag(RelationInput *input, AttrNumber attnum)
{
	Assert(input->options == NULL);
	input->columns[input->ncolumns] =
		(InputColumn){.attnum = attnum,
					  .flags = COLUMN_ABSENCE_FLAG,
					  .type = BOOLOID,
					  .typmod = -1};
	return input->ncolumns++;
}

SortColumn *
make_file_index_order(bool descending)
{
	const TypeCacheEntry *type =
		lookup_type_cache(INT4OID, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
	SortColumn *order = palloc0(sizeof(SortColumn));

	order->descending = descending;
	order->sortop = descending ? type->gt_opr : type->lt_opr;
	return order;
}

int
relation_input_add_latest_by(RelationInput *input, AttrNumber attnum,
							 SortColumn **order)
{
	ColumnMetadata metadata = get_column_metadata(input->relation, attnum);

	*order = make_latest_first_order("latest_by", input->relation, attnum);
	if (metadata.kind != METADATA_FILE)
		return relation_input_add_column(input, attnum, 0);

	input->depends_on_file_order = true;
	if (input->options == NULL && (metadata.file_order == FILE_ORDER_UNSET ||
								   metadata.file_order == FILE_ORDER_PATH))
	{
		(*order)->collation = C_COLLATION_OID;
		return relation_input_add_column(input, attnum, 0);
	}
	*order = make_file_index_order(true);
	return relation_input_add_file_index(input, attnum);
}

char *
relation_input_describe_row(const RelationInput *input, uint64 position)
{
	position &= ~POSITION_UNRANKED;
	if (input->reader != NULL)
		return psprintf("file \"%s\", line %lld",
						reader_get_path(input->reader, position),
						(long long) POSITION_LINE(position));
	return psprintf("relation \"%s\", row %llu",
					RelationGetRelationName(input->relation),
					(unsigned long long) position);
}

static void
report_row_context(void *arg)
{
	const RowErrorContext *context = arg;
	const RelationInput *input = context->input;
	const char *row = relation_input_describe_row(input, context->position);

	if (context->attnum == InvalidAttrNumber)
		errcontext("%s", row);
	else
		errcontext("%s, column \"%s\"", row,
				   NameStr(relation_input_get_attribute(input, context->attnum)
							   ->attname));
}

void
push_row_error_context(RowErrorContext *context)
{
	context->callback.callback = report_row_context;
	context->callback.arg = context;
	context->callback.previous = error_context_stack;
	error_context_stack = &context->callback;
}

void
pop_row_error_context(const RowErrorContext *context)
{
	error_context_stack = context->callback.previous;
}

/* Plans the query, whose absence flags follow the columns in "attnums". */
static void
plan_input_query(RelationInput *input, List *attnums)
{
	List *optional_attnums = NIL;

	for (int i = 0; i < input->ncolumns; i++)
	{
		InputColumn *column = &input->columns[i];

		if (!(column->flags & COLUMN_ABSENCE_FLAG))
			continue;
		column->field = list_length(attnums) + list_length(optional_attnums);
		optional_attnums = lappend_int(optional_attnums, column->attnum);
	}
	input->plan = select_plan(input->relation, attnums, optional_attnums);
}

void
relation_input_begin(RelationInput *input)
{
	ReaderColumn *fields = palloc(
		RelationGetNumberOfAttributes(input->relation) * sizeof(ReaderColumn));
	List *attnums = NIL;
	int field_count;

	for (int i = 0; i < input->ncolumns; i++)
	{
		InputColumn *column = &input->columns[i];

		if (column->attnum == InvalidAttrNumber ||
			(column->flags & COLUMN_ABSENCE_FLAG))
			continue;
		attnums = list_append_unique_int(attnums, column->attnum);
		column->field = 0;
		while (list_nth_int(attnums, column->field) != column->attnum)
			column->field++;
		fields[column->field].attnum = column->attnum;
		fields[column->field].may_defer = column->flags & COLUMN_MAY_DEFER;
		if (!(column->flags & COLUMN_FILE_INDEX))
			column->cast = cast_create(
				relation_input_get_attribute(input, column->attnum),
				column->type, column->typmod, true);
	}
	if (input->options == NULL)
	{
		plan_input_query(input, attnums);
		return;
	}
	field_count = list_length(attnums);
	input->virtuals =
		virtual_columns_create(input->relation, fields, &field_count);
	input->reader = reader_create(input->relation, fields, field_count);
	for (int i = 0; i < input->ncolumns; i++)
		input->columns[i].deferred =
			input->columns[i].attnum != InvalidAttrNumber &&
			reader_is_deferred(input->reader, input->columns[i].field);
}

void
relation_input_open(RelationInput *input)
{
	if (input->reader != NULL || input->plan != NULL)
		return;
	relation_input_check_privileges(input);
	relation_input_begin(input);
	if (input->reader == NULL)
		return;

	if (input->files != NULL)
		input->listing = input->files;
	else if (input->estate != NULL)
		input->listing =
			get_statement_file_list(input->estate, input->options);
	else
		input->listing = list_files(input->options, false);
	if (input->depends_on_file_order)
		require_unambiguous_file_order(input->options, input->listing, NIL);
	reader_set_files(input->reader, input->listing);
}

void
relation_input_check_privileges(const RelationInput *input)
{
	List *attnums = NIL;
	int attnum = -1;

	while ((attnum = bms_next_member(input->privileged_attnums, attnum)) >= 0)
		attnums = lappend_int(attnums, attnum);
	select_check_privileges(input->relation, attnums);
}

double
relation_input_estimate_bytes(const RelationInput *input)
{
	const Plan *plan;

	if (input->reader != NULL)
		return (double) reader_estimate_bytes(input->reader);
	plan = input->plan->planTree;
	return plan->plan_rows * (plan->plan_width + ROW_OVERHEAD);
}
