/*
 * second_header.c
 *	  Detects a row of units or descriptions below the header.
 *
 * Such a row has no typed value, and has text in columns that are typed
 * without it.  So does a row with "unknown" for its numbers, which is why the
 * row is skipped only if it has a unit.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "parser/parse_coerce.h"
#include "parser/parse_type.h"
#include "utils/builtins.h"

#include "base/position.h"
#include "fdw/infer/option_lists.h"
#include "fdw/infer/second_header.h"

typedef struct FirstRow
{
	char *record;
	char **values;			/* by column index; "" for NULL and Hive columns */
	ColumnStatistics *body; /* of the file's other rows, by column index */
} FirstRow;

/* Returns true if the first row has no typed value, but text above one. */
static bool
could_have_second_header(const TableProfile *profile)
{
	bool has_text_above_value = false;
	ListCell *cell;

	foreach(cell, profile->schema->columns)
	{
		const ClassCounter *classes =
			profile->scan.statistics[foreach_current_index(cell)].classes;
		bool starts_with_text = false;
		bool has_typed_value = false;

		if (((CandidateColumn *) lfirst(cell))->is_hive_partition)
			continue;
		for (ValueClass i = 0; i < NUM_VALUE_CLASSES; i++)
		{
			bool is_first =
				classes[i].position == profile->scan.rows->first_position;

			if (classes[i].count == 0)
				continue;
			if (is_first && is_typed_kind(get_class_kind(i)))
				return false;
			starts_with_text |=
				is_first && i != VALUE_CODE && get_class_kind(i) == KIND_TEXT;
			has_typed_value |= is_typed_kind(get_class_kind(i));
		}
		has_text_above_value |= starts_with_text && has_typed_value;
	}
	return has_text_above_value;
}

static void
copy_first_row(const CandidateSchema *schema, Reader *reader,
			   const Batch *batch, FirstRow *row)
{
	RawRecord record = reader_get_raw_record(reader, 0);

	row->record = pg_any_to_server(pnstrdup(record.data, record.length),
								   (int) record.length, PG_UTF8);
	row->values = palloc(batch->ncolumns * sizeof(char *));
	row->body = palloc0(batch->ncolumns * sizeof(ColumnStatistics));
	for (int i = 0; i < batch->ncolumns; i++)
		row->values[i] =
			is_hive_column(schema, i) ? "" : copy_batch_text(batch, i, 0);
}

static bool
has_text(const FirstRow *row, int column)
{
	return get_class_kind(classify_string(row->values[column])) == KIND_TEXT;
}

/*
 * Reads the first row of "file", and the statistics of the others.  Returns
 * false as soon as each of the row's texts is in a column of text.
 */
static bool
read_first_row(const ForeignServer *server, const CandidateSchema *schema,
			   int file, FirstRow *row)
{
	Reader *reader = create_file_reader(server, schema, file);
	bool is_candidate = false;
	const Batch *batch;

	while ((batch = reader_next_batch(reader)) != nullptr)
	{
		int start = row->record == nullptr;

		if (row->record == nullptr)
			copy_first_row(schema, reader, batch, row);
		is_candidate = false;
		for (int i = 0; i < batch->ncolumns; i++)
		{
			ColumnVector texts = slice_vector(batch->columns[i], start);

			column_statistics_add(&row->body[i], &texts,
								  batch->positions + start,
								  batch->nrows - start);
			is_candidate |= has_text(row, i) &&
							get_column_kind(&row->body[i]) != KIND_TEXT;
		}
		if (!is_candidate)
			break;
	}
	reader_end(reader);
	return is_candidate;
}

/* Returns true for a text that often stands for a missing value. */
static bool
is_placeholder(const char *text)
{
	static const char *const words[] = {
		"unknown", "none", "missing", "pending", "tbd",	  "tba",   "nil",
		"n.a.",	   "n/d",  "null",	  "no data", "error", "never", "invalid"};

	return text[strspn(text, " -?.*")] == '\0' || text[0] == '#' ||
		   matches_any_word(text, strlen(text), words, lengthof(words));
}

/* Returns "text" without its enclosing brackets, or nullptr if it has none. */
static char *
strip_brackets(const char *text)
{
	size_t length = strlen(text);

	if ((text[0] == '(' && text[length - 1] == ')') ||
		(text[0] == '[' && text[length - 1] == ']'))
		return pnstrdup(text + 1, length - 2);
	return nullptr;
}

/* Returns true for a unit of one letter, which may also be a size or code. */
static bool
is_unit_letter(const char *text)
{
	const char *inner = strip_brackets(text);

	if (inner != nullptr)
		text = inner;
	return strlen(text) == 1 && strchr("ghlms", text[0]) != nullptr;
}

/* Returns true for a longer unit, a date format or the name of a data type. */
static bool
is_unit(const char *text)
{
	static const char *const words[] = {
		"%",	 "mm",		"cm",	  "km",		 "kg",	   "ms",   "min",
		"ml",	 "degc",	"deg c",  "degf",	 "deg f",  "hpa",  "kpa",
		"kw",	 "kwh",		"m/s",	  "km/h",	 "$",	   "usd",  "eur",
		"gbp",	 "pcs",		"unit",	  "units",	 "count",  "utc",  "int",
		"float", "integer", "number", "numeric", "double", "date", "years",
		"days",	 "percent", "meters", "seconds"};
	const char *inner = strip_brackets(text);

	/* "(D)", "[x]", "(none)" and "(5)" are values. */
	if (inner != nullptr)
	{
		if (strlen(inner) > 1 && !is_placeholder(inner) &&
			classify_string(inner) == VALUE_OTHER)
			return true;
		text = inner;
	}
	return strstr(text, "yyyy") != nullptr ||
		   strstr(text, "YYYY") != nullptr ||
		   matches_any_word(text, strlen(text), words, lengthof(words));
}

typedef enum RowRole
{
	ROLE_DATA,
	ROLE_AMBIGUOUS,
	ROLE_HEADER
} RowRole;

static RowRole
get_row_role(const TableProfile *profile, const FirstRow *row)
{
	int column_count = list_length(profile->schema->columns);
	int mismatch_count = 0; /* of texts in typed columns */
	int unit_count = 0;
	int unit_letter_count = 0;
	bool has_placeholder = false;
	bool has_text_value = false;

	for (int i = 0; i < column_count; i++)
	{
		if (!has_text(row, i))
			continue;
		if (!is_typed_kind(get_column_kind(&row->body[i])))
		{
			has_text_value = true;
			continue;
		}
		/* The user has chosen how to read this column. */
		if (profile->overrides[i] != nullptr &&
			TypeCategory(
				typenameTypeId(nullptr, profile->overrides[i]->typeName)) ==
				TYPCATEGORY_STRING)
			continue;
		mismatch_count++;
		unit_count += is_unit(row->values[i]);
		unit_letter_count += is_unit_letter(row->values[i]);
		has_placeholder |= is_placeholder(row->values[i]) ||
						   classify_string(row->values[i]) == VALUE_CODE;
	}
	if (unit_letter_count > 1 && !has_text_value)
		unit_count += unit_letter_count;
	if (mismatch_count == 0 || (column_count == 1 && unit_count == 0))
		return ROLE_DATA;
	if (has_placeholder)
		return unit_count > 1 ? ROLE_HEADER : ROLE_AMBIGUOUS;
	return unit_count > 0 && (mismatch_count > 1 || !has_text_value)
			   ? ROLE_HEADER
			   : ROLE_AMBIGUOUS;
}

void
detect_second_header(const ForeignServer *server, bool can_ask,
					 TableProfile *profile)
{
	CandidateSchema *schema = profile->schema;
	uint64 position = profile->scan.rows->first_position;
	FirstRow row = {};
	const char *path;
	RowRole role;

	if (get_option_value(schema->options, "second_header") != nullptr ||
		!could_have_second_header(profile) ||
		!read_first_row(server, schema, POSITION_FILE(position), &row))
		return;
	path = get_file_path(schema->files, POSITION_FILE(position));
	role = get_row_role(profile, &row);
	if (role == ROLE_AMBIGUOUS && can_ask)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg(
				"the row below the header could be data or a second header"),
			errdetail("It has text in a column that is otherwise typed."),
			errhint(
				"Set the option \"second_header\" to %s to skip it, or \"header\" to true to read it as data.",
				quote_literal_cstr(row.record)),
			errcontext_file(path, POSITION_LINE(position), nullptr));
	if (role != ROLE_HEADER)
		return;

	schema->options =
		append_option(schema->options, "second_header", row.record);
	profile->scan = run_profile_scan(server, schema);
	ereport(
		NOTICE, errmsg("skipping the second header row of \"%s\"", path),
		errdetail("Line " INT64_FORMAT ": %s", POSITION_LINE(position),
				  row.record),
		errhint(
			"If it is data, declare its columns as text in the argument \"columns\"."));
}
