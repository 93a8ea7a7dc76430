/*
 * select.c
 *	  Reads a relation as a SELECT by the current user would.
 *
 * The query is built as a tree, so no name is looked up twice, and then passes
 * through the rewriter, the planner and the executor.  PostgreSQL therefore
 * handles views, inheritance, privileges and row-level security.
 * Nothing is cached, so no role can see a plan made for another.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/namespace.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "parser/parse_relation.h"
#include "rewrite/rewriteHandler.h"
#include "tcop/tcopprot.h"
#include "utils/acl.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "base/arguments.h"
#include "base/catalog.h"
#include "query/pipeline/field_origins.h"
#include "query/pipeline/select.h"

/* The query text that hooks such as auto_explain see */
#define QUERY_TEXT "/* the input of a rownum function */"

typedef struct BatchReceiver
{
	DestReceiver receiver;
	BatchSink *sink;
	Batch *batch;
	uint64 row_count;
} BatchReceiver;

static Var *
make_column_var(Relation relation, int attnum)
{
	Form_pg_attribute attribute = get_relation_attribute(relation, attnum);

	return makeVar(1, attribute->attnum, attribute->atttypid,
				   attribute->atttypmod, attribute->attcollation, 0);
}

static Query *
make_query(Relation relation, List *attnums)
{
	ParseState *pstate = make_parsestate(NULL);
	Query *query = makeNode(Query);
	ListCell *cell;

	addNSItemToQuery(pstate,
					 addRangeTableEntryForRelation(
						 pstate, relation, AccessShareLock, NULL, true, true),
					 true, false, false);
	foreach(cell, attnums)
	{
		Form_pg_attribute attribute =
			TupleDescAttr(RelationGetDescr(relation), lfirst_int(cell) - 1);
		Var *var = make_column_var(relation, attribute->attnum);

		markVarForSelectPriv(pstate, var);
		query->targetList = lappend(
			query->targetList,
			makeTargetEntry((Expr *) var,
							(AttrNumber) (foreach_current_index(cell) + 1),
							pstrdup(NameStr(attribute->attname)), false));
	}
	query->commandType = CMD_SELECT;
	query->querySource = QSRC_ORIGINAL;
	query->canSetTag = true;
	query->jointree = makeFromExpr(pstate->p_joinlist, NULL);
	set_range_table(query, pstate);
	free_parsestate(pstate);
	return query;
}

void
select_check_privileges(Relation relation, List *attnums)
{
	Query *query = make_query(relation, attnums);

	/* A lookup by name requires USAGE on the schema; one by OID does not. */
	LookupExplicitNamespace(get_namespace_name(RelationGetNamespace(relation)),
							false);
	check_query_permissions(query);
}

void
set_local_option(const char *name, const char *value)
{
	set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE,
					  true, 0, false);
}

static Query *
make_rewritten_query(Relation relation, List *attnums)
{
	return linitial_node(Query, QueryRewrite(make_query(relation, attnums)));
}

List *
find_optional_columns(Relation relation)
{
	Query *query = make_rewritten_query(relation, NIL);
	List *attnums = NIL;

	for (int attnum = 1; attnum <= RelationGetNumberOfAttributes(relation);
		 attnum++)
		if (!get_relation_attribute(relation, attnum)->attisdropped &&
			add_field_origins_output(
				query, (Expr *) make_column_var(relation, attnum)))
			attnums = lappend_int(attnums, attnum);
	return attnums;
}

PlannedStmt *
select_plan(Relation relation, List *attnums, List *optional_attnums)
{
	Query *query = make_rewritten_query(relation, attnums);
	int nest_level = NewGUCNestLevel();
	PlannedStmt *plan;
	ListCell *cell;

	foreach(cell, optional_attnums)
		if (!add_field_origins_output(
				query, (Expr *) make_column_var(relation, lfirst_int(cell))))
			elog(ERROR, "column %d of relation \"%s\" is not optional",
				 lfirst_int(cell), RelationGetRelationName(relation));

	/* Bitmap scans keep the physical order, so policies still get indexes. */
	if (relation->rd_rel->relkind != RELKIND_VIEW)
	{
		set_local_option("enable_seqscan", "on");
		set_local_option("enable_indexscan", "off");
		set_local_option("enable_indexonlyscan", "off");
	}
	set_local_option("enable_async_append", "off");
	plan = pg_plan_query(query, QUERY_TEXT, 0, NULL);
	AtEOXact_GUC(true, nest_level);
	return plan;
}

static void
create_receiver_batch(DestReceiver *receiver, int operation, TupleDesc columns)
{
	((BatchReceiver *) receiver)->batch = batch_create(columns);
}

static void
flush_batch(DestReceiver *receiver)
{
	BatchReceiver *self = (BatchReceiver *) receiver;

	if (self->batch->nrows > 0)
		batch_sink_consume(self->sink, self->batch);
	batch_reset(self->batch);
}

static bool
receive_row(TupleTableSlot *slot, DestReceiver *receiver)
{
	BatchReceiver *self = (BatchReceiver *) receiver;

	slot_getallattrs(slot);
	batch_append_row(self->batch, slot->tts_values, slot->tts_isnull,
					 ++self->row_count);
	if (batch_is_full(self->batch))
		flush_batch(receiver);
	return true;
}

void
select_execute(PlannedStmt *plan, QueryStartCallback start, void *argument,
			   BatchSink *sink)
{
	BatchReceiver self = {.receiver = {.rStartup = create_receiver_batch,
									   .receiveSlot = receive_row,
									   .rShutdown = flush_batch,
									   .mydest = DestNone},
						  .sink = sink};
	QueryDesc *query =
		CreateQueryDesc(plan, QUERY_TEXT, GetActiveSnapshot(), InvalidSnapshot,
						&self.receiver, NULL, NULL, 0);
	int nest_level = NewGUCNestLevel();

	set_local_option("synchronize_seqscans", "off");
	ExecutorStart(query, 0);
	start(query->estate, argument);
	run_executor(query);
	ExecutorFinish(query);
	ExecutorEnd(query);
	FreeQueryDesc(query);
	AtEOXact_GUC(true, nest_level);
}

double
select_estimate_rows(Oid relid)
{
	Relation relation = try_relation_open(relid, AccessShareLock);
	double row_count = -1;

	if (relation == NULL)
		return row_count;
	if (relkind_has_rows(relation->rd_rel->relkind) &&
		(pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) == ACLCHECK_OK ||
		 pg_attribute_aclcheck_all(relid, GetUserId(), ACL_SELECT,
								   ACLMASK_ANY) == ACLCHECK_OK))
		row_count = select_plan(relation, NIL, NIL)->planTree->plan_rows;
	relation_close(relation, NoLock);
	return row_count;
}
