/*
 * owner.c
 *	  Runs SQL with the privileges of a table's owner.
 *
 * The owner of a state table can attach any code to it, so that code must
 * never run with the privileges of ingest()'s caller.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/pg_class.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "parser/parser.h"
#include "tcop/utility.h"
#include "utils/guc.h"
#include "utils/syscache.h"

#include "merge/ingest/owner.h"

Oid
get_relation_owner(Oid relid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	Oid owner;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for relation %u", relid);
	owner = ((Form_pg_class) GETSTRUCT(tuple))->relowner;
	ReleaseSysCache(tuple);
	return owner;
}

static SavedUser
switch_user(Oid user, int restrictions)
{
	SavedUser saved;

	GetUserIdAndSecContext(&saved.user, &saved.context);
	SetUserIdAndSecContext(user, saved.context | SECURITY_LOCAL_USERID_CHANGE |
									 restrictions);
	saved.guc_level = NewGUCNestLevel();
	set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET,
					  PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	return saved;
}

SavedUser
switch_to_owner(Oid table)
{
	return switch_user(get_relation_owner(table),
					   SECURITY_RESTRICTED_OPERATION);
}

SavedUser
switch_to_trusted_owner(Oid table)
{
	return switch_user(get_relation_owner(table), 0);
}

void
restore_user(const SavedUser *saved)
{
	AtEOXact_GUC(false, saved->guc_level);
	SetUserIdAndSecContext(saved->user, saved->context);
}

void
run_as_owner(Oid table, const char *sql, int nargs, Oid *types, Datum *values)
{
	MemoryContext caller = CurrentMemoryContext;
	SavedUser saved = switch_to_owner(table);
	int result =
		SPI_execute_with_args(sql, nargs, types, values, nullptr, false, 0);

	if (result < 0)
		elog(ERROR, "could not run \"%s\": %s", sql,
			 SPI_result_code_string(result));
	MemoryContextSwitchTo(caller);
	restore_user(&saved);
}

/*
 * Subcommands fire no event triggers, whose functions would run with
 * privileges that the session's user does not have.
 */
void
run_utility_statement(Node *parse_tree, const char *sql)
{
	PlannedStmt *statement = makeNode(PlannedStmt);

	statement->commandType = CMD_UTILITY;
	statement->utilityStmt = parse_tree;
	statement->stmt_location = -1;
	ProcessUtility(statement, sql, false, PROCESS_UTILITY_SUBCOMMAND, nullptr,
				   nullptr, None_Receiver, nullptr);
	CommandCounterIncrement();
}

void
run_ddl(const char *sql)
{
	List *statements = raw_parser(sql, RAW_PARSE_DEFAULT);
	ListCell *cell;

	foreach(cell, statements)
		run_utility_statement(lfirst_node(RawStmt, cell)->stmt, sql);
}

void
alter_as_owner(Oid table, const char *sql)
{
	SavedUser saved = switch_to_owner(table);

	run_ddl(sql);
	restore_user(&saved);
}
