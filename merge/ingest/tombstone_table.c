/*
 * tombstone_table.c
 *	  The definition of the table that holds a target's tombstones.
 *
 * It has the target's columns of key and then of latest_by, each in the
 * target's order, and then the role.  Domains are replaced by their base
 * types, so that tombstones block no change to a domain.
 */
#include "postgres.h"

#include "access/table.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/ruleutils.h"

#include "base/catalog.h"
#include "merge/ingest/state_tables.h"
#include "merge/ingest/tombstone_layout.h"
#include "merge/ingest/tombstone_table.h"
#include "merge/ingest/type_changes.h"

/* The columns that a call needs */
typedef struct TombstoneColumns
{
	Relation target;
	List *attnums; /* of key, then of latest_by */
	int key_count;
} TombstoneColumns;

static Form_pg_attribute
get_target_column(const TombstoneColumns *columns, int index)
{
	return get_relation_attribute(columns->target,
								  list_nth_int(columns->attnums, index));
}

static const char *
quote_column_name(Form_pg_attribute column)
{
	return quote_identifier(NameStr(column->attname));
}

/* The SQL is for the search path that switch_to_owner() sets. */
static char *
format_column_type(Form_pg_attribute column, bool use_base_type)
{
	int32 typmod = column->atttypmod;
	Oid type = use_base_type ? getBaseTypeAndTypmod(column->atttypid, &typmod)
							 : column->atttypid;

	if (!OidIsValid(column->attcollation))
		return format_type_sql(type, typmod);
	return psprintf("%s COLLATE %s", format_type_sql(type, typmod),
					generate_collation_name(column->attcollation));
}

static void
create_key_index(IngestState *state, const TombstoneColumns *columns)
{
	StringInfoData terms;

	initStringInfo(&terms);
	for (int i = 0; i < columns->key_count; i++)
	{
		Form_pg_attribute column = get_target_column(columns, i);

		appendStringInfo(
			&terms,
			should_hash_key_column(column) ? "%srownum.hash_key(%s)" : "%s%s",
			i > 0 ? ", " : "", quote_column_name(column));
	}
	ingest_state_alter_table(
		state, INGEST_TABLE_TOMBSTONES,
		psprintf("CREATE INDEX ON %s (%s)",
				 format_relation_sql(state->tables[INGEST_TABLE_TOMBSTONES]),
				 terms.data));
}

static void
create_table(IngestState *state, const TombstoneColumns *columns)
{
	SavedUser saved = switch_to_owner(state->target);
	StringInfoData definition;

	initStringInfo(&definition);
	for (int i = 0; i < list_length(columns->attnums); i++)
	{
		Form_pg_attribute column = get_target_column(columns, i);

		appendStringInfo(&definition, "%s %s, ", quote_column_name(column),
						 format_column_type(column, true));
	}
	restore_user(&saved);
	appendStringInfoString(&definition,
						   TOMBSTONE_ROLE_COLUMN " " ROLE_COLUMN_TYPE);
	ingest_state_add_table(state, INGEST_TABLE_TOMBSTONES, definition.data);
	create_key_index(state, columns);
}

/* A name that the target no longer has is that of a renamed column. */
static bool
has_same_columns(Relation table, const TombstoneLayout *layout,
				 const TombstoneColumns *columns)
{
	if (layout->column_count != list_length(columns->attnums) ||
		layout->key_count != columns->key_count)
		return false;
	for (int i = 0; i < layout->column_count; i++)
	{
		Form_pg_attribute column = get_relation_attribute(table, i + 1);
		AttrNumber attnum = get_attnum(RelationGetRelid(columns->target),
									   NameStr(column->attname));

		if (column->attisdropped ||
			(attnum != InvalidAttrNumber &&
			 attnum != list_nth_int(columns->attnums, i)))
			return false;
	}
	return true;
}

/* Only an immutable cast is sure to convert as it did in the target. */
static void
check_conversion(Relation table, Form_pg_attribute from, Form_pg_attribute to)
{
	int32 typmod = to->atttypmod;
	Oid type = getBaseTypeAndTypmod(to->atttypid, &typmod);
	Node *cast = coerce_to_target_type(
		nullptr,
		(Node *) makeVar(1, 1, from->atttypid, from->atttypmod,
						 from->attcollation, 0),
		from->atttypid, type, typmod, COERCION_ASSIGNMENT,
		COERCE_IMPLICIT_CAST, -1);

	if (cast == nullptr || contain_mutable_functions(cast))
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("column \"%s\" had type %s when its tombstones were stored",
				   NameStr(to->attname), format_type_be(from->atttypid)),
			errhint(
				"Alter the column of %s as you did the target's, or call rownum.forget().",
				format_relation_sql(RelationGetRelid(table))));
}

/* Returns the statements that give the table the expected columns. */
static char *
format_alterations(Relation table, const TombstoneLayout *layout,
				   const TombstoneColumns *columns)
{
	const char *name = format_relation_sql(RelationGetRelid(table));
	SavedUser saved = switch_to_owner(RelationGetRelid(table));
	StringInfoData sql;

	initStringInfo(&sql);
	for (int i = 0; i < layout->column_count; i++)
	{
		Form_pg_attribute from = get_relation_attribute(table, i + 1);
		Form_pg_attribute to = get_target_column(columns, i);
		const char *type = format_column_type(to, true);

		if (strcmp(NameStr(from->attname), NameStr(to->attname)) != 0)
			appendStringInfo(&sql, "ALTER TABLE %s RENAME %s TO %s;", name,
							 quote_column_name(from), quote_column_name(to));
		if (strcmp(format_column_type(from, false), type) != 0)
		{
			check_conversion(table, from, to);
			appendStringInfo(&sql, "ALTER TABLE %s ALTER %s TYPE %s;", name,
							 quote_column_name(to), type);
		}
	}
	if (!layout->has_role)
		appendStringInfo(&sql, "ALTER TABLE %s ADD %s %s;", name,
						 TOMBSTONE_ROLE_COLUMN, ROLE_COLUMN_TYPE);
	restore_user(&saved);
	return sql.data;
}

static bool
has_expected_index(const TombstoneLayout *layout,
				   const TombstoneColumns *columns)
{
	for (int i = 0; i < columns->key_count; i++)
		if (layout->is_hashed[i] !=
			should_hash_key_column(get_target_column(columns, i)))
			return false;
	return true;
}

static void
drop_empty_table(IngestState *state)
{
	if (has_tombstones(state->tables[INGEST_TABLE_TOMBSTONES]))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"deleted keys of \"%s\" were stored with another \"key\" or \"latest_by\"",
				get_rel_name(state->target)),
			errhint(
				"Name the same columns as before, or call rownum.forget()."));
	ingest_state_drop_table(state, INGEST_TABLE_TOMBSTONES);
	ingest_state_store(state);
}

/* Alters the table to have the columns.  Returns false if it is for others. */
static bool
conform_table(IngestState *state, const TombstoneColumns *columns)
{
	Relation table =
		table_open(state->tables[INGEST_TABLE_TOMBSTONES], RowExclusiveLock);
	TombstoneLayout layout = get_tombstone_layout(table);
	const char *sql;

	if (!has_same_columns(table, &layout, columns))
	{
		table_close(table, NoLock);
		return false;
	}
	check_tombstones_converted(table);
	sql = format_alterations(table, &layout, columns);
	table_close(table, NoLock);
	if (*sql == '\0' && has_expected_index(&layout, columns))
		return true;

	/* In 0.1.0 the index was a primary key. */
	ingest_state_drop_primary_key(state, INGEST_TABLE_TOMBSTONES);
	if (get_rel_name(layout.index) != nullptr)
		sql = psprintf("DROP INDEX %s; %s", format_relation_sql(layout.index),
					   sql);
	ingest_state_alter_table(state, INGEST_TABLE_TOMBSTONES, sql);
	create_key_index(state, columns);
	return true;
}

static List *
sort_attnums(List *attnums)
{
	list_sort(attnums, list_int_cmp);
	return attnums;
}

static TombstoneColumns
make_columns(Relation target, List *key, List *latest_by)
{
	return (TombstoneColumns){
		.target = target,
		.attnums =
			list_concat(sort_attnums(list_copy(key)),
						sort_attnums(list_difference_int(latest_by, key))),
		.key_count = list_length(key)};
}

void
prepare_tombstone_table(IngestState *state, Relation target, List *key,
						List *latest_by, bool create)
{
	TombstoneColumns columns = make_columns(target, key, latest_by);

	if (OidIsValid(state->tables[INGEST_TABLE_TOMBSTONES]) &&
		!conform_table(state, &columns))
		drop_empty_table(state);
	if (!OidIsValid(state->tables[INGEST_TABLE_TOMBSTONES]) && create)
		create_table(state, &columns);
}

/* Returns the same-named columns of "related", with zero for a missing one. */
static List *
translate_attnums(Relation target, List *attnums, Oid related)
{
	List *result = NIL;
	ListCell *cell;

	foreach(cell, attnums)
		result = lappend_int(
			result,
			get_attnum(related,
					   NameStr(get_relation_attribute(target, lfirst_int(cell))
								   ->attname)));
	return result;
}

void
prepare_related_tombstone_table(IngestState *state, Relation target, List *key,
								List *latest_by)
{
	Relation related;

	if (!OidIsValid(state->tables[INGEST_TABLE_TOMBSTONES]))
		return;
	related = try_table_open(state->target, AccessShareLock);
	if (related == nullptr)
		return;
	state->key = translate_attnums(target, key, state->target);
	state->latest_by = translate_attnums(target, latest_by, state->target);
	if (!RELATION_IS_OTHER_TEMP(related) &&
		!list_member_int(state->key, InvalidAttrNumber) &&
		!list_member_int(state->latest_by, InvalidAttrNumber))
	{
		TombstoneColumns columns =
			make_columns(related, state->key, state->latest_by);

		conform_table(state, &columns);
	}
	table_close(related, AccessShareLock);
}
