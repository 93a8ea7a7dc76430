/*
 * target_sql.c
 *	  SQL fragments and row estimates for joining a staging table to a target.
 */
#include "postgres.h"

#include "parser/parse_oper.h"
#include "partitioning/partdesc.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/rel.h"

#include "base/catalog.h"
#include "merge/apply/target_sql.h"

/* With this estimate the planner does not rescan the target for each row. */
#define MIN_JOIN_ROWS 10

const char *
format_target_column(Relation target, int attnum)
{
	return quote_identifier(
		NameStr(get_relation_attribute(target, attnum)->attname));
}

/* Uses each type's own equality operator, regardless of search_path. */
char *
format_key_condition(Relation target, List *key, const int *key_columns)
{
	StringInfoData sql;
	ListCell *cell;

	initStringInfo(&sql);
	foreach(cell, key)
	{
		Oid declared =
			get_relation_attribute(target, lfirst_int(cell))->atttypid;
		Oid type = getBaseType(declared);

		/* A domain over an enum matches no operator until it is cast. */
		const char *cast = type == declared
							   ? ""
							   : psprintf("::%s", format_type_sql(type, -1));
		Oid equals;

		get_sort_group_operators(type, false, true, false, NULL, &equals, NULL,
								 NULL);
		if (sql.len > 0)
			appendStringInfoString(&sql, " AND ");
		generate_operator_clause(
			&sql,
			psprintf("t.%s%s", format_target_column(target, lfirst_int(cell)),
					 cast),
			type, equals,
			psprintf("s.c%d%s", key_columns[foreach_current_index(cell)],
					 cast),
			type);
	}
	return sql.data;
}

/*
 * The planner charges each key for a probe of every partition, even where all
 * but one will be pruned, and so would rather scan them all.
 */
int64
estimate_key_join_rows(Relation target, List *key, int64 key_count)
{
	PartitionKey partitioning = RelationGetPartitionKey(target);
	int npartitions;

	if (partitioning == NULL || key_count <= MIN_JOIN_ROWS)
		return key_count;
	for (int i = 0; i < partitioning->partnatts; i++)
		if (!list_member_int(key, partitioning->partattrs[i]))
			return key_count;
	npartitions = RelationGetPartitionDesc(target, true)->nparts;
	return Max(key_count / Max(npartitions, 1), MIN_JOIN_ROWS);
}
