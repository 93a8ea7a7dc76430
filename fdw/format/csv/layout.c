/*
 * layout.c
 *	  The dialect of a delimited file, and the field of each column.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "fdw/format/csv/layout.h"

FileLayout *
create_file_layout(TupleDesc table, const TableOptions *options)
{
	FileLayout *layout = palloc0(sizeof(FileLayout));

	layout->table = table;
	layout->options = options;
	layout->fields = palloc(table->natts * sizeof(int));
	layout->file_context = AllocSetContextCreate(
		CurrentMemoryContext, "rownum file layout", ALLOCSET_SMALL_SIZES);
	initStringInfo(&layout->header);
	return layout;
}

const char *
get_bound_column_name(const FileLayout *layout, uint32 field)
{
	for (int i = 0; layout != NULL && i < layout->table->natts; i++)
		if (layout->fields[i] == (int) field)
			return NameStr(TupleDescAttr(layout->table, i)->attname);
	return NULL;
}
