/*
 * columns.c
 *	  Selects the columns that a scan reads, and prepares their converters.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/acl.h"

#include "fdw/convert/field_options.h"
#include "fdw/reader/column_set.h"
#include "fdw/reader/columns.h"

static bool
has_select_privilege(Oid relid, AttrNumber attnum)
{
	return !OidIsValid(relid) ||
		   pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) == ACLCHECK_OK ||
		   pg_attribute_aclcheck(relid, attnum, GetUserId(), ACL_SELECT) ==
			   ACLCHECK_OK;
}

static void
add_column(ColumnSet *columns, Oid relid, ReaderColumn requested)
{
	const TableOptions *options = columns->scan->options;
	const ColumnOptions *column_options =
		&options->columns[requested.attnum - 1];
	Form_pg_attribute attribute =
		TupleDescAttr(columns->scan->table, requested.attnum - 1);
	ScanColumn *column = &columns->items[columns->count++];

	if (attribute->attisdropped)
		elog(ERROR, "cannot read dropped column %d", requested.attnum);
	*column = (ScanColumn){
		.attribute = requested.attnum - 1,
		.name = NameStr(attribute->attname),
		.metadata = column_options->metadata,
		.converter = converter_create(attribute, options),
		.has_recoverable_input = has_recoverable_input(attribute->atttypid),
		.is_hidden = !has_select_privilege(relid, requested.attnum),
	};
	if (options->default_marker != nullptr && OidIsValid(relid))
		column->column_default =
			column_default_create(relid, requested.attnum);
	if (options->ignore_errors)
		column->soft_converter = soft_converter_create(attribute, options);
	else if (column_options->metadata == METADATA_NONE &&
			 requested.may_defer && column->column_default == nullptr)
	{
		column->is_deferred = !columns->format->has_typed_vectors &&
							  !converter_is_identity(column->converter);
		column->is_late =
			!texts_need_recoding() && !has_field_options(column_options);
	}
}

/* Which rows are rejected must not depend on which columns are requested. */
static void
add_validated_columns(ColumnSet *columns, Oid relid)
{
	TupleDesc table = columns->scan->table;
	bool *is_requested = palloc0(table->natts * sizeof(bool));

	for (int i = 0; i < columns->count; i++)
		is_requested[columns->items[i].attribute] = true;
	for (int i = 0; i < table->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(table, i);

		if (!is_requested[i] && !attribute->attisdropped &&
			(attribute->atttypid != TEXTOID || texts_need_recoding()))
			add_column(columns, relid, (ReaderColumn){attribute->attnum});
	}
}

static TupleDesc
build_descriptor(const ColumnSet *columns)
{
	TupleDesc descriptor = CreateTemplateTupleDesc(columns->count);

	for (int i = 0; i < columns->count; i++)
	{
		const ScanColumn *column = &columns->items[i];

		if (column->is_deferred)
			TupleDescInitEntry(descriptor, (AttrNumber) (i + 1), column->name,
							   TEXTOID, -1, 0);
		else
			TupleDescCopyEntry(descriptor, (AttrNumber) (i + 1),
							   columns->scan->table,
							   (AttrNumber) (column->attribute + 1));
	}
	return descriptor;
}

ColumnSet *
columns_create(const FormatRoutine *format, FormatScan *scan, Oid relid,
			   const ReaderColumn *requested, int requested_count)
{
	ColumnSet *columns = palloc0(sizeof(ColumnSet));

	columns->format = format;
	columns->scan = scan;
	columns->relid = relid;
	columns->items =
		palloc((requested_count + scan->table->natts) * sizeof(ScanColumn));
	for (int i = 0; i < requested_count; i++)
		add_column(columns, relid, requested[i]);
	columns->requested = build_descriptor(columns);
	if (scan->options->ignore_errors)
		add_validated_columns(columns, relid);
	columns->batch = batch_create(build_descriptor(columns));
	columns->batch->ncolumns = requested_count;
	return columns;
}

Batch *
columns_get_batch(const ColumnSet *columns)
{
	return columns->batch;
}

TupleDesc
columns_get_descriptor(const ColumnSet *columns)
{
	return columns->requested;
}

bool
columns_is_deferred(const ColumnSet *columns, int column)
{
	return columns->items[column].is_deferred;
}

bool
columns_are_parallel_safe(const ColumnSet *columns)
{
	if (!defaults_are_parallel_safe(columns->relid, columns->scan->options))
		return false;
	if (columns->scan->options->ignore_errors)
		return soft_conversion_is_parallel_safe(columns->scan->table);
	for (int i = 0; i < columns->count; i++)
		if (!converter_is_parallel_safe(columns->items[i].converter))
			return false;
	return true;
}
