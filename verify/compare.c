/*
 * compare.c
 *	  Merge-joins the sorted reference and result, one peer group at a time.
 *
 * The reference assigns each peer group a range of row numbers, truncated at
 * "top".  The result must have one row of the group for each number in the
 * range.  Any assignment of rows to numbers is valid.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/sortsupport.h"

#include "base/compat.h"
#include "base/file_inspector.h"
#include "verify/compare.h"
#include "verify/input_order.h"
#include "verify/row_cursor.h"
#include "verify/sql_text.h"
#include "verify/terms.h"

#define MAX_EXAMPLES 5

typedef struct PeerGroup
{
	CursorRow head; /* its first row, from the reference if that has any */
	int64 first;
	int64 last;
	int64 expected_count;
	bool optional;
	uint8 *used_numbers; /* bitmap, indexed from "first" */

	int64 candidate_count;
	bool candidates_differ;
	int64 matched_count;
	int64 unexpected_count; /* result rows that are not in the reference */
	CursorRow first_unmatched;
	CursorRow first_unexpected;
} PeerGroup;

typedef struct Comparison
{
	const VerifyRequest *request;
	List *terms;
	int nkeys;
	int nterms;
	SortSupport orders;
	RowCursor reference;
	RowCursor result;
	CheckResult *check_results;
} Comparison;

static int
compare_term(const Comparison *comparison, CursorRow a, CursorRow b, int term)
{
	return ApplySortComparator(a.values[term], a.nulls[term], b.values[term],
							   b.nulls[term], &comparison->orders[term]);
}

/*
 * Compares the keys if "keys", otherwise the values.  A missing row sorts
 * last.
 */
static int
compare_terms(const Comparison *comparison, CursorRow a, CursorRow b,
			  bool keys)
{
	int end = keys ? comparison->nkeys : comparison->nterms;
	int order = 0;

	if (a.values == NULL || b.values == NULL)
		return (a.values == NULL) - (b.values == NULL);
	for (int i = keys ? 0 : comparison->nkeys; order == 0 && i < end; i++)
		order = compare_term(comparison, a, b, i);
	return order;
}

static const VerifyTerm *
get_term(const Comparison *comparison, int index)
{
	return list_nth(comparison->terms, index);
}

static const char *
format_term_value(const Comparison *comparison, CursorRow row, int term)
{
	Datum value = row.values[term];
	Oid type = get_term(comparison, term)->type;

	if (row.nulls[term])
		return "NULL";
	if (get_term(comparison, term)->kind == TERM_UTF8_BYTES)
	{
		const char *bytes = TextDatumGetCString(value);

		value = CStringGetTextDatum(
			pg_any_to_server(bytes, (int) strlen(bytes), PG_UTF8));
		type = TEXTOID;
	}
	return quote_literal_cstr(describe_value(value, type));
}

static const char *
format_term_name(const Comparison *comparison, int term)
{
	return quote_identifier(get_term(comparison, term)->name);
}

static char *
format_terms(const Comparison *comparison, CursorRow row, int count)
{
	StringInfoData list;

	initStringInfo(&list);
	for (int i = 0; i < count; i++)
	{
		bool is_inexact = get_term(comparison, i)->kind == TERM_INEXACT;

		if (!is_inexact || !row.nulls[i])
			append_list_item(
				&list, psprintf("%s %s %s", format_term_name(comparison, i),
								is_inexact ? "converted from" : "=",
								format_term_value(comparison, row, i)));
	}
	return list.data;
}

/*
 * Adds "rows" to the check's count.  Returns the buffer for an example, or
 * NULL if "rows" is 0 or MAX_EXAMPLES is reached.
 */
static StringInfo
add_to_check(const Comparison *comparison, VerifyCheck check, int64 rows)
{
	CheckResult *check_result = &comparison->check_results[check];

	check_result->rows += rows;
	if (rows == 0 || check_result->example_count == MAX_EXAMPLES)
		return NULL;
	check_result->example_count++;
	appendStringInfoChar(&check_result->examples, '\n');
	return &check_result->examples;
}

static StringInfo
report_row(const Comparison *comparison, VerifyCheck check, int64 rows,
		   CursorRow row)
{
	StringInfo example = add_to_check(comparison, check, rows);

	if (example != NULL)
		appendStringInfoString(
			example, format_terms(comparison, row,
								  check == CHECK_TIES || check == CHECK_CHANGED
									  ? comparison->nkeys
									  : comparison->nterms));
	return example;
}

static void
report_change(const Comparison *comparison, int64 rows, CursorRow expected,
			  CursorRow actual)
{
	StringInfo example = report_row(comparison, CHECK_CHANGED, rows, actual);
	const char *separator = ": ";

	for (int i = comparison->nkeys; example != NULL && i < comparison->nterms;
		 i++)
	{
		if (compare_term(comparison, expected, actual, i) == 0)
			continue;
		appendStringInfo(example, "%s%s is %s, ", separator,
						 format_term_name(comparison, i),
						 format_term_value(comparison, actual, i));
		if (get_term(comparison, i)->kind == TERM_INEXACT)
			appendStringInfoString(
				example, "which the source's type cannot hold exactly");
		else
			appendStringInfo(example, "not %s",
							 format_term_value(comparison, expected, i));
		separator = "; ";
	}
}

/* Reports "row" if its number is a duplicate or outside the group's range. */
static void
check_number(const Comparison *comparison, PeerGroup *group, CursorRow row)
{
	int column = comparison->nterms + TRAILING_NUMBER;
	int64 number = DatumGetInt64(row.values[column]);
	bool in_range =
		!row.nulls[column] && number >= group->first && number <= group->last;
	StringInfo example;

	if (in_range)
	{
		uint8 *byte =
			&group->used_numbers[(number - group->first) / BITS_PER_BYTE];
		uint8 bit = 1 << (number - group->first) % BITS_PER_BYTE;

		if (!(*byte & bit))
		{
			*byte |= bit;
			return;
		}
	}
	example = report_row(comparison, CHECK_NUMBERS, 1, row);
	if (example == NULL)
		return;
	appendStringInfo(example, ": numbered %s",
					 row.nulls[column] ? "NULL"
									   : psprintf("%lld", (long long) number));
	if (in_range)
		appendStringInfoString(example, ", as another row is");
	else if (group->first == group->last)
		appendStringInfo(example, ", not %lld", (long long) group->first);
	else
		appendStringInfo(example, ", not %lld to %lld",
						 (long long) group->first, (long long) group->last);
}

static char *
describe_batch_row(Relation batch, int64 row_number)
{
	if (can_inspect_files(batch, RelationGetRelid(batch)))
		return file_inspector.describe_row(batch, row_number);
	return psprintf("relation \"%s\", row %lld",
					RelationGetRelationName(batch), (long long) row_number);
}

/* Raises the merge error that the reference row "row" carries, if any. */
static void
check_merge_error(const Comparison *comparison, CursorRow row)
{
	const Datum *trailing = row.values + comparison->nterms;
	char *location;

	if (row.nulls[comparison->nterms + TRAILING_ERROR])
		return;
	if (comparison->request->is_alternative)
	{
		for (int i = 0; i < NUM_CHECKS; i++)
			comparison->check_results[i].rows++;
		return;
	}
	location = describe_batch_row(comparison->request->batch,
								  DatumGetInt64(trailing[TRAILING_INPUT_ROW]));
	ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("the merge has no result: %s",
				   TextDatumGetCString(trailing[TRAILING_ERROR])),
			errdetail("The batch row, with key %s, is at %s.",
					  format_terms(comparison, row, comparison->nkeys),
					  location));
}

static PeerGroup
begin_group(const Comparison *comparison, bool in_reference)
{
	PeerGroup group = {.head = row_cursor_copy_row(in_reference
													   ? &comparison->reference
													   : &comparison->result)};
	const Datum *trailing = group.head.values + comparison->nterms;

	if (!in_reference)
		return group;
	group.first = DatumGetInt64(trailing[TRAILING_NUMBER]);
	group.last =
		Min(DatumGetInt64(trailing[TRAILING_LAST]), comparison->request->top);
	group.expected_count = group.last - group.first + 1;
	Assert(group.expected_count >= 0);
	group.optional = DatumGetBool(trailing[TRAILING_OPTIONAL]);
	group.used_numbers = palloc0(group.expected_count / BITS_PER_BYTE + 1);
	return group;
}

/*
 * Accounts for the current reference row if "order" is negative, the result
 * row if it is positive, and both, which are equal, if it is 0.
 */
static void
match_rows(Comparison *comparison, PeerGroup *group, int order)
{
	RowCursor *reference = &comparison->reference;
	RowCursor *result = &comparison->result;

	if (order <= 0 && group->candidate_count++ > 0 &&
		!group->candidates_differ)
		group->candidates_differ =
			compare_terms(comparison, group->head, reference->row, false) != 0;

	if (order < 0 && group->first_unmatched.values == NULL)
		group->first_unmatched = row_cursor_copy_row(reference);
	else if (order > 0 && group->unexpected_count++ == 0)
		group->first_unexpected = row_cursor_copy_row(result);
	else if (order == 0 && group->matched_count == group->expected_count)
		report_row(comparison, CHECK_EXTRA, 1, result->row);
	else if (order == 0)
	{
		group->matched_count++;
		if (comparison->request->operation == VERIFY_NUMBERED)
			check_number(comparison, group, result->row);
	}
}

/*
 * Reports the group's differences.  An unexpected row and a missing row count
 * together as one changed row.
 */
static void
end_group(const Comparison *comparison, const PeerGroup *group)
{
	int64 missing_count = group->expected_count - group->matched_count;
	int64 changed = Min(missing_count, group->unexpected_count);
	bool has_unmatched = group->first_unmatched.values != NULL;
	bool has_unexpected = group->first_unexpected.values != NULL;
	bool has_choice = comparison->request->operation == VERIFY_NUMBERED ||
					  group->candidate_count > group->expected_count;

	if (has_unmatched && has_unexpected)
		report_change(comparison, changed, group->first_unmatched,
					  group->first_unexpected);
	if (has_unexpected)
		report_row(comparison, CHECK_EXTRA, group->unexpected_count - changed,
				   group->first_unexpected);
	if (has_unmatched && !group->optional)
		report_row(comparison, CHECK_MISSING, missing_count - changed,
				   group->first_unmatched);
	if (group->optional || (has_choice && group->candidates_differ))
		report_row(comparison, CHECK_TIES,
				   group->candidate_count + group->optional, group->head);
}

/* Advances "cursor", and returns its row if that is a member of "group". */
static CursorRow
fetch_next_in_group(const Comparison *comparison, const PeerGroup *group,
					RowCursor *cursor)
{
	row_cursor_advance(cursor);
	return compare_terms(comparison, group->head, cursor->row, true) == 0
			   ? cursor->row
			   : (CursorRow){};
}

static void
compare_group(Comparison *comparison)
{
	int order = compare_terms(comparison, comparison->reference.row,
							  comparison->result.row, true);
	PeerGroup group = begin_group(comparison, order <= 0);
	CursorRow expected =
		order <= 0 ? comparison->reference.row : (CursorRow){};
	CursorRow actual = order >= 0 ? comparison->result.row : (CursorRow){};

	while (expected.values != NULL || actual.values != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		order = compare_terms(comparison, expected, actual, false);
		if (order <= 0 && expected.values != NULL)
			check_merge_error(comparison, expected);
		match_rows(comparison, &group, order);
		if (order <= 0)
			expected = fetch_next_in_group(comparison, &group,
										   &comparison->reference);
		if (order >= 0)
			actual =
				fetch_next_in_group(comparison, &group, &comparison->result);
	}
	end_group(comparison, &group);
}

CheckResult *
compare_with_reference(const VerifyRequest *request,
					   const VerifyQueries *queries)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext group_memory = AllocSetContextCreate(
		caller, "rownum peer group", ALLOCSET_DEFAULT_SIZES);
	Comparison comparison = {
		.request = request,
		.terms = list_concat_copy(queries->keys, queries->values),
		.nkeys = list_length(queries->keys),
		.check_results = palloc0(NUM_CHECKS * sizeof(CheckResult))};
	int nest_level;

	comparison.nterms = list_length(comparison.terms);
	comparison.orders = palloc0(comparison.nterms * sizeof(SortSupportData));
	for (int i = 0; i < comparison.nterms; i++)
	{
		const VerifyTerm *term = list_nth(comparison.terms, i);
		SortSupport order = &comparison.orders[i];

		order->ssup_cxt = caller;
		order->ssup_collation = term->order.collation;
		order->ssup_nulls_first = term->order.nulls_first;
		PrepareSortSupportFromOrderingOp(term->order.sortop, order);
	}
	for (int i = 0; i < NUM_CHECKS; i++)
		initStringInfo(&comparison.check_results[i].examples);

	/* The reference sorts its input, so the first fetch reads all of it. */
	nest_level = enforce_input_order(request->operation == VERIFY_MERGED
										 ? request->batch
										 : request->source);
	row_cursor_open(&comparison.reference, queries->reference);
	AtEOXact_GUC(true, nest_level);
	row_cursor_open(&comparison.result, queries->result);
	while (comparison.reference.row.values != NULL ||
		   comparison.result.row.values != NULL)
	{
		MemoryContextSwitchTo(group_memory);
		compare_group(&comparison);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(group_memory);
	}
	SPI_cursor_close(comparison.reference.portal);
	SPI_cursor_close(comparison.result.portal);
	return comparison.check_results;
}
