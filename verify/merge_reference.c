/*
 * merge_reference.c
 *	  Generates the reference query of verify_merged().
 *
 * The merge rules are implemented here independently of merge/rules/, because
 * shared code would have the same bugs on both sides.  Each batch row that
 * ties for its key's latest yields one possible outcome.
 *
 * In the SQL, t is the target and b the batch.  Paired columns have the same
 * name in both: c1, c2 and so on, by the target's attribute number.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/parse_relation.h"
#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/ruleutils.h"

#include "base/catalog.h"
#include "verify/batch_scan.h"
#include "verify/casts.h"
#include "verify/input_order.h"
#include "verify/merge_reference.h"
#include "verify/sql_text.h"
#include "verify/terms.h"

/* The state from which the reference query is assembled */
typedef struct MergeQuery
{
	const VerifyRequest *request;
	VerifyOrdering ordering;
	OlderPolicy older;
	ColumnPairing *pairing;
	List *latest_by;	   /* LatestColumns; NIL if input order decides */
	bool ranks_target;	   /* target rows are compared by latest_by */
	Bitmapset *cast_early; /* the target's columns of key and latest_by */
	int absent_count;	   /* paired columns absent from some file */

	/* Lists separated by commas */
	StringInfoData target_columns;
	StringInfoData batch_columns;
	StringInfoData outcome_columns;
	StringInfoData kept_columns;
	StringInfoData target_key;
	StringInfoData batch_key;
	StringInfoData batch_key_columns;
	StringInfoData batch_order;
	StringInfoData earlier_rows;   /* see add_absent_column() */
	StringInfoData earlier_values; /* likewise */

	StringInfoData same_key;	/* each condition follows an AND */
	StringInfoData cast_errors; /* WHEN clauses */
} MergeQuery;

/* A column of latest_by */
typedef struct LatestColumn
{
	VerifyTerm *term;
	Oid file_table; /* the foreign table of a file column, or InvalidOid */
} LatestColumn;

static char *
write_comparison(const VerifyTerm *term, const char *left, Oid operator,
				 const char *right)
{
	StringInfoData sql;

	initStringInfo(&sql);
	generate_operator_clause(
		&sql, psprintf("(%s)", write_term(term, left)), term->type, operator,
		psprintf("(%s)", write_term(term, right)), term->type);
	return sql.data;
}

static char *
write_term_equality(const VerifyTerm *term, const char *left,
					const char *right)
{
	return write_comparison(
		term, left, get_equality_op_for_ordering_op(term->order.sortop, NULL),
		right);
}

static VerifyTerm *
make_target_term(MergeQuery *query, const SortColumn *column)
{
	Relation target = query->request->source;

	query->cast_early = bms_add_member(query->cast_early, column->attnum);
	return make_key_term(target, column,
						 getBaseType(attnumTypeId(target, column->attnum)),
						 query->ordering);
}

static void
add_key_column(MergeQuery *query, AttrNumber attnum)
{
	VerifyTerm *key = make_target_term(
		query, make_key_order("key", query->request->source, attnum));
	char *batch_value = psprintf("b.c%d", attnum);

	append_list_item(&query->target_key, write_term_column(key, "t"));
	append_list_item(&query->batch_key, write_term_column(key, "b"));
	append_list_item(&query->batch_key_columns, batch_value);
	appendStringInfo(
		&query->same_key, " AND %s",
		write_term_equality(key, psprintf("t.c%d", attnum), batch_value));
}

/* Adds a batch column with no target column, numbered after the target's. */
static VerifyTerm *
add_unpaired_term(MergeQuery *query, AttrNumber attnum)
{
	Relation batch = query->request->batch;
	VerifyTerm *term = make_key_term(
		batch, make_latest_first_order("latest_by", batch, attnum),
		getBaseType(attnumTypeId(batch, attnum)), query->ordering);

	if (query->older != OLDER_REPLACE)
		report_undefined_column("latest_by", term->name,
								query->request->source);
	query->ranks_target = false;
	term->order.attnum =
		(AttrNumber) (RelationGetNumberOfAttributes(query->request->source) +
					  attnum);
	append_list_item(&query->batch_columns,
					 psprintf("b.%s AS c%d", quote_identifier(term->name),
							  term->order.attnum));
	return term;
}

static void
add_latest_column(MergeQuery *query, AttrNumber batch_attnum)
{
	const VerifyRequest *request = query->request;
	AttrNumber attnum = get_paired_target_column(query->pairing, batch_attnum);
	LatestColumn *column = palloc(sizeof(LatestColumn));

	column->term = attnum == InvalidAttrNumber
					   ? add_unpaired_term(query, batch_attnum)
					   : make_target_term(
							 query, make_latest_first_order(
										"latest_by", request->source, attnum));
	column->file_table = find_file_column_table(request->batch, batch_attnum);
	if (OidIsValid(column->file_table) &&
		has_file_order(column->file_table, "modified"))
	{
		if (query->older != OLDER_REPLACE)
			ereport(
				ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg(
					"cannot compare file column \"%s\" with the target's when option \"file_order\" is 'modified'",
					column->term->name),
				errdetail("A stored path has no modification time."),
				errhint("Omit argument \"latest_by\"."));
		query->ranks_target = false;
	}
	query->latest_by = lappend(query->latest_by, column);
	append_list_item(
		&query->batch_order,
		write_latest_order(column->term, column->file_table, "b"));
}

static void
add_key_and_latest_by(MergeQuery *query)
{
	const VerifyRequest *request = query->request;
	List *key = parse_merge_key(query->pairing, request->partition_by);
	List *latest_by =
		parse_merge_latest_by(query->pairing, request->order_by, key);
	ListCell *cell;

	check_file_order(request->batch,
					 get_paired_batch_column(query->pairing,
											 (AttrNumber) linitial_int(key)),
					 latest_by);
	foreach(cell, key)
		add_key_column(query, (AttrNumber) lfirst_int(cell));
	query->ranks_target = latest_by != NIL;
	foreach(cell, latest_by)
		add_latest_column(query, (AttrNumber) lfirst_int(cell));
	if (latest_by == NIL)
		append_list_item(&query->batch_order, "b.input_row DESC");
}

/* The row that write_superseded_test() compares the batch row with */
typedef enum OtherRow
{
	OTHER_ROW_TARGET,
	OTHER_ROW_LATEST /* of the key's batch rows; needs the window by_recency */
} OtherRow;

/*
 * Returns a condition that the other row is newer than b.  With "only_by_null"
 * it also requires that b is NULL in the first column in which they differ.
 */
static const char *
write_superseded_test(const MergeQuery *query, OtherRow other_row,
					  bool only_by_null)
{
	StringInfoData sql;
	ListCell *cell;

	if (query->latest_by == NIL ||
		(other_row == OTHER_ROW_TARGET && !query->ranks_target))
		return "false";
	initStringInfo(&sql);
	foreach(cell, query->latest_by)
	{
		const LatestColumn *column = lfirst(cell);
		const VerifyTerm *term = column->term;
		char *own = psprintf("b.c%d", term->order.attnum);
		char *other =
			other_row == OTHER_ROW_TARGET
				? psprintf("t.c%d", term->order.attnum)
				: psprintf("(pg_catalog.first_value(%s) OVER by_recency)",
						   own);
		const char *is_newer = "false";

		if (!only_by_null && OidIsValid(column->file_table))
			is_newer = psprintf("%s OPERATOR(pg_catalog.>) %s",
								write_path_sort_key(column->file_table, other),
								write_path_sort_key(column->file_table, own));
		else if (!only_by_null)
			is_newer = write_comparison(term, other, term->order.sortop, own);

		/* IS NULL would also be true of a composite value of NULL fields. */
		appendStringInfo(
			&sql,
			" WHEN pg_catalog.num_nulls(%1$s, %2$s) OPERATOR(pg_catalog.=) 1 THEN pg_catalog.num_nulls(%1$s)::pg_catalog.bool"
			" WHEN NOT %3$s THEN %4$s",
			own, other,
			OidIsValid(column->file_table)
				? psprintf("(%s::pg_catalog.text" SQL_COLLATE_C SQL_OPERATOR(
							   "=") "%s::pg_catalog.text)",
						   own, other)
				: write_term_equality(term, other, own),
			is_newer);
	}
	return psprintf("CASE%s ELSE false END", sql.data);
}

/*
 * Casts "value" to the column's base type.  An explicit cast would truncate a
 * string of any length, but an assignment drops only trailing spaces.
 */
static char *
write_assignment_cast(const char *value, Form_pg_attribute column)
{
	int32 typmod = column->atttypmod;
	Oid type = getBaseTypeAndTypmod(column->atttypid, &typmod);
	char *unlimited = psprintf("%s::%s", value, format_type_sql(type, -1));
	char *limited = psprintf("%s::%s", value, format_type_sql(type, typmod));

	if (type == VARCHAROID && typmod >= 0)
		return psprintf(
			"(CASE WHEN pg_catalog.length(pg_catalog.rtrim(%s)) OPERATOR(pg_catalog.<=) %d THEN %s ELSE %s END)",
			unlimited, typmod - VARHDRSZ, limited, unlimited);
	return OidIsValid(column->attcollation) ? unlimited : limited;
}

/*
 * Returns the outcome's WHEN clauses for a column that is absent from some
 * files.
 *
 * The column's element of earlier_rows is the recency of the key's newest
 * batch row that has the column or is a deletion.  It is NULL, and the
 * target's value is kept, if every such row is older than the target's.
 */
static char *
add_absent_column(MergeQuery *query, Form_pg_attribute column,
				  const char *is_absent)
{
	int attnum = column->attnum;
	int index = ++query->absent_count;

	append_list_item(
		&query->earlier_rows,
		psprintf(
			"pg_catalog.min(b.recency) FILTER (WHERE NOT b.is_stale AND (b.deletes OR NOT %s)) OVER by_recency",
			is_absent));
	append_list_item(
		&query->earlier_values,
		psprintf(
			"pg_catalog.nth_value(CASE WHEN NOT b.deletes THEN b.c%1$d END, b.earlier_rows[%2$d]::pg_catalog.int4) "
			"OVER by_recency AS earlier%1$d",
			attnum, index));
	return psprintf(
		" WHEN %1$s AND b.earlier_rows[%2$d] IS NULL THEN t.c%3$d WHEN %1$s THEN %4$s",
		is_absent, index, attnum,
		write_assignment_cast(psprintf("b.earlier%d", attnum), column));
}

/* Adds a merge error for key and latest_by values that the cast changes. */
static void
add_cast_error(MergeQuery *query, Form_pg_attribute from, Form_pg_attribute to,
			   const char *value, const char *cast_value)
{
	const char *condition = write_exactness_condition(
		strip_utc_suffix(value, from->atttypid, to->atttypid), from->atttypid,
		cast_value, to->atttypid, to->atttypmod);
	const char *effect = "would round its value";
	long offset;

	if (getBaseType(to->atttypid) == VARCHAROID)
		condition = psprintf("(%s::pg_catalog.text" SQL_COLLATE_C SQL_OPERATOR(
								 "=") "%s::pg_catalog.text)",
							 value, cast_value);
	if (cast_drops_zone(from->atttypid, to->atttypid) &&
		!(pg_get_timezone_offset(session_timezone, &offset) && offset == 0))
	{
		condition = psprintf("(%s IS NULL)", value);
		effect = "would drop its zone in a TimeZone other than UTC";
	}
	if (condition != NULL)
		appendStringInfo(
			&query->cast_errors, " WHEN NOT %s THEN %s", condition,
			quote_literal_cstr(
				psprintf("the cast of column \"%s\" to type %s %s",
						 NameStr(from->attname),
						 format_type_with_typemod(to->atttypid, to->atttypmod),
						 effect)));
}

static void
add_paired_column(MergeQuery *query, Form_pg_attribute column,
				  Form_pg_attribute batch_column)
{
	int attnum = column->attnum;
	bool is_cast_early = bms_is_member(attnum, query->cast_early);
	bool is_collatable = OidIsValid(column->attcollation);
	char *value =
		psprintf("b.%s", quote_identifier(NameStr(batch_column->attname)));
	char *is_absent =
		write_absence_test(query->request, batch_column->attnum, attnum);
	char *cast_value = write_assignment_cast(value, column);

	/* Other columns are cast only where they are used. */
	append_list_item(
		&query->batch_columns,
		psprintf("%s AS c%d", is_cast_early ? cast_value : value, attnum));
	if (is_cast_early)
		add_cast_error(query, batch_column, column, value, cast_value);
	append_list_item(
		&query->outcome_columns,
		psprintf(
			"CASE WHEN v.is_stale%1$s THEN t.c%2$d%3$s ELSE %4$s%5$s END AS c%2$d",
			is_cast_early ? "" : " OR b.deletes", attnum,
			is_absent ? add_absent_column(query, column, is_absent) : "",
			write_assignment_cast(psprintf("b.c%d", attnum), column),
			is_collatable ? psprintf(" COLLATE %s", generate_collation_name(
														column->attcollation))
						  : ""));
}

static void
add_column(MergeQuery *query, Form_pg_attribute column)
{
	AttrNumber paired =
		get_paired_batch_column(query->pairing, column->attnum);
	char *kept = psprintf("t.c%d", column->attnum);

	append_list_item(
		&query->target_columns,
		psprintf("t.%s::%s AS c%d", quote_identifier(NameStr(column->attname)),
				 format_type_sql(getBaseType(column->atttypid), -1),
				 column->attnum));
	append_list_item(&query->kept_columns, kept);
	if (paired == InvalidAttrNumber)
		append_list_item(&query->outcome_columns, kept);
	else
		add_paired_column(
			query, column,
			get_relation_attribute(query->request->batch, paired));
}

static const char *
write_deleted_when(const VerifyRequest *request)
{
	if (request->deleted_when == NULL)
		return "false";
	return deparse_expression(
		(Node *) parse_condition("deleted_when", request->deleted_when,
								 request->batch),
		deparse_context_for("b", RelationGetRelid(request->batch)), true,
		false);
}

/* Adds "columns", which may use the window by_recency, to the query "rows". */
static char *
add_window_columns(const MergeQuery *query, const char *rows,
				   const char *columns)
{
	return psprintf(
		"SELECT *, %s FROM (%s) b WINDOW by_recency AS (PARTITION BY %s ORDER BY %s, b.input_row DESC "
		"ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)",
		columns, rows, query->batch_key.data, query->batch_order.data);
}

/* Returns the query for the batch's rows, ranked within their keys. */
static char *
write_ranked_batch_query(const MergeQuery *query)
{
	const VerifyRequest *request = query->request;
	char *rows =
		psprintf("SELECT %s, (%s) IS TRUE AS deletes, %s AS cast_error, %s",
				 query->batch_columns.data, write_deleted_when(request),
				 query->cast_errors.len > 0
					 ? psprintf("CASE%s END", query->cast_errors.data)
					 : "NULL::pg_catalog.text",
				 write_batch_scan(request));

	if (query->absent_count > 0)
		rows = psprintf(
			"SELECT b.*, t.key_count IS NOT NULL AND %s AS is_stale FROM (%s) b LEFT JOIN t ON true%s",
			write_superseded_test(query, OTHER_ROW_TARGET, false), rows,
			query->same_key.data);
	rows = add_window_columns(
		query, rows,
		psprintf(
			"pg_catalog.rank() OVER (PARTITION BY %s ORDER BY %s) AS latest_rank, "
			"pg_catalog.row_number() OVER by_recency AS recency, b.deletes AND %s AS is_undated_deletion",
			query->batch_key.data, query->batch_order.data,
			request->deleted_when == NULL
				? "false"
				: write_superseded_test(query, OTHER_ROW_LATEST, true)));
	if (query->absent_count == 0)
		return rows;
	rows = add_window_columns(
		query, rows,
		psprintf("ARRAY[%s] AS earlier_rows", query->earlier_rows.data));
	return add_window_columns(query, rows, query->earlier_values.data);
}

/* Returns an expression for the merge error that b causes, or for NULL. */
static char *
write_merge_error(const MergeQuery *query)
{
	return psprintf(
		"CASE WHEN b.cast_error IS NOT NULL THEN b.cast_error "
		"WHEN pg_catalog.num_nulls(%s)::pg_catalog.bool THEN 'a key in the batch is null' "
		"WHEN t.key_count OPERATOR(pg_catalog.>) 1 THEN 'the target has more than one row for a key in the batch' "
		"WHEN b.is_undated_deletion OR (v.is_stale AND b.deletes AND %s) "
		"THEN 'a deletion is superseded only because its latest_by is null' "
		"WHEN v.is_stale AND %s THEN 'a batch row is older than the row in the target' END",
		query->batch_key_columns.data,
		write_superseded_test(query, OTHER_ROW_TARGET, true),
		query->older == OLDER_ERROR ? "true" : "false");
}

char *
write_merge_reference(const VerifyRequest *request, VerifyOrdering ordering)
{
	TupleDesc columns = RelationGetDescr(request->source);
	MergeQuery query = {.request = request,
						.ordering = ordering,
						.older = parse_older(request->older),
						.pairing =
							pair_columns(request->source, request->batch)};

	initStringInfo(&query.same_key);
	initStringInfo(&query.cast_errors);
	add_key_and_latest_by(&query);
	for (int i = 0; i < columns->natts; i++)
		if (!TupleDescAttr(columns, i)->attisdropped)
			add_column(&query, TupleDescAttr(columns, i));

	return psprintf(
		"WITH t AS (SELECT *, pg_catalog.count(*) OVER (PARTITION BY %1$s) AS key_count FROM (SELECT %2$s FROM %3$s t) t), "
		"b AS (SELECT *, pg_catalog.bool_or(deletes) OVER (PARTITION BY %4$s) AS may_delete FROM (%5$s) b "
		"WHERE latest_rank OPERATOR(pg_catalog.=) 1 OR is_undated_deletion OR cast_error IS NOT NULL) "
		"SELECT %6$s, 1::pg_catalog.int8 AS last, b.may_delete AND NOT v.is_stale AS optional, r.error, b.input_row "
		"FROM b LEFT JOIN t ON true%7$s, "
		"LATERAL (SELECT t.key_count IS NOT NULL AND %8$s AS is_stale) v, "
		"LATERAL (SELECT %9$s AS error) r "
		"WHERE v.is_stale OR NOT b.deletes OR r.error IS NOT NULL "
		"UNION ALL SELECT %10$s, t.key_count, false, NULL, NULL FROM t WHERE NOT EXISTS (SELECT FROM b WHERE true%7$s)",
		query.target_key.data, query.target_columns.data,
		format_relation_sql(RelationGetRelid(request->source)),
		query.batch_key.data, write_ranked_batch_query(&query),
		query.outcome_columns.data, query.same_key.data,
		query.older == OLDER_REPLACE
			? "false"
			: write_superseded_test(&query, OTHER_ROW_TARGET, false),
		write_merge_error(&query), query.kept_columns.data);
}
