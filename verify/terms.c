/*
 * terms.c
 *	  Chooses the type, collation and SQL expression by which the verifier
 *	  sorts and compares a column.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "parser/parse_oper.h"
#include "parser/parse_relation.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/ruleutils.h"
#include "utils/typcache.h"

#include "base/catalog.h"
#include "verify/terms.h"

static VerifyTerm *
make_term(Relation source, SortColumn order, Oid type, VerifyTermKind kind)
{
	VerifyTerm *term = palloc(sizeof(VerifyTerm));
	Oid less;
	Oid greater;

	get_sort_group_operators(type, true, true, true, &less, NULL, &greater,
							 NULL);
	order.sortop = order.descending ? greater : less;
	*term = (VerifyTerm){NameStr(*attnumAttName(source, order.attnum)), type,
						 order, kind};
	return term;
}

/*
 * Returns true if two values of "type" can be equal though a string in them,
 * at any depth, differs in its bytes.
 */
static bool
has_nonbytewise_equality(Oid type, Oid collation)
{
	check_stack_depth();
	type = getBaseType(type);
	if (type_is_array(type))
		return has_nonbytewise_equality(get_element_type(type), collation);
	if (type_is_multirange(type))
		type = get_multirange_range(type);
	if (type_is_range(type))
		return has_nonbytewise_equality(get_range_subtype(type),
										get_range_collation(type));
	if (type_is_rowtype(type))
	{
		TupleDesc fields = lookup_rowtype_tupdesc_copy(type, -1);

		for (int i = 0; i < fields->natts; i++)
		{
			Form_pg_attribute field = TupleDescAttr(fields, i);

			if (!field->attisdropped &&
				has_nonbytewise_equality(field->atttypid, field->attcollation))
				return true;
		}
		return false;
	}
	if (type == TEXTOID || type == VARCHAROID)
		return OidIsValid(collation) &&
			   !get_collation_isdeterministic(collation);
	return is_string_type(type) || OidIsValid(collation);
}

/* Returns a term that sorts a collatable column by its bytes in UTF-8. */
static VerifyTerm *
make_bytewise_term(Relation source, SortColumn order, Oid type)
{
	bool is_array =
		type_is_array(type) && is_string_type(get_element_type(type));

	if (GetDatabaseEncoding() == PG_UTF8 ||
		GetDatabaseEncoding() == PG_SQL_ASCII ||
		!(is_array || is_string_type(type)))
	{
		order.collation = C_COLLATION_OID;
		if (is_array || is_string_type(type))
			type = is_array ? TEXTARRAYOID : TEXTOID;
		return make_term(source, order, type, TERM_PLAIN);
	}
	order.collation = InvalidOid;
	return is_array
			   ? make_term(source, order, BYTEAARRAYOID, TERM_UTF8_BYTES_ARRAY)
			   : make_term(source, order, BYTEAOID, TERM_UTF8_BYTES);
}

VerifyTerm *
make_key_term(Relation source, const SortColumn *column, Oid type,
			  VerifyOrdering ordering)
{
	SortColumn order = *column;

	if (ordering == ORDERING_POSTGRES)
		return make_term(source, order, type, TERM_PLAIN);
	if (!column->nulls_given)
		order.nulls_first = ordering == ORDERING_SPARK && !column->descending;
	if (!column->collation_given && OidIsValid(column->collation))
		return make_bytewise_term(source, order, type);
	return make_term(source, order, type, TERM_PLAIN);
}

VerifyTerm *
make_value_term(Relation source, AttrNumber attnum, Oid type)
{
	SortColumn order = {.attnum = attnum};

	if (is_string_type(type) || has_nonbytewise_equality(type, InvalidOid) ||
		!OidIsValid(lookup_type_cache(type, TYPECACHE_LT_OPR)->lt_opr))
		type = TEXTOID;
	if (type_is_collatable(type))
		order.collation = C_COLLATION_OID;
	return make_term(source, order, type, TERM_PLAIN);
}

VerifyTerm *
make_inexact_term(Relation source, AttrNumber attnum)
{
	SortColumn order = {.attnum = attnum, .collation = C_COLLATION_OID};

	return make_term(source, order, TEXTOID, TERM_INEXACT);
}

bool
is_exact_term(const VerifyTerm *key)
{
	return key->kind != TERM_UTF8_BYTES_ARRAY &&
		   !has_nonbytewise_equality(key->type, key->order.collation);
}

char *
write_term(const VerifyTerm *term, const char *value)
{
	if (term->kind == TERM_UTF8_BYTES)
		return psprintf("pg_catalog.convert_to(%s::pg_catalog.text, 'UTF8')",
						value);
	if (term->kind == TERM_UTF8_BYTES_ARRAY)
		return psprintf(
			"CASE WHEN %1$s IS NOT NULL THEN ARRAY(SELECT pg_catalog.convert_to(e::pg_catalog.text, 'UTF8') "
			"FROM pg_catalog.unnest(%1$s) e) END",
			value);

	/* Other types are never changed, and naming one may take a privilege. */
	if (term->type < FirstNormalObjectId)
		value = psprintf("%s::%s", value, format_type_sql(term->type, -1));

	if (!OidIsValid(term->order.collation))
		return pstrdup(value);
	return psprintf("%s COLLATE %s", value,
					generate_collation_name(term->order.collation));
}

char *
write_term_column(const VerifyTerm *term, const char *alias)
{
	return write_term(term,
					  psprintf("%s.%s%d", alias,
							   term->kind == TERM_INEXACT ? "inexact" : "c",
							   term->order.attnum));
}

char *
write_term_direction(const VerifyTerm *term)
{
	return psprintf("%s NULLS %s", term->order.descending ? "DESC" : "ASC",
					term->order.nulls_first ? "FIRST" : "LAST");
}
