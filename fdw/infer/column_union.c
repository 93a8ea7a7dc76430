/*
 * column_union.c
 *	  Computes the union of the columns of several files, matching them by
 *	  name.
 */
#include "postgres.h"

#include "access/htup_details.h"

#include "base/names.h"
#include "fdw/infer/column_union.h"
#include "fdw/infer/sql_names.h"
#include "fdw/io/hive_partitions.h"

static ColumnNameGroup *
get_name_group(ColumnUnion *column_union, const char *header_name)
{
	bool found;
	ColumnNameGroup *group = hash_search(
		column_union->groups, make_sql_name(header_name), HASH_ENTER, &found);

	if (!found)
		group->columns = NIL;
	return group;
}

static bool
are_equal_strings(const char *left, const char *right)
{
	return strcmp(left, right) == 0;
}

/*
 * Binds a field of the current file to the first unbound column of "group"
 * whose header name satisfies "matches", or to any if that is nullptr.
 * Returns false if there is none.
 */
static bool
bind_existing_column(const ColumnUnion *column_union,
					 const ColumnNameGroup *group, const char *header_name,
					 bool (*matches)(const char *, const char *))
{
	ListCell *cell;

	foreach(cell, group->columns)
	{
		UnionColumn *column = lfirst(cell);

		if (column->last_file != column_union->file_count &&
			(matches == nullptr || matches(column->header_name, header_name)))
		{
			column->last_file = column_union->file_count;
			column->file_count++;
			return true;
		}
	}
	return false;
}

static void
add_column(ColumnUnion *column_union, ColumnNameGroup *group,
		   const char *header_name)
{
	MemoryContext caller = MemoryContextSwitchTo(column_union->memory);
	UnionColumn *column = palloc(sizeof(UnionColumn));

	if (list_length(column_union->columns) == MaxHeapAttributeNumber)
		ereport(
			ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
			errmsg(
				"the files have more than the %d columns that a table can have",
				MaxHeapAttributeNumber),
			errhint(
				"Use CREATE FOREIGN TABLE with the columns that you need."));
	*column = (UnionColumn){pstrdup(header_name), group, 1,
							column_union->file_count};
	group->columns = lappend(group->columns, column);
	column_union->columns = lappend(column_union->columns, column);
	MemoryContextSwitchTo(caller);
}

/* Matches names to columns in the reader's order: exact matches first. */
static void
add_header_names(ColumnUnion *column_union, List *header_names)
{
	List *unmatched = NIL;
	ListCell *cell;

	foreach(cell, header_names)
	{
		const char *header_name = lfirst(cell);

		if (!bind_existing_column(column_union,
								  get_name_group(column_union, header_name),
								  header_name, are_equal_strings))
			unmatched = lappend(unmatched, lfirst(cell));
	}
	foreach(cell, unmatched)
	{
		ColumnNameGroup *group = get_name_group(column_union, lfirst(cell));

		if (group->normalized_name[0] == '\0' ||
			!bind_existing_column(column_union, group, lfirst(cell),
								  have_same_symbols))
			add_column(column_union, group, lfirst(cell));
	}
}

/* A Hive partition supplies its column, even if the header has it too. */
static void
add_hive_partitions(ColumnUnion *column_union, List *hive_partitions)
{
	ListCell *cell;

	foreach(cell, hive_partitions)
	{
		const char *name = ((HivePartition *) lfirst(cell))->column;
		ColumnNameGroup *group = get_name_group(column_union, name);

		if (group->columns == NIL)
			add_column(column_union, group, name);
		else
			bind_existing_column(column_union, group, name, nullptr);
		((UnionColumn *) linitial(group->columns))->is_hive_partition = true;
	}
}

ColumnUnion *
column_union_create(void)
{
	ColumnUnion *column_union = palloc(sizeof(ColumnUnion));

	*column_union = (ColumnUnion){CurrentMemoryContext,
								  create_name_table(sizeof(ColumnNameGroup))};
	return column_union;
}

void
column_union_add_file(ColumnUnion *column_union, List *header_names,
					  List *hive_partitions)
{
	column_union->file_count++;
	add_header_names(column_union, header_names);
	add_hive_partitions(column_union, hive_partitions);
}
