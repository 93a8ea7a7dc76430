/*
 * type_changes.c
 *	  Tracks tombstone columns that ALTER TABLE on the target has outdated.
 *
 * A USING expression may read columns that tombstones lack, or fail on their
 * values, and ingest state must not block DDL on its target.  So the column is
 * only marked, and ingest() fails until the owner has converted it.  The mark
 * is a comment, which a dump keeps and a subscriber does not need.
 *
 * A dropped column is marked too, as it would be mistaken for a renamed one.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "commands/comment.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/catalog.h"
#include "merge/ingest/tombstone_layout.h"
#include "merge/ingest/type_changes.h"

#define OUTDATED_COMMENT                                                      \
	"outdated: the target's column was dropped or converted"

static void
set_outdated(Oid table, int attnum, bool is_outdated)
{
	CreateComments(table, RelationRelationId, attnum,
				   is_outdated ? OUTDATED_COMMENT : nullptr);
	CommandCounterIncrement();
}

static bool
is_outdated(Oid table, int attnum)
{
	const char *comment = GetComment(table, RelationRelationId, attnum);

	return comment != nullptr && strcmp(comment, OUTDATED_COMMENT) == 0;
}

/* Returns true unless USING is absent or casts the column to its new type. */
static bool
has_custom_conversion(const AlterTableCmd *command)
{
	const ColumnDef *definition = castNode(ColumnDef, command->def);
	Node *expression = definition->raw_default;

	if (expression == nullptr)
		return false;
	if (IsA(expression, TypeCast) &&
		equal(castNode(TypeCast, expression)->typeName, definition->typeName))
		expression = castNode(TypeCast, expression)->arg;
	return !IsA(expression, ColumnRef) ||
		   !equal(castNode(ColumnRef, expression)->fields,
				  list_make1(makeString(command->name)));
}

/*
 * Marks the tombstone column for the one that "command" alters.  A converted
 * column may still have its name from before a rename, which the target lacks.
 */
static void
mark_column(const IngestState *state, const AlterTableCmd *command)
{
	Oid relid = state->tables[INGEST_TABLE_TOMBSTONES];
	Relation table = try_table_open(relid, ShareUpdateExclusiveLock);
	AttrNumber named_attnum;
	int column_count;

	if (table == nullptr)
		return;
	named_attnum = get_attnum(relid, command->name);
	column_count = get_tombstone_layout(table).column_count;
	for (int attnum = 1; attnum <= column_count; attnum++)
	{
		const char *stored_name =
			NameStr(get_relation_attribute(table, attnum)->attname);

		if (named_attnum != InvalidAttrNumber ||
					command->subtype == AT_DropColumn
				? attnum == named_attnum
				: get_attnum(state->target, stored_name) == InvalidAttrNumber)
			set_outdated(relid, attnum, true);
	}
	table_close(table, NoLock);
}

static void
track_type_change(Oid relid, const AlterTableCmd *command, List *states)
{
	List *targets =
		command->subtype == AT_DropColumn || has_custom_conversion(command)
			? find_all_inheritors(relid, NoLock, nullptr)
			: NIL;
	ListCell *cell;

	foreach(cell, states)
	{
		const IngestState *state = lfirst(cell);

		if (state->tables[INGEST_TABLE_TOMBSTONES] == relid &&
			command->subtype == AT_AlterColumnType)
			set_outdated(relid, get_attnum(relid, command->name), false);
		else if (list_member_oid(targets, state->target))
			mark_column(state, command);
	}
}

void
track_type_changes(const AlterTableStmt *statement, List *states)
{
	ListCell *cell;

	foreach(cell, statement->cmds)
	{
		const AlterTableCmd *command = lfirst_node(AlterTableCmd, cell);
		Oid relid;

		if (command->subtype != AT_AlterColumnType &&
			command->subtype != AT_DropColumn)
			continue;
		relid = RangeVarGetRelid(statement->relation, NoLock, true);
		if (OidIsValid(relid))
			track_type_change(relid, command, states);
	}
}

void
check_tombstones_converted(Relation table)
{
	Oid relid = RelationGetRelid(table);

	for (int i = 1; i <= RelationGetNumberOfAttributes(table); i++)
	{
		if (!is_outdated(relid, i))
			continue;
		if (has_tombstones(relid))
			ereport(
				ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg(
					"column \"%s\" was dropped or converted with USING after its tombstones were stored",
					NameStr(get_relation_attribute(table, i)->attname)),
				errhint(
					"Alter the column of %s with ALTER COLUMN ... TYPE, so that its values match the target's, or call rownum.forget().",
					format_relation_sql(relid)));
		set_outdated(relid, i, false);
	}
}
