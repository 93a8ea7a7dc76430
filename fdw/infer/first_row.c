/*
 * first_row.c
 *	  Decides whether the first row of a table's files is a header.
 *
 * The format's detector guesses from a sample, so that one scan is usually
 * enough.  This file checks the guess against all rows.  The first row is data
 * if at least one column is typed and the row fits every such column.
 */
#include "postgres.h"

#include "base/position.h"
#include "fdw/infer/first_row.h"
#include "fdw/infer/option_lists.h"

constexpr int MIN_HEADING_YEAR = 1800;
constexpr int MAX_HEADING_YEAR = 2100;

typedef enum RowFit
{
	FIT_UNTYPED,  /* no column is typed */
	FIT_NO_VALUE, /* the row has no value in any typed column */
	FIT_MATCH,
	FIT_MISMATCH
} RowFit;

/* Returns true for a column of only initials, or only fractions like 1/2. */
static bool
has_only_ambiguous_values(const ColumnStatistics *statistics)
{
	const ClassCounter *classes = statistics->classes;
	uint64 count = column_statistics_count_values(statistics) -
				   classes[VALUE_MARKER].count;

	return count == classes[VALUE_LETTER_T].count ||
		   count == classes[VALUE_LETTER_F].count ||
		   count == classes[VALUE_AMBIGUOUS_LSN].count;
}

/* Returns the kind of a column below the first rows, or KIND_NULL to ignore
 * it. */
static ValueKind
get_body_kind(const TableProfile *profile, int column)
{
	const CandidateColumn *candidate =
		list_nth(profile->schema->columns, column);
	ValueKind kind = profile->scan.body_kinds[column];

	if (candidate->is_hive_partition ||
		has_only_ambiguous_values(&profile->scan.statistics[column]))
		return KIND_NULL;

	/* Files of a single row have only each other to compare with. */
	if (kind == KIND_NULL && profile->schema->is_header_assumed_absent)
	{
		const RowSummary *rows = profile->scan.rows;

		for (int file = 0; file < rows->file_count; file++)
			if (rows->last_rows[file].line > profile->schema->first_line)
				return KIND_NULL;
		return profile->scan.first_row_kinds[column];
	}
	return kind;
}

static RowFit
compare_first_row(const TableProfile *profile)
{
	RowFit fit = FIT_UNTYPED;
	ListCell *cell;

	foreach(cell, profile->schema->columns)
	{
		const CandidateColumn *column = lfirst(cell);
		int i = foreach_current_index(cell);
		ValueKind body_kind = get_body_kind(profile, i);
		ValueKind kind =
			profile->schema->is_header_assumed_absent
				? profile->scan.first_row_kinds[i]
				: get_class_kind(classify_string(column->header_name));

		if (!is_typed_kind(body_kind))
			continue;
		if (kind == body_kind)
			fit = FIT_MATCH;
		else if (kind != KIND_NULL)
			return FIT_MISMATCH;
		else if (fit == FIT_UNTYPED)
			fit = FIT_NO_VALUE;
	}
	return fit;
}

/* Returns true if "value" is not NULL, and "column" is typed below it. */
static bool
has_typed_value(const TableProfile *profile, int column, const char *value)
{
	return column < list_length(profile->schema->columns) &&
		   is_typed_kind(get_body_kind(profile, column)) &&
		   get_class_kind(classify_string(value)) != KIND_NULL;
}

/* Returns true if "column" has no more integers than there are first rows. */
static bool
has_only_fractions(const TableProfile *profile, int column)
{
	const ColumnStatistics *statistics = &profile->scan.statistics[column];
	uint64 first_row_count = profile->schema->is_header_assumed_absent
								 ? profile->scan.rows->file_count
								 : 0;

	return statistics->classes[VALUE_INTEGER].count <= first_row_count &&
		   column_statistics_count_values(statistics) > 2 * first_row_count;
}

/*
 * Throws if the first row's typed values are all years, consecutive integers,
 * a scale above measurements, or the 0 with which pandas heads a series.
 */
static void
check_numeric_headings(const TableProfile *profile)
{
	const CandidateSchema *schema = profile->schema;
	bool are_years = true;
	bool are_ascending = true;
	bool are_descending = true;
	bool is_scale = true;
	int value_count = 0;
	int64 previous = 0;
	ListCell *cell;

	foreach(cell, schema->first_row)
	{
		int column = foreach_current_index(cell);
		ValueClass value_class = classify_string(lfirst(cell));
		int64 value;

		if (!has_typed_value(profile, column, lfirst(cell)))
			continue;
		if (value_class != VALUE_INTEGER)
			return;
		value = strtoll(lfirst(cell), nullptr, 10);
		are_years &= value >= MIN_HEADING_YEAR && value <= MAX_HEADING_YEAR;
		is_scale &= has_only_fractions(profile, column);
		if (value_count++ > 0)
		{
			is_scale &= value > previous;
			are_ascending &= value > previous && value - 1 == previous;
			are_descending &= value < previous && value + 1 == previous;
		}
		previous = value;
	}
	if (value_count > 0 && are_years)
		report_ambiguous_header(schema->first_path, schema->first_line,
								"Its numbers are all years.");
	if (value_count > 1 && (are_ascending || are_descending))
		report_ambiguous_header(schema->first_path, schema->first_line,
								"Its numbers are consecutive integers.");
	if (value_count > 3 && is_scale)
		report_ambiguous_header(
			schema->first_path, schema->first_line,
			"Its numbers are ascending integers, and those below it have decimals.");
	if (value_count == 1 && previous == 0 &&
		list_length(schema->first_row) == 2 &&
		strcmp(linitial(schema->first_row), "") == 0)
		report_ambiguous_header(schema->first_path, schema->first_line,
								"It has only an empty field and a 0.");
	if (value_count == 1 && previous == 0 && is_scale &&
		list_length(schema->first_row) == 1)
		report_ambiguous_header(
			schema->first_path, schema->first_line,
			"It has only a 0, and the numbers below it have decimals.");
}

/*
 * Returns true if the first row's value in a typed column is of the column's
 * kind, but reads as a name: "inf", or "t" above true and false.
 */
static bool
is_possible_name(const TableProfile *profile, int column, const char *value)
{
	ValueClass value_class = classify_string(value);

	if (value_class == VALUE_LETTER_T || value_class == VALUE_LETTER_F)
		return profile->scan.statistics[column].classes[VALUE_BOOLEAN].count >
			   0;
	return value_class == VALUE_NOT_FINITE;
}

/* Throws if each of the first row's typed values reads as a name. */
static void
check_word_headings(const TableProfile *profile)
{
	const CandidateSchema *schema = profile->schema;
	bool has_name = false;
	ListCell *cell;

	foreach(cell, schema->first_row)
	{
		int column = foreach_current_index(cell);

		if (!has_typed_value(profile, column, lfirst(cell)))
			continue;
		if (!is_possible_name(profile, column, lfirst(cell)))
			return;
		has_name = true;
	}
	if (has_name)
		report_ambiguous_header(schema->first_path, schema->first_line,
								"Its values could all be column names.");
}

static void
verify_absent_header(const TableProfile *profile)
{
	const CandidateSchema *schema = profile->schema;
	RowFit fit = compare_first_row(profile);

	if (fit != FIT_MATCH)
		report_ambiguous_header(
			schema->first_path, schema->first_line,
			fit == FIT_MISMATCH
				? "The first row of a file does not match the types of the other rows."
				: "It has no value in a column of a type other than text.");
	check_numeric_headings(profile);
	check_word_headings(profile);
	ereport(NOTICE, errmsg("reading the first row as data, not as a header"),
			errhint("If it is a header, set the option \"header\" to true."));
}

static void
check_recurrence(const TableProfile *profile)
{
	const CandidateSchema *schema = profile->schema;
	uint64 position = profile->scan.rows->recurrence_position;

	if (position != NO_POSITION)
		report_ambiguous_header(
			schema->first_path, schema->first_line,
			psprintf(
				"All columns are text, and one of its values recurs in file \"%s\", line " INT64_FORMAT
				".",
				reader_get_path(profile->scan.reader, position),
				POSITION_LINE(position)));
}

void
resolve_first_row(const ForeignServer *server, List *overrides,
				  TableProfile *profile)
{
	const CandidateSchema *schema = profile->schema;

	if (!schema->is_header_assumed_absent)
	{
		RowFit fit = compare_first_row(profile);

		if (fit == FIT_UNTYPED)
			check_recurrence(profile);
		if (fit != FIT_MATCH)
			return;
		check_numeric_headings(profile);
		if (schema->titled_file_count > 0)
			report_ambiguous_header(
				schema->first_path, schema->first_line,
				"It matches the types of the other rows, but has titles above it.");

		/* The sample was misleading. */
		*profile = build_table_profile(
			server, overrides,
			append_option(schema->options, "header", "false"));
		profile->schema->is_header_assumed_absent = true;
		profile->scan = run_profile_scan(server, profile->schema);
	}
	verify_absent_header(profile);
}
