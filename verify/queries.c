/*
 * queries.c
 *	  Generates the reference query and the result query of a verifier call.
 *
 * Column lists are parsed, and only names from the catalogs reach the SQL.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/parse_relation.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/catalog.h"
#include "verify/casts.h"
#include "verify/input_order.h"
#include "verify/merge_reference.h"
#include "verify/queries.h"
#include "verify/sql_text.h"
#include "verify/terms.h"

static Oid
get_column_type(Relation relation, const char *name)
{
	return attnumTypeId(relation, attnameAttNum(relation, name, false));
}

/*
 * Returns the column of "relation", the source or the result, that pairs with
 * the source's column "attnum".
 */
static Form_pg_attribute
get_paired_column(const VerifyRequest *request, Relation relation, int attnum)
{
	if (relation != request->source)
		attnum = get_paired_batch_column(request->result_pairing,
										 (AttrNumber) attnum);
	return get_relation_attribute(relation, attnum);
}

static Oid
get_comparison_type(const VerifyRequest *request, int attnum)
{
	Oid type = attnumTypeId(request->source, attnum);

	if (request->result == NULL)
		return getBaseType(type);
	return choose_comparison_type(
		type, get_paired_column(request, request->result, attnum)->atttypid);
}

/* Returns a reference to get_paired_column() in "row", a row of "relation". */
static char *
write_column(const VerifyRequest *request, Relation relation, const char *row,
			 int attnum)
{
	return psprintf(
		"%s.%s", row,
		quote_identifier(
			NameStr(get_paired_column(request, relation, attnum)->attname)));
}

/* Converts write_column() to its get_comparison_type(). */
static SqlConversion
convert_column(const VerifyRequest *request, Relation relation,
			   const char *row, int attnum)
{
	return write_conversion(
		write_column(request, relation, row, attnum),
		get_paired_column(request, relation, attnum)->atttypid,
		get_comparison_type(request, attnum));
}

/* Returns the SortColumns of the key, or of partition_by. */
static List *
parse_partition_columns(const VerifyRequest *request)
{
	List *columns = NIL;
	ListCell *cell;

	if (request->partition_by == NULL)
		return NIL;
	if (request->operation != VERIFY_MERGED)
		return parse_column_list(
			request->operation == VERIFY_NUMBERED ? "partition_by" : "key",
			request->partition_by, request->source);
	foreach(cell,
			parse_merge_key(pair_columns(request->source, request->batch),
							request->partition_by))
		columns =
			lappend(columns, make_key_order("key", request->source,
											(AttrNumber) lfirst_int(cell)));
	return columns;
}

/*
 * Returns the SortColumns of order_by, or those of verify_latest()'s latest_by
 * that are not in the key.
 */
static List *
parse_order_columns(const VerifyRequest *request)
{
	Relation source = request->source;
	List *key;
	List *latest_by = NIL;
	List *columns = NIL;
	ListCell *cell;

	if (request->operation == VERIFY_NUMBERED && request->order_by != NULL)
		return parse_order_list("order_by", request->order_by, source);
	if (request->operation != VERIFY_LATEST)
		return NIL;

	key = parse_name_list("key", request->partition_by, source);
	if (request->order_by != NULL)
		latest_by = list_difference_int(
			parse_name_list("latest_by", request->order_by, source), key);
	check_file_order(source, (AttrNumber) linitial_int(key), latest_by);
	foreach(cell, latest_by)
		columns = lappend(
			columns, make_latest_first_order("latest_by", source,
											 (AttrNumber) lfirst_int(cell)));
	return columns;
}

/* Sets the keys and values of "queries".  Returns the partition key count. */
static int
choose_terms(const VerifyRequest *request, VerifyOrdering ordering,
			 VerifyQueries *queries)
{
	Relation source = request->source;
	TupleDesc columns = RelationGetDescr(source);
	List *keys = parse_partition_columns(request);
	int partition_key_count = list_length(keys);
	Bitmapset *exact_keys = NULL;
	ListCell *cell;

	keys = list_concat(keys, parse_order_columns(request));
	foreach(cell, keys)
	{
		const SortColumn *column = lfirst(cell);
		VerifyTerm *key = make_key_term(
			source, column, get_comparison_type(request, column->attnum),
			ordering);

		/* Matching PARTITION BY's null ordering saves a sort. */
		if (foreach_current_index(cell) < partition_key_count)
			key->order.nulls_first = false;
		queries->keys = lappend(queries->keys, key);
		if (is_exact_term(key))
			exact_keys = bms_add_member(exact_keys, column->attnum);
	}
	for (int attnum = 1; attnum <= columns->natts; attnum++)
	{
		if (TupleDescAttr(columns, attnum - 1)->attisdropped)
			continue;
		if (!bms_is_member(attnum, exact_keys))
			queries->values =
				lappend(queries->values,
						make_value_term(source, (AttrNumber) attnum,
										get_comparison_type(request, attnum)));
		if (request->result != NULL &&
			convert_column(request, request->result, "r", attnum).condition)
			queries->values =
				lappend(queries->values,
						make_inexact_term(source, (AttrNumber) attnum));
	}
	return partition_key_count;
}

/*
 * Returns a select list over "row", a row of "relation", with a trailing
 * comma.  The source's columns are named c1, c2 and so on, and those of
 * TERM_INEXACT inexact1, inexact2 and so on.
 */
static char *
write_column_list(const VerifyRequest *request, Relation relation,
				  const char *row)
{
	TupleDesc columns = RelationGetDescr(request->source);
	StringInfoData list;

	initStringInfo(&list);
	for (int attnum = 1; attnum <= columns->natts; attnum++)
	{
		SqlConversion conversion;

		if (TupleDescAttr(columns, attnum - 1)->attisdropped)
			continue;
		conversion = convert_column(request, relation, row, attnum);
		appendStringInfo(&list, "%s AS c%d, ", conversion.value, attnum);
		if (conversion.condition != NULL && relation == request->result)
			appendStringInfo(
				&list,
				"CASE WHEN NOT %s THEN %s::pg_catalog.text END AS inexact%d, ",
				conversion.condition,
				write_column(request, relation, row, attnum), attnum);
	}
	return list.data;
}

static const char *
write_literal(const char *text)
{
	return text == NULL ? "NULL" : quote_literal_cstr(text);
}

/* Returns the call of the rownum function that the request verifies. */
static char *
write_rownum_call(const VerifyRequest *request)
{
	char *source = psprintf(
		"NULL::%s", format_type_sql(request->source->rd_rel->reltype, -1));
	char *lists = psprintf("%s, %s", write_literal(request->partition_by),
						   write_literal(request->order_by));

	if (request->operation == VERIFY_NUMBERED)
		return psprintf("rownum.numbered(%s, %s, %lld, 'any')", source, lists,
						(long long) request->top);
	if (request->operation == VERIFY_LATEST)
		return psprintf("rownum.latest(%s, %s, 'any')", source, lists);
	return psprintf("rownum.merged(%s, '%u', %s, %s, %s, 'any')", source,
					RelationGetRelid(request->batch), lists,
					write_literal(request->older),
					write_literal(request->deleted_when));
}

/* Returns the query for the result's rows, with the row number as n. */
static char *
write_result_rows(const VerifyRequest *request)
{
	bool calls_rownum = request->result == NULL;
	const char *from =
		calls_rownum ? write_rownum_call(request)
					 : format_relation_sql(RelationGetRelid(request->result));
	const char *row = calls_rownum && request->operation == VERIFY_NUMBERED
						  ? "(r.item)"
						  : "r";
	const char *number =
		request->operation == VERIFY_NUMBERED ? "r.row_number" : "1";

	if (request->operation == VERIFY_NUMBERED && !calls_rownum)
	{
		Oid type = get_column_type(request->result, request->number_column);

		number = psprintf("r.%s", quote_identifier(request->number_column));

		/* A fractional row number must become NULL, not be rounded. */
		if (!is_integer_type(type))
			number = psprintf(
				"CASE WHEN %1$s OPERATOR(pg_catalog.=) pg_catalog.trunc(%1$s) THEN %1$s END",
				write_conversion(number, type, NUMERICOID).value);
	}
	return psprintf(
		"SELECT %s%s AS n FROM %s r",
		write_column_list(
			request, calls_rownum ? request->source : request->result, row),
		number, from);
}

/*
 * Returns the query for the source's rows.  For verify_latest(), where input
 * order or file order decides, it leaves out the rows that those supersede.
 * "keys" are the terms of "key" and then of "latest_by".
 */
static char *
write_source_query(const VerifyRequest *request, List *keys,
				   int partition_key_count)
{
	char *columns = write_column_list(request, request->source, "r");
	char *relation = format_relation_sql(RelationGetRelid(request->source));
	StringInfoData key = {};
	StringInfoData order = {};
	bool has_file_column = false;
	ListCell *cell;

	foreach(cell, request->operation == VERIFY_LATEST ? keys : NIL)
	{
		const VerifyTerm *term = lfirst(cell);
		Oid file_table;

		if (foreach_current_index(cell) < partition_key_count)
		{
			append_list_item(&key, write_term_column(term, "s"));
			continue;
		}
		file_table =
			find_file_column_table(request->source, term->order.attnum);
		has_file_column |= OidIsValid(file_table);
		append_list_item(&order, write_latest_order(term, file_table, "s"));
	}
	if (request->operation == VERIFY_LATEST && order.data == NULL)
		append_list_item(&order, "input_row DESC");
	else if (!has_file_column)
		return psprintf("SELECT %s0 FROM %s r", columns, relation);
	return psprintf(
		"SELECT * FROM (SELECT *, pg_catalog.rank() OVER (PARTITION BY %s ORDER BY %s) AS latest_rank "
		"FROM (SELECT %spg_catalog.row_number() OVER () AS input_row FROM %s r) s) s "
		"WHERE latest_rank OPERATOR(pg_catalog.=) 1",
		key.data, order.data, columns, relation);
}

/* Returns the terms as t0, t1 and so on, each followed by a comma. */
static char *
write_term_list(List *terms, bool is_reference)
{
	StringInfoData list;
	ListCell *cell;

	initStringInfo(&list);
	foreach(cell, terms)
	{
		const VerifyTerm *term = lfirst(cell);

		appendStringInfo(&list, "%s AS t%d, ",
						 is_reference && term->kind == TERM_INEXACT
							 ? write_term(term, "NULL")
							 : write_term_column(term, "s"),
						 foreach_current_index(cell));
	}
	return list.data;
}

/*
 * Returns "keyword" and the terms t<first> to t<end - 1>, or "" if there are
 * none.  "directed" adds their sort directions.
 */
static char *
write_term_clause(const char *keyword, List *terms, int first, int end,
				  bool directed)
{
	StringInfoData list = {};

	for (int i = first; i < end; i++)
		append_list_item(
			&list, psprintf("t%d %s", i,
							directed ? write_term_direction(list_nth(terms, i))
									 : ""));
	return first == end ? "" : psprintf("%s %s", keyword, list.data);
}

VerifyQueries
write_verify_queries(const VerifyRequest *request, VerifyOrdering ordering)
{
	VerifyQueries queries = {};
	int partition_key_count = choose_terms(request, ordering, &queries);
	int nkeys = list_length(queries.keys);
	List *terms = list_concat_copy(queries.keys, queries.values);
	int nterms = list_length(terms);
	char *sorted = write_term_clause("ORDER BY", terms, 0, nterms, true);
	char *partitioned = write_term_clause("PARTITION BY", terms, 0,
										  partition_key_count, false);
	char *computed = write_term_list(terms, true);
	StringInfoData named;

	initStringInfo(&named);
	for (int i = 0; i < nterms; i++)
		appendStringInfo(&named, "t%d, ", i);

	queries.result = psprintf("SELECT %ss.n::pg_catalog.int8 FROM (%s) s %s",
							  write_term_list(terms, false),
							  write_result_rows(request), sorted);
	if (request->operation == VERIFY_MERGED)
	{
		queries.reference = psprintf(
			"SELECT %s1::pg_catalog.int8, s.last, s.optional, s.error, s.input_row FROM (%s) s %s",
			computed, write_merge_reference(request, ordering), sorted);
		return queries;
	}

	/* count(*) up to the last peer is the peer group's last row number. */
	queries.reference = psprintf(
		"SELECT %sn, last, false, NULL::pg_catalog.text FROM ("
		"SELECT *, pg_catalog.row_number() OVER (%s %s) AS n, "
		"pg_catalog.count(*) OVER peers AS last, pg_catalog.rank() OVER peers AS first "
		"FROM (SELECT %s0 FROM (%s) s) s WINDOW peers AS (%s %s)) s %s %s%s n",
		named.data, partitioned,
		write_term_clause("ORDER BY", terms, partition_key_count, nterms,
						  true),
		computed,
		write_source_query(request, queries.keys, partition_key_count),
		partitioned,
		write_term_clause("ORDER BY", terms, partition_key_count, nkeys, true),
		request->top == PG_INT64_MAX
			? ""
			: psprintf("WHERE first OPERATOR(pg_catalog.<=) %lld",
					   (long long) request->top),
		sorted, nterms > 0 ? "," : "ORDER BY");
	return queries;
}
