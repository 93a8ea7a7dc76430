/*
 * catalog.h
 *	  Catalog lookups for relations and types, and their names in SQL.
 */
#ifndef ROWNUM_BASE_CATALOG_H
#define ROWNUM_BASE_CATALOG_H

#include "utils/relcache.h"

/* The table column whose values a relation's column returns unchanged */
typedef struct ColumnOrigin
{
	Oid relid; /* InvalidOid for an expression */
	AttrNumber attnum;
} ColumnOrigin;

/*
 * Follows a column through views, and from a parent table to its first foreign
 * descendant if it has one.
 */
extern ColumnOrigin find_column_origin(Relation relation, AttrNumber attnum);

/* Returns the value of a foreign table column's option, or NULL. */
extern const char *get_column_option(ColumnOrigin column, const char *name);

/*
 * Returns the attribute of "relation" with the one-based number "attnum".
 */
extern Form_pg_attribute get_relation_attribute(Relation relation, int attnum);

/* Returns true for a generated column that is not stored. */
extern bool is_virtual_column(Form_pg_attribute column);

/* Returns true for smallint, integer and bigint. */
extern bool is_integer_type(Oid type);

/* Returns true if "type" is in the string type category. */
extern bool is_string_type(Oid type);

/*
 * These return quoted, qualified names, which are independent of
 * search_path.
 */
extern char *format_relation_sql(Oid relid);
extern char *format_type_sql(Oid type, int32 typmod);

#endif /* ROWNUM_BASE_CATALOG_H */
