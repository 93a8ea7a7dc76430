/*
 * input_order.c
 *	  Expresses input order and file order in SQL and planner settings.
 *
 * File lists come from file_inspector; the reader is not called directly.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/json.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/catalog.h"
#include "base/file_inspector.h"
#include "base/file_order.h"
#include "verify/input_order.h"
#include "verify/sql_text.h"

/* Returns the foreign table's option "file_order", or NULL if it is unset. */
static const char *
get_file_order(Oid table)
{
	ListCell *cell;

	foreach(cell, GetForeignTable(table)->options)
		if (strcmp(lfirst_node(DefElem, cell)->defname, "file_order") == 0)
			return defGetString(lfirst(cell));
	return NULL;
}

bool
has_file_order(Oid table, const char *value)
{
	const char *file_order = get_file_order(table);

	return file_order != NULL && pg_strcasecmp(file_order, value) == 0;
}

bool
can_inspect_files(Relation input, Oid table)
{
	Oid relid = RelationGetRelid(input);

	return file_inspector.is_file_table(table) &&
		   (pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) == ACLCHECK_OK ||
			pg_attribute_aclcheck_all(relid, GetUserId(), ACL_SELECT,
									  ACLMASK_ANY) == ACLCHECK_OK);
}

Oid
find_file_column_table(Relation input, AttrNumber attnum)
{
	ColumnOrigin origin = find_column_origin(input, attnum);
	const char *metadata;

	if (!can_inspect_files(input, origin.relid))
		return InvalidOid;
	metadata = get_column_option(origin, "metadata");
	if (metadata != NULL)
		return pg_strcasecmp(metadata, "file") == 0 ? origin.relid
													: InvalidOid;
	if (get_column_option(origin, "column_name") == NULL &&
		get_attnum(origin.relid, "_file") == origin.attnum)
		return origin.relid;
	return InvalidOid;
}

static void
check_table_file_order(Relation input, Oid table)
{
	if (can_inspect_files(input, table) && get_file_order(table) == NULL)
		require_unambiguous_path_order(file_inspector.list_paths(table));
}

void
check_file_order(Relation input, AttrNumber key_attnum, List *latest_by)
{
	ListCell *cell;

	if (latest_by == NIL)
		check_table_file_order(input,
							   find_column_origin(input, key_attnum).relid);
	foreach(cell, latest_by)
		check_table_file_order(
			input,
			find_file_column_table(input, (AttrNumber) lfirst_int(cell)));
}

/* Returns a jsonb literal that maps each path to its index in file order. */
static char *
write_path_indexes(Oid table)
{
	StringInfoData object;
	ListCell *cell;

	initStringInfo(&object);
	appendStringInfoChar(&object, '{');
	foreach(cell, file_inspector.list_paths(table))
	{
		if (foreach_current_index(cell) > 0)
			appendStringInfoChar(&object, ',');
		escape_json(&object, lfirst(cell));
		appendStringInfo(&object, ":%d", foreach_current_index(cell));
	}
	appendStringInfoChar(&object, '}');
	return psprintf("%s::pg_catalog.jsonb", quote_literal_cstr(object.data));
}

char *
write_path_sort_key(Oid table, const char *path)
{
	char *text = psprintf("(%s::pg_catalog.text" SQL_COLLATE_C ")", path);

	if (has_file_order(table, "modified"))
		return psprintf("(%s OPERATOR(pg_catalog.->) %s)::pg_catalog.int4",
						write_path_indexes(table), text);
	if (!has_file_order(table, "natural"))
		return text;

	/* Each run of digits loses its leading zeros and follows its length. */
	return psprintf(
		"(ARRAY[(SELECT pg_catalog.string_agg(coalesce(m[2], pg_catalog.concat("
		"pg_catalog.to_char(pg_catalog.length(m[1]), 'FM0000'), m[1])), '') "
		"FROM pg_catalog.regexp_matches(%1$s, '0*([0-9]+)|([^0-9]+)', 'g') m), %1$s]" SQL_COLLATE_C
		")",
		text);
}

char *
write_latest_order(const VerifyTerm *term, Oid file_table, const char *alias)
{
	return psprintf(
		"%s %s",
		OidIsValid(file_table)
			? write_path_sort_key(
				  file_table, psprintf("%s.c%d", alias, term->order.attnum))
			: write_term_column(term, alias),
		write_term_direction(term));
}

static void
set_parameter(const char *name, const char *value)
{
	set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE,
					  true, 0, false);
}

int
enforce_input_order(Relation input)
{
	int nest_level = NewGUCNestLevel();

	set_parameter("synchronize_seqscans", "off");
	set_parameter("enable_async_append", "off");
	if (input->rd_rel->relkind != RELKIND_VIEW)
	{
		set_parameter("enable_seqscan", "on");
		set_parameter("enable_indexscan", "off");
		set_parameter("enable_indexonlyscan", "off");
	}
	return nest_level;
}
