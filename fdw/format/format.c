/*
 * format.c
 *	  Support functions for the implementations and callers of FormatRoutine.
 */
#include "postgres.h"

#include "base/catalog.h"
#include "fdw/format/format.h"
#include "fdw/io/hive_partitions.h"

const char *
get_column_label(TupleDesc table, const TableOptions *options, int attribute)
{
	const char *name = options->columns[attribute].column_name;

	return name != nullptr ? name
						   : NameStr(TupleDescAttr(table, attribute)->attname);
}

void
init_column_fields(TupleDesc table, const TableOptions *options,
				   const FileList *files, int file, int *column_fields)
{
	bool has_hive_partitions = get_hive_partitions(files, file) != NIL;

	for (int i = 0; i < table->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(table, i);
		const char *value;

		if (column->attisdropped || is_virtual_column(column) ||
			options->columns[i].metadata != METADATA_NONE ||
			(has_hive_partitions &&
			 get_hive_partition_value(
				 files, file, get_column_label(table, options, i), &value)))
			column_fields[i] = FIELD_EXTERNAL;
		else
			column_fields[i] = FIELD_MISSING;
	}
}

int
errcontext_file(const char *path, uint64 line, const char *column)
{
	if (column == nullptr)
		return errcontext("file \"%s\", line %llu", path,
						  (unsigned long long) line);
	return errcontext("file \"%s\", line %llu, column \"%s\"", path,
					  (unsigned long long) line, column);
}
