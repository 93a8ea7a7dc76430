/*
 * locks.c
 *	  Locks a call's input relations before the call chooses its snapshot.
 *
 * At READ COMMITTED a statement takes its snapshot after its locks.  A
 * function's arguments are not in the statement's range table, so they are
 * locked after that snapshot.  TRUNCATE and table rewrites are not MVCC-safe:
 * if one commits in between, the snapshot shows the table as empty.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/relation.h"
#include "access/xact.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "rewrite/rewriteHandler.h"
#include "rewrite/rowsecurity.h"
#include "storage/lmgr.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "base/compat.h"
#include "base/locks.h"

typedef struct LockContext
{
	List *expanded_relids; /* whose view query or policies have been visited */
	bool is_snapshot_outdated;
} LockContext;

static void lock_relation_tree(Oid relid, bool with_children,
							   LockContext *context);

static bool
lock_referenced_relations(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, RangeTblEntry))
	{
		const RangeTblEntry *entry = (RangeTblEntry *) node;

		if (entry->rtekind == RTE_RELATION)
			lock_relation_tree(entry->relid, entry->inh, context);
		return false;
	}
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, lock_referenced_relations,
								 context, QTW_EXAMINE_RTES_BEFORE);
	return expression_tree_walker(node, lock_referenced_relations, context);
}

/* Locks what the rewriter adds to a query on a view or under policies. */
static void
lock_rewrite_dependencies(Oid relid, LockContext *context)
{
	Relation relation;
	List *nodes = NIL;
	ListCell *cell;

	if (list_member_oid(context->expanded_relids, relid))
		return;
	context->expanded_relids = lappend_oid(context->expanded_relids, relid);

	relation = relation_open(relid, NoLock);
	if (relation->rd_rel->relkind == RELKIND_VIEW)
		nodes = list_make1(get_view_query(relation));
	else if (relation->rd_rsdesc != NULL)
		foreach(cell, relation->rd_rsdesc->policies)
			nodes = lappend(nodes, ((RowSecurityPolicy *) lfirst(cell))->qual);

	/* Taking a lock can rebuild the relcache entry. */
	nodes = copyObject(nodes);
	relation_close(relation, NoLock);
	lock_referenced_relations((Node *) nodes, context);
}

/* Returns true if the active snapshot predates this version of the tuple. */
static bool
is_newer_than_snapshot(HeapTuple tuple)
{
	TransactionId xmin = HeapTupleHeaderGetXmin(tuple->t_data);

	return !TransactionIdIsCurrentTransactionId(xmin) &&
		   XidInMVCCSnapshot(xmin, GetActiveSnapshot());
}

static void
lock_relation_tree(Oid relid, bool with_children, LockContext *context)
{
	HeapTuple tuple;
	Form_pg_class form;
	bool is_rewritten;
	ListCell *cell;

	check_stack_depth();
	if (!ConditionalLockRelationOid(relid, AccessShareLock))
	{
		LockRelationOid(relid, AccessShareLock);
		context->is_snapshot_outdated = true;
	}
	tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	if (!HeapTupleIsValid(tuple))
		return;
	form = (Form_pg_class) GETSTRUCT(tuple);
	context->is_snapshot_outdated |= is_newer_than_snapshot(tuple);
	is_rewritten = form->relkind == RELKIND_VIEW || form->relrowsecurity;
	with_children &= form->relhassubclass;
	ReleaseSysCache(tuple);

	if (is_rewritten)
		lock_rewrite_dependencies(relid, context);
	if (with_children)
		foreach(cell, find_inheritance_children(relid, NoLock))
			lock_relation_tree(lfirst_oid(cell), true, context);
}

bool
lock_input_relations(List *relids)
{
	LockContext context = {};
	ListCell *cell;

	foreach(cell, relids)
		if (OidIsValid(lfirst_oid(cell)))
			lock_relation_tree(lfirst_oid(cell), true, &context);
	return context.is_snapshot_outdated;
}

void
push_input_snapshot(List *relids)
{
	CommandId command_id = GetActiveSnapshot()->curcid;

	if (!lock_input_relations(relids) || IsolationUsesXactSnapshot() ||
		IsInParallelMode())
	{
		PushActiveSnapshot(GetActiveSnapshot());
		return;
	}

	/* The statement's own writes stay invisible. */
	PushCopiedSnapshot(GetTransactionSnapshot());
	GetActiveSnapshot()->curcid = command_id;
}
