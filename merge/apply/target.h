/*
 * target.h
 *	  Opens, checks and locks the table that a batch is applied to.
 */
#ifndef ROWNUM_APPLY_TARGET_H
#define ROWNUM_APPLY_TARGET_H

#include "nodes/execnodes.h"
#include "utils/acl.h"
#include "utils/relcache.h"

/*
 * Opens a table that the user may write to, and waits until no other
 * transaction is applying batches to it.  Close it with NoLock.
 */
extern Relation open_merge_target(Oid relid);

/*
 * Returns true if no trigger, rule, policy or constraint on "target" can
 * observe intermediate row versions.  "key" is a list of attnums.
 */
extern bool can_coalesce_writes(Relation target, List *key);

/* Raises an error unless "relation" is a plain or partitioned table. */
extern void check_target_relkind(Relation relation);

/*
 * Raises an error unless the user has "mode" on the table or on any column.
 * The DML statements check the exact columns.
 */
extern void target_check_privilege(Relation target, AclMode mode);

/* Compiles the default of column "attnum", or a NULL if it has none. */
extern ExprState *target_compile_default(Relation target, int attnum);

#endif /* ROWNUM_APPLY_TARGET_H */
