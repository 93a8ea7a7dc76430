/*
 * state_tables.c
 *	  Creates, alters and drops the tables that hold a target's ingest state.
 *
 * Logical replication carries no DDL, and a subscriber stops at a change to a
 * table or column that it does not have.  So only prepare_ingest(), which the
 * user runs on both sides with the same table names, may create or alter a
 * table that a publication includes.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_publication.h"
#include "catalog/pg_subscription.h"
#include "commands/defrem.h"
#include "commands/tablecmds.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "parser/parser.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "base/catalog.h"
#include "base/compat.h"
#include "merge/ingest/state_tables.h"

static const char *const table_labels[NUM_INGEST_TABLES] = {
	[INGEST_TABLE_LOG] = "files",
	[INGEST_TABLE_PATHS] = "sightings",
	[INGEST_TABLE_TOMBSTONES] = "deleted_keys",
	[INGEST_TABLE_SUMMARY] = "summary"};

static Oid
get_state_schema(Oid target)
{
	return get_rel_persistence(target) == RELPERSISTENCE_TEMP
			   ? get_rel_namespace(target)
			   : get_namespace_oid(STATE_SCHEMA, false);
}

/* Returns the name that the table has, or would be created with. */
static const char *
choose_table_name(const IngestState *state, IngestTable table)
{
	if (state->table_names[table] != nullptr)
		return state->table_names[table];
	if (OidIsValid(state->tables[table]))
		return get_rel_name(state->tables[table]);

	/* The OID separates same-named targets in concurrent transactions. */
	return ChooseRelationName(
		get_rel_name(state->target), psprintf("%u", state->target),
		table_labels[table], get_state_schema(state->target), false);
}

/* Returns a publication that includes the table or would, or InvalidOid. */
static Oid
find_publication(const IngestState *state, IngestTable table)
{
	List *publications;

	if (get_state_persistence(state->target) != RELPERSISTENCE_PERMANENT)
		return InvalidOid;
	publications =
		list_concat(GetAllTablesPublications(),
					GetSchemaPublications(get_state_schema(state->target)));
	if (OidIsValid(state->tables[table]))
		publications = list_concat(
			publications, GetRelationPublications(state->tables[table]));
	return publications != NIL ? linitial_oid(publications) : InvalidOid;
}

/* Returns a literal with the names of the target's columns, or NULL as SQL. */
static const char *
format_column_list(Oid target, List *attnums)
{
	StringInfoData names;
	ListCell *cell;

	if (attnums == NIL)
		return "NULL";
	initStringInfo(&names);
	foreach(cell, attnums)
		appendStringInfo(&names, "%s%s", names.len > 0 ? ", " : "",
						 quote_identifier(get_attname(
							 target, (AttrNumber) lfirst_int(cell), false)));
	return quote_literal_cstr(names.data);
}

static char *
format_prepare_call(const IngestState *state)
{
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfo(&sql, "SELECT rownum.prepare_ingest(%s, %s, %s, ARRAY[",
					 quote_literal_cstr(format_relation_sql(state->target)),
					 format_column_list(state->target, state->key),
					 format_column_list(state->target, state->latest_by));
	for (int i = 0; i < NUM_INGEST_TABLES; i++)
		appendStringInfo(
			&sql, "%s%s", i > 0 ? ", " : "",
			quote_literal_cstr(choose_table_name(state, (IngestTable) i)));
	appendStringInfoString(&sql, "]);");
	return sql.data;
}

static void
check_ddl_is_safe(const IngestState *state, IngestTable table)
{
	Oid publication = find_publication(state, table);

	if (OidIsValid(publication) && state->table_names[table] == nullptr)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"ingest state of \"%s\" is not prepared for logical replication",
				get_rel_name(state->target)),
			errdetail(
				"The call must create or alter tables that publication \"%s\" includes, and a subscriber without them would stop.",
				get_publication_name(publication, false)),
			errhint(
				"As the table's owner, run this on each subscriber, once it has caught up and has this version of extension rownum, and then on the publisher: %s",
				format_prepare_call(state)));
}

static char
get_replica_identity(Oid table)
{
	Relation relation = table_open(table, AccessShareLock);
	char identity = relation->rd_rel->relreplident;

	table_close(relation, NoLock);
	return identity;
}

static char *
format_alter_table(Oid table, const char *action)
{
	return psprintf("ALTER TABLE %s %s", format_relation_sql(table), action);
}

static void
sync_table_with_target(const IngestState *state, IngestTable table)
{
	Oid relid = state->tables[table];
	Oid owner = get_relation_owner(state->target);
	char persistence = get_state_persistence(state->target);

	if (get_relation_owner(relid) != owner)
	{
		/* "Recursing" omits the checks that the target has passed. */
		ATExecChangeOwner(relid, owner, true, AccessExclusiveLock);
		CommandCounterIncrement();
	}
	if (get_rel_persistence(relid) == persistence)
		return;
	alter_as_owner(
		relid, format_alter_table(relid, persistence == RELPERSISTENCE_UNLOGGED
											 ? "SET UNLOGGED"
											 : "SET LOGGED"));

	/* This makes the next call ask for prepare_ingest() before it writes. */
	if (OidIsValid(find_publication(state, table)))
		alter_as_owner(relid,
					   format_alter_table(relid, "REPLICA IDENTITY NOTHING"));
}

void
ingest_state_sync_with_target(const IngestState *state)
{
	for (int i = 0; i < NUM_INGEST_TABLES; i++)
		if (OidIsValid(state->tables[i]))
			sync_table_with_target(state, (IngestTable) i);
}

void
ingest_state_set_replica_identities(IngestState *state)
{
	for (int i = 0; i < NUM_INGEST_TABLES; i++)
		if (OidIsValid(state->tables[i]) &&
			get_replica_identity(state->tables[i]) != REPLICA_IDENTITY_FULL)
			ingest_state_alter_table(
				state, (IngestTable) i,
				format_alter_table(state->tables[i], "REPLICA IDENTITY FULL"));
}

bool
ingest_state_is_replicated(const IngestState *state)
{
	bool is_replicated = false;

	for (int i = 0; i < NUM_INGEST_TABLES; i++)
	{
		if (!OidIsValid(state->tables[i]))
			continue;
		if (get_replica_identity(state->tables[i]) == REPLICA_IDENTITY_NOTHING)
			return false;
		is_replicated |=
			OidIsValid(find_publication(state, (IngestTable) i)) ||
			CountDBSubscriptions(MyDatabaseId) > 0;
	}
	return is_replicated;
}

/* Revokes what ALTER DEFAULT PRIVILEGES has granted on a new table. */
static void
revoke_grants(Oid table)
{
	char *grantees;

	run_as_owner(
		table,
		psprintf(
			"SELECT string_agg(coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'), ', ') "
			"FROM pg_class c, aclexplode(relacl) "
			"WHERE c.oid = '%u' AND grantee <> relowner",
			table),
		0, nullptr, nullptr);
	grantees = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1);
	if (grantees != nullptr)
		run_ddl(psprintf("REVOKE ALL ON %s FROM %s",
						 format_relation_sql(table), grantees));
}

static void
attach_table(IngestState *state, IngestTable table, Oid relid)
{
	ObjectAddress dependent;
	ObjectAddress referenced;

	state->tables[table] = relid;
	sync_table_with_target(state, table);

	/* No event trigger fires when a session drops its temporary tables. */
	ObjectAddressSet(dependent, RelationRelationId, relid);
	ObjectAddressSet(referenced, RelationRelationId, state->target);
	recordDependencyOn(&dependent, &referenced, DEPENDENCY_AUTO);
	ingest_state_store(state);
}

void
ingest_state_add_table(IngestState *state, IngestTable table,
					   const char *definition)
{
	Oid schema = get_state_schema(state->target);
	const char *name = choose_table_name(state, table);
	const char *name_sql =
		quote_qualified_identifier(get_namespace_name(schema), name);
	SavedUser saved;
	Oid relid;

	check_ddl_is_safe(state, table);

	/* Only the extension's owner can create tables in its schema. */
	saved = switch_to_trusted_owner(get_state_catalog_relid());
	run_ddl(psprintf(
		"CREATE TABLE %s (%s) USING heap; "
		"ALTER TABLE %s REPLICA IDENTITY FULL; "
		"COMMENT ON TABLE %s IS 'ingest state: see rownum.ingest_records'",
		name_sql, definition, name_sql, name_sql));
	relid = get_relname_relid(name, schema);
	revoke_grants(relid);
	restore_user(&saved);
	attach_table(state, table, relid);
}

/*
 * CREATE INDEX checks the privilege to create objects in the table's schema,
 * which the owner does not have.  Its expressions run as the owner regardless.
 */
void
ingest_state_alter_table(IngestState *state, IngestTable table,
						 const char *sql)
{
	ListCell *cell;
	List *statements = raw_parser(sql, RAW_PARSE_DEFAULT);

	check_ddl_is_safe(state, table);
	foreach(cell, statements)
	{
		Node *statement = lfirst_node(RawStmt, cell)->stmt;
		SavedUser saved = switch_to_owner(IsA(statement, IndexStmt)
											  ? get_state_catalog_relid()
											  : state->tables[table]);

		run_utility_statement(statement, sql);
		restore_user(&saved);
	}
}

void
ingest_state_drop_primary_key(IngestState *state, IngestTable table)
{
	Oid relid = state->tables[table];
	Relation relation = table_open(relid, AccessShareLock);
	Oid index = get_primary_key_index(relation);

	table_close(relation, NoLock);
	if (OidIsValid(index))
		ingest_state_alter_table(state, table,
								 psprintf("ALTER TABLE %s DROP CONSTRAINT %s",
										  format_relation_sql(relid),
										  quote_identifier(get_constraint_name(
											  get_index_constraint(index)))));
}

/* The suffix keeps users from taking names that the extension may need. */
static void
check_table_name(const char *name, IngestTable table)
{
	const char *suffix = psprintf("_%s", table_labels[table]);
	const char *match = name;

	while ((match = strstr(match + (*match != '\0'), suffix)) != nullptr)
		if (isdigit((unsigned char) match[-1]) && strlen(name) < NAMEDATALEN)
			return;
	ereport(
		ERROR, errcode(ERRCODE_INVALID_NAME),
		errmsg("invalid name \"%s\" in argument \"table_names\"", name),
		errdetail(
			"Element %d must have a digit followed by \"%s\", and at most %d bytes.",
			table + 1, suffix, NAMEDATALEN - 1));
}

static bool
belongs_to_any_target(Oid relid)
{
	ListCell *cell;

	foreach(cell, list_ingest_states(GetLatestSnapshot()))
	{
		const IngestState *state = lfirst(cell);

		for (int i = 0; i < NUM_INGEST_TABLES; i++)
			if (state->tables[i] == relid && OidIsValid(state->target))
				return true;
	}
	return false;
}

/* Attaches an existing table, such as a schema-only dump restores. */
static void
adopt_table(IngestState *state, IngestTable table, Oid relid)
{
	const char *name = state->table_names[table];

	if (!has_privs_of_role(GetUserId(), get_relation_owner(relid)))
		aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_TABLE, name);
	LockRelationOid(relid, AccessExclusiveLock);
	if (get_rel_relkind(relid) != RELKIND_RELATION ||
		belongs_to_any_target(relid))
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
				errmsg("relation \"%s\" already exists", name),
				errdetail("It cannot hold the ingest state of \"%s\".",
						  get_rel_name(state->target)),
				errhint("Use another name in argument \"table_names\"."));
	attach_table(state, table, relid);
}

void
ingest_state_assign_table_names(IngestState *state)
{
	for (int i = 0; i < NUM_INGEST_TABLES; i++)
	{
		const char *name = state->table_names[i];
		Oid relid;

		check_table_name(name, (IngestTable) i);
		relid = get_relname_relid(name, get_state_schema(state->target));
		if (relid == state->tables[i])
			continue;
		if (OidIsValid(relid))
			adopt_table(state, (IngestTable) i, relid);
		else
			RenameRelationInternal(state->tables[i], name, true, false);
		CommandCounterIncrement();
	}
}

void
ingest_state_drop_table(IngestState *state, IngestTable table)
{
	Relation relation;
	ObjectAddress address;

	if (!OidIsValid(state->tables[table]))
		return;

	/* A trigger on the target could ask for this in the middle of a call. */
	relation = table_open(state->tables[table], AccessExclusiveLock);
	CheckTableNotInUse(relation, "DROP TABLE");
	table_close(relation, NoLock);
	ObjectAddressSet(address, RelationRelationId, state->tables[table]);
	performDeletion(&address, DROP_RESTRICT, PERFORM_DELETION_INTERNAL);
	state->tables[table] = InvalidOid;
}

void
ingest_state_drop_tables(IngestState *state)
{
	for (int i = 0; i < NUM_INGEST_TABLES; i++)
		ingest_state_drop_table(state, (IngestTable) i);
}
