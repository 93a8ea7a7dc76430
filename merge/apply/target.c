/*
 * target.c
 *	  Opens, checks and locks the table that a batch is applied to.
 *
 * Calls are serialized by a lock on the table as a database object.  That is
 * not a relation lock, so it blocks neither readers, other writers nor vacuum.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_inherits.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "rewrite/rewriteHandler.h"
#include "storage/lmgr.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"

#include "base/arguments.h"
#include "base/catalog.h"
#include "merge/apply/target.h"

void
target_check_privilege(Relation target, AclMode mode)
{
	Oid relid = RelationGetRelid(target);

	if (pg_class_aclcheck(relid, GetUserId(), mode) != ACLCHECK_OK &&
		pg_attribute_aclcheck_all(relid, GetUserId(), mode, ACLMASK_ANY) !=
			ACLCHECK_OK)
		aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_TABLE,
					   RelationGetRelationName(target));
}

void
check_target_relkind(Relation relation)
{
	char relkind = relation->rd_rel->relkind;

	if (relkind != RELKIND_RELATION && relkind != RELKIND_PARTITIONED_TABLE)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("cannot apply a batch to \"%s\"",
					   RelationGetRelationName(relation)),
				errdetail_relkind_not_supported(relkind));
}

/* Appends the inheritance roots of "relid" to "roots". */
static List *
add_roots(List *roots, Relation inherits, Oid relid)
{
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;
	bool is_root = true;

	check_stack_depth();
	ScanKeyInit(&key, Anum_pg_inherits_inhrelid, BTEqualStrategyNumber,
				F_OIDEQ, ObjectIdGetDatum(relid));
	scan = systable_beginscan(inherits, InheritsRelidSeqnoIndexId, true, NULL,
							  1, &key);
	while ((tuple = systable_getnext(scan)) != NULL)
	{
		roots = add_roots(roots, inherits,
						  ((Form_pg_inherits) GETSTRUCT(tuple))->inhparent);
		is_root = false;
	}
	systable_endscan(scan);
	return is_root ? lappend_oid(roots, relid) : roots;
}

static void
lock_inheritance_roots(Oid relid)
{
	Relation inherits = table_open(InheritsRelationId, AccessShareLock);
	List *roots = add_roots(NIL, inherits, relid);
	ListCell *cell;

	table_close(inherits, AccessShareLock);
	list_sort(roots, list_oid_cmp);
	foreach(cell, roots)
		LockDatabaseObject(RelationRelationId, lfirst_oid(cell), 0,
						   ExclusiveLock);
}

/*
 * Returns true if index "relid" enforces more than uniqueness of "key".
 * Coalescing writes could then change whether it is violated.
 */
static bool
constrains_other_columns(Oid relid, List *key)
{
	Relation index = index_open(relid, AccessShareLock);
	Form_pg_index form = index->rd_index;
	bool constrains = form->indisexclusion;

	if (form->indisunique)
	{
		constrains |= RelationGetIndexPredicate(index) != NIL;
		for (int i = 0; i < form->indnkeyatts; i++)
			constrains |= !list_member_int(key, form->indkey.values[i]);
	}
	index_close(index, AccessShareLock);
	return constrains;
}

bool
can_coalesce_writes(Relation target, List *key)
{
	ListCell *cell;

	if (target->rd_rel->relkind != RELKIND_RELATION ||
		target->rd_rel->relhassubclass || target->rd_rel->relrowsecurity ||
		target->trigdesc != NULL || target->rd_rules != NULL)
		return false;
	foreach(cell, RelationGetIndexList(target))
		if (constrains_other_columns(lfirst_oid(cell), key))
			return false;
	return true;
}

Relation
open_merge_target(Oid relid)
{
	Relation target = open_relation_argument(relid, "target");

	check_target_relkind(target);
	if (XactReadOnly && !target->rd_islocaltemp)
		ereport(ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
				errmsg("cannot change \"%s\" in a read-only transaction",
					   RelationGetRelationName(target)));
	target_check_privilege(target, ACL_SELECT);
	target_check_privilege(target, ACL_INSERT);
	target_check_privilege(target, ACL_UPDATE);

	/*
	 * Lock the relation first, to avoid deadlock with a TRUNCATE and a call.
	 */
	LockRelationOid(relid, RowExclusiveLock);
	lock_inheritance_roots(relid);
	return target;
}

ExprState *
target_compile_default(Relation target, int attnum)
{
	Form_pg_attribute column = get_relation_attribute(target, attnum);
	Node *expression = build_column_default(target, attnum);

	/* The coercion checks a domain's constraints. */
	if (expression == NULL)
		expression = coerce_to_target_type(
			NULL, (Node *) makeNullConst(UNKNOWNOID, -1, InvalidOid),
			UNKNOWNOID, column->atttypid, column->atttypmod,
			COERCION_ASSIGNMENT, COERCE_IMPLICIT_CAST, -1);
	return ExecInitExpr(expression_planner((Expr *) expression), NULL);
}
