/*
 * column_pairing.c
 *	  Pairs the columns of a batch with those of its target.
 *
 * Each pass pairs the columns that the earlier passes left over, under a
 * weaker comparison of names.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "parser/parse_relation.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/arguments.h"
#include "base/catalog.h"
#include "base/column_pairing.h"
#include "base/names.h"

typedef enum PairingPass
{
	PASS_EXACT_NAME,
	PASS_HEADER_TEXT,
	PASS_NORMALIZED_NAME,
	PASS_COUNT
} PairingPass;

/* The names under which a column pairs.  NULL matches nothing. */
typedef struct ColumnNames
{
	const char *name;
	const char *header_text;
	const char *normalized_name;
	const char *normalized_header_text;
	AttrNumber paired_attnum;
} ColumnNames;

struct ColumnPairing
{
	Relation target;
	Relation batch;
	ColumnNames *target_columns; /* both indexed by attnum - 1 */
	ColumnNames *batch_columns;
};

/* Truncates a name as PostgreSQL truncates an identifier. */
static char *
truncate_name(const char *name)
{
	return pnstrdup(name,
					pg_mbcliplen(name, (int) strlen(name), NAMEDATALEN - 1));
}

/* Returns NULL for a name of only symbols, which pairs only exactly. */
static const char *
normalize_name(const char *name)
{
	char *normalized = normalize_header_name(name);

	return normalized[0] == '\0' ? NULL : truncate_name(normalized);
}

static void
set_header_text(ColumnNames *names, const char *header_text)
{
	names->header_text = truncate_name(header_text);
	names->normalized_header_text = normalize_name(header_text);
}

/* Returns true for the default name of a metadata column. */
static bool
is_metadata_name(const char *name)
{
	return strcmp(name, "_file") == 0 || strcmp(name, "_line") == 0;
}

static ColumnNames
collect_column_names(Relation relation, AttrNumber attnum, bool is_batch)
{
	ColumnNames names = {
		.name = pstrdup(
			NameStr(get_relation_attribute(relation, attnum)->attname))};
	const char *header_text = NULL;

	if (is_batch)
	{
		ColumnOrigin origin = find_column_origin(relation, attnum);

		if (get_column_option(origin, "metadata") != NULL)
			return names;

		/* A view that renames a column overrides its header text. */
		header_text = get_column_option(origin, "column_name");
		if (header_text != NULL &&
			get_attnum(origin.relid, names.name) == origin.attnum)
			set_header_text(&names, header_text);
	}
	if (header_text != NULL || !is_metadata_name(names.name))
		names.normalized_name = normalize_name(names.name);
	return names;
}

static ColumnNames *
collect_relation_names(Relation relation, bool is_batch)
{
	int column_count = RelationGetNumberOfAttributes(relation);
	ColumnNames *columns = palloc0(column_count * sizeof(ColumnNames));

	for (int i = 0; i < column_count; i++)
		if (!get_relation_attribute(relation, i + 1)->attisdropped)
			columns[i] =
				collect_column_names(relation, (AttrNumber) (i + 1), is_batch);
	return columns;
}

static bool
is_same_name(const char *left, const char *right)
{
	return left != NULL && right != NULL && strcmp(left, right) == 0;
}

/* Returns true for such names as "Price ($)" and "Price (%)". */
static bool
have_conflicting_symbols(const char *left, const char *right)
{
	return !have_same_symbols(left, right) && !have_same_symbols(left, "") &&
		   !have_same_symbols(right, "");
}

static bool
is_candidate(const ColumnNames *target, const ColumnNames *batch,
			 PairingPass pass)
{
	if (target->paired_attnum != InvalidAttrNumber ||
		batch->paired_attnum != InvalidAttrNumber)
		return false;
	if (pass == PASS_EXACT_NAME)
		return is_same_name(target->name, batch->name);
	if (pass == PASS_HEADER_TEXT)
		return is_same_name(target->name, batch->header_text);
	if (!is_same_name(target->normalized_name, batch->normalized_name) &&
		!is_same_name(target->normalized_name, batch->normalized_header_text))
		return false;
	return !have_conflicting_symbols(target->name, batch->header_text != NULL
													   ? batch->header_text
													   : batch->name);
}

/* These return the index of the first candidate from "start" on, or -1. */
static int
find_target_candidate(const ColumnPairing *pairing, const ColumnNames *batch,
					  PairingPass pass, int start)
{
	for (int i = start; i < RelationGetNumberOfAttributes(pairing->target);
		 i++)
		if (is_candidate(&pairing->target_columns[i], batch, pass))
			return i;
	return -1;
}

static int
find_batch_candidate(const ColumnPairing *pairing, const ColumnNames *target,
					 PairingPass pass, int start)
{
	for (int i = start; i < RelationGetNumberOfAttributes(pairing->batch); i++)
		if (is_candidate(target, &pairing->batch_columns[i], pass))
			return i;
	return -1;
}

[[noreturn]] static void
report_two_candidates(Relation relation, const ColumnNames *column,
					  Relation other, const ColumnNames *first,
					  const ColumnNames *second)
{
	ereport(
		ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
		errmsg(
			"column \"%s\" of relation \"%s\" matches both \"%s\" and \"%s\" of relation \"%s\"",
			column->name, RelationGetRelationName(relation), first->name,
			second->name, RelationGetRelationName(other)),
		errhint(
			"Give the batch column exactly the name of its target column."));
}

static void
pair_batch_column(ColumnPairing *pairing, int batch_index, PairingPass pass)
{
	ColumnNames *batch = &pairing->batch_columns[batch_index];
	int target_index = find_target_candidate(pairing, batch, pass, 0);
	ColumnNames *target;
	int second;

	if (target_index < 0)
		return;
	target = &pairing->target_columns[target_index];
	second = find_target_candidate(pairing, batch, pass, target_index + 1);
	if (second >= 0)
		report_two_candidates(pairing->batch, batch, pairing->target, target,
							  &pairing->target_columns[second]);
	second = find_batch_candidate(pairing, target, pass, batch_index + 1);
	if (second >= 0)
		report_two_candidates(pairing->target, target, pairing->batch, batch,
							  &pairing->batch_columns[second]);
	target->paired_attnum = (AttrNumber) (batch_index + 1);
	batch->paired_attnum = (AttrNumber) (target_index + 1);
}

ColumnPairing *
pair_columns(Relation target, Relation batch)
{
	ColumnPairing *pairing = palloc(sizeof(ColumnPairing));

	*pairing =
		(ColumnPairing){target, batch, collect_relation_names(target, false),
						collect_relation_names(batch, true)};
	for (PairingPass pass = 0; pass < PASS_COUNT; pass++)
		for (int i = 0; i < RelationGetNumberOfAttributes(batch); i++)
		{
			CHECK_FOR_INTERRUPTS();
			if (pairing->batch_columns[i].paired_attnum == InvalidAttrNumber)
				pair_batch_column(pairing, i, pass);
		}
	return pairing;
}

AttrNumber
get_paired_batch_column(const ColumnPairing *pairing, AttrNumber target_attnum)
{
	return pairing->target_columns[target_attnum - 1].paired_attnum;
}

AttrNumber
get_paired_target_column(const ColumnPairing *pairing, AttrNumber batch_attnum)
{
	return pairing->batch_columns[batch_attnum - 1].paired_attnum;
}

AttrNumber
find_unpaired_target_column(const ColumnPairing *pairing,
							const char *header_text)
{
	ColumnNames field = {};
	int index = -1;

	set_header_text(&field, header_text);
	for (PairingPass pass = 0; index < 0 && pass < PASS_COUNT; pass++)
		index = find_target_candidate(pairing, &field, pass, 0);
	return (AttrNumber) (index + 1);
}

/*
 * Returns the column of "relation" that has this name, or that is paired with
 * the column of "other" that has.
 */
static AttrNumber
resolve_column(const char *argument, const char *name, Relation relation,
			   Relation other, const ColumnNames *other_columns)
{
	int attnum = attnameAttNum(relation, name, false);
	int other_attnum = attnameAttNum(other, name, false);

	if (attnum == InvalidAttrNumber && other_attnum != InvalidAttrNumber)
		attnum = other_columns[other_attnum - 1].paired_attnum;
	if (attnum == InvalidAttrNumber)
		report_undefined_column(argument, name, relation);
	return (AttrNumber) attnum;
}

List *
parse_merge_key(const ColumnPairing *pairing, const char *text)
{
	List *attnums = NIL;
	ListCell *cell;

	foreach(cell, parse_column_names("key", text))
	{
		const char *name = lfirst(cell);
		AttrNumber attnum =
			resolve_column("key", name, pairing->target, pairing->batch,
						   pairing->batch_columns);

		if (get_paired_batch_column(pairing, attnum) == InvalidAttrNumber)
			report_undefined_column("key", name, pairing->batch);
		attnums = list_append_unique_int(attnums, attnum);
	}
	return attnums;
}

List *
parse_merge_latest_by(const ColumnPairing *pairing, const char *text,
					  List *key)
{
	List *attnums = NIL;
	ListCell *cell;

	if (text == NULL)
		return NIL;
	foreach(cell, parse_column_names("latest_by", text))
	{
		AttrNumber attnum =
			resolve_column("latest_by", lfirst(cell), pairing->batch,
						   pairing->target, pairing->target_columns);

		if (!list_member_int(key, get_paired_target_column(pairing, attnum)))
			attnums = list_append_unique_int(attnums, attnum);
	}
	return attnums;
}
