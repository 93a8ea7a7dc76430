/*
 * column_union.h
 *	  Computes the union of the columns of several files, matching them by
 *	  name.
 */
#ifndef ROWNUM_INFER_COLUMN_UNION_H
#define ROWNUM_INFER_COLUMN_UNION_H

#include "nodes/pg_list.h"
#include "utils/hsearch.h"

/* The columns that have one normalized name */
typedef struct ColumnNameGroup
{
	char normalized_name[NAMEDATALEN];
	List *columns; /* UnionColumns */
} ColumnNameGroup;

typedef struct UnionColumn
{
	const char *header_name; /* in the first file that has the column */
	ColumnNameGroup *group;
	int file_count; /* number of files that have it */
	int last_file;	/* the union's file_count when it was last matched */
	bool is_hive_partition; /* in at least one file */
} UnionColumn;

typedef struct ColumnUnion
{
	MemoryContext memory;
	HTAB *groups;  /* ColumnNameGroups */
	List *columns; /* UnionColumns, in order of first occurrence */
	int file_count;
} ColumnUnion;

/* Creates an empty union in the current memory context. */
extern ColumnUnion *column_union_create(void);

/*
 * Adds a file with "header_names" (C strings) and "hive_partitions".  Throws
 * if the union exceeds the column limit of a table.  May leak memory in the
 * current context.
 */
extern void column_union_add_file(ColumnUnion *column_union,
								  List *header_names, List *hive_partitions);

#endif /* ROWNUM_INFER_COLUMN_UNION_H */
