/*
 * tombstone_layout.c
 *	  Inspects the columns and the index of a tombstone table.
 *
 * A B-tree entry is limited in size, so the index on the key has the hash of
 * each variable-length column.  Hashes can differ between servers, which is
 * why they are index expressions and not columns.
 */
#include "postgres.h"

#include "access/genam.h"
#include "catalog/namespace.h"
#include "catalog/pg_am.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/typcache.h"

#include "base/catalog.h"
#include "merge/ingest/tombstone_layout.h"

/* Bit strings have no hash function, but are equal only if their bytes are. */
static bool
is_bit_string(Oid type)
{
	return type == BITOID || type == VARBITOID;
}

/* With TYPECACHE_EQ_OPR, a hash function must agree with B-tree equality. */
static FmgrInfo *
find_hash_function(Oid type)
{
	TypeCacheEntry *entry =
		lookup_type_cache(type, TYPECACHE_EQ_OPR | TYPECACHE_HASH_PROC_FINFO);

	return OidIsValid(entry->hash_proc) ? &entry->hash_proc_finfo : nullptr;
}

bool
should_hash_key_column(Form_pg_attribute column)
{
	Oid type = getBaseType(column->atttypid);

	return column->attlen == -1 &&
		   (is_bit_string(type) || find_hash_function(type) != nullptr);
}

Datum
hash_key_value(Datum value, Oid type, Oid collation)
{
	FmgrInfo *function;

	if (is_bit_string(type))
		return Int32GetDatum((int32) datum_image_hash(value, false, -1));
	function = find_hash_function(type);
	if (function == nullptr)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
				errmsg("could not identify a hash function for type %s",
					   format_type_be(type)));
	return Int32GetDatum(
		DatumGetInt32(FunctionCall1Coll(function, collation, value)));
}

static bool
is_hash_of_column(const Node *expression, int attnum)
{
	const FuncExpr *call = (const FuncExpr *) expression;

	return IsA(expression, FuncExpr) &&
		   get_func_namespace(call->funcid) ==
			   get_namespace_oid(STATE_SCHEMA, false) &&
		   strcmp(get_func_name(call->funcid), "hash_key") == 0 &&
		   IsA(linitial(call->args), Var) &&
		   linitial_node(Var, call->args)->varattno == attnum;
}

/* Returns true, and fills "is_hashed", if it indexes the first columns. */
static bool
is_key_index(Relation index, bool *is_hashed)
{
	List *expressions = RelationGetIndexExpressions(index);
	int expression_index = 0;

	if (index->rd_rel->relam != BTREE_AM_OID || !index->rd_index->indisvalid ||
		RelationGetIndexPredicate(index) != NIL)
		return false;
	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
	{
		AttrNumber attnum = index->rd_index->indkey.values[i];

		is_hashed[i] = attnum == InvalidAttrNumber;
		if (is_hashed[i]
				? !is_hash_of_column(list_nth(expressions, expression_index++),
									 i + 1)
				: attnum != i + 1)
			return false;
	}
	return true;
}

TombstoneLayout
get_tombstone_layout(Relation table)
{
	int natts = RelationGetNumberOfAttributes(table);
	TombstoneLayout layout = {
		.has_role = natts > 0 && get_attnum(RelationGetRelid(table),
											TOMBSTONE_ROLE_COLUMN) == natts};
	List *indexes = RelationGetIndexList(table);
	ListCell *cell;

	layout.column_count = natts - layout.has_role;
	foreach(cell, indexes)
	{
		Relation index = index_open(lfirst_oid(cell), AccessShareLock);

		if (is_key_index(index, layout.is_hashed))
		{
			layout.index = lfirst_oid(cell);
			layout.key_count = IndexRelationGetNumberOfKeyAttributes(index);
		}
		index_close(index, NoLock);
		if (OidIsValid(layout.index))
			break;
	}
	return layout;
}

bool
has_tombstones(Oid table)
{
	run_as_owner(
		table, psprintf("SELECT FROM %s LIMIT 1", format_relation_sql(table)),
		0, nullptr, nullptr);
	return SPI_processed > 0;
}
