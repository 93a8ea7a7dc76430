/*
 * catalog.c
 *	  Catalog lookups for relations and types, and their names in SQL.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteHandler.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/catalog.h"

static ColumnOrigin
find_view_column_origin(Relation view, AttrNumber attnum)
{
	const TargetEntry *entry =
		get_tle_by_resno(get_view_query(view)->targetList, attnum);
	AttrNumber base_attnum = entry->resorigcol;
	ColumnOrigin origin = {};
	Relation base;

	if (!OidIsValid(entry->resorigtbl) || base_attnum <= 0)
		return origin;
	base = relation_open(entry->resorigtbl, AccessShareLock);
	origin = find_column_origin(base, base_attnum);
	relation_close(base, NoLock);
	return origin;
}

ColumnOrigin
find_column_origin(Relation relation, AttrNumber attnum)
{
	Oid relid = RelationGetRelid(relation);
	ListCell *cell;

	check_stack_depth();
	if (relation->rd_rel->relkind == RELKIND_VIEW)
		return find_view_column_origin(relation, attnum);
	if (relation->rd_rel->relhassubclass)
		foreach(cell, find_all_inheritors(relid, AccessShareLock, NULL))
			if (get_rel_relkind(lfirst_oid(cell)) == RELKIND_FOREIGN_TABLE)
				return (ColumnOrigin){
					lfirst_oid(cell),
					get_attnum(lfirst_oid(cell),
							   NameStr(get_relation_attribute(relation, attnum)
										   ->attname))};
	return (ColumnOrigin){relid, attnum};
}

const char *
get_column_option(ColumnOrigin column, const char *name)
{
	ListCell *cell;

	if (!OidIsValid(column.relid))
		return NULL;
	foreach(cell, GetForeignColumnOptions(column.relid, column.attnum))
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) == 0)
			return defGetString(lfirst(cell));
	return NULL;
}

Form_pg_attribute
get_relation_attribute(Relation relation, int attnum)
{
	return TupleDescAttr(RelationGetDescr(relation), attnum - 1);
}

bool
is_virtual_column(Form_pg_attribute column)
{
	return column->attgenerated &&
		   column->attgenerated != ATTRIBUTE_GENERATED_STORED;
}

bool
is_integer_type(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID;
}

bool
is_string_type(Oid type)
{
	return TypeCategory(type) == TYPCATEGORY_STRING;
}

char *
format_relation_sql(Oid relid)
{
	return quote_qualified_identifier(
		get_namespace_name(get_rel_namespace(relid)), get_rel_name(relid));
}

char *
format_type_sql(Oid type, int32 typmod)
{
	return format_type_extended(
		type, typmod, FORMAT_TYPE_TYPEMOD_GIVEN | FORMAT_TYPE_FORCE_QUALIFY);
}
