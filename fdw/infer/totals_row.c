/*
 * totals_row.c
 *	  Detects a last row that holds the sums of its columns.
 *
 * The profile scan computes no sums.  It only classifies each file's last row,
 * and a file whose last row could be a total is read again here.
 */
#include "postgres.h"

#include <math.h>

#include "base/position.h"
#include "fdw/convert/normalize.h"
#include "fdw/infer/option_lists.h"
#include "fdw/infer/totals_row.h"

/* Any file of numbers ends in a LABEL_NUMBER, so only short ones are summed.
 */
constexpr int MAX_NUMERIC_FILE_LINES = 10'000;

/* Allows for totals that were computed in double precision. */
constexpr long double RELATIVE_TOLERANCE = 1e-13L;

/* The decimal separator is not known yet, so there is a sum for each. */
static const char decimal_candidates[] = {'.', ','};

/* palloc() guarantees less alignment than long double has by default. */
typedef long double Accumulator pg_attribute_aligned(MAXIMUM_ALIGNOF);

typedef struct ColumnSum
{
	Accumulator sums[lengthof(decimal_candidates)];
	Accumulator magnitudes[lengthof(decimal_candidates)];
	int64 count;
} ColumnSum;

/* Returns the value of a number or amount, ignoring symbols and grouping. */
static long double
parse_amount(const char *text, uint32 length, char decimal)
{
	char plain[NORMALIZED_TEXT_SIZE];
	size_t plain_length = 0;
	bool is_negative = false;

	for (uint32 i = 0; i < length && plain_length < sizeof(plain) - 1; i++)
	{
		bool follows_e = plain_length > 0 && plain[plain_length - 1] == 'e';

		if (is_digit(text[i]) || (follows_e && text[i] == '-'))
			plain[plain_length++] = text[i];
		else if (text[i] == decimal)
			plain[plain_length++] = '.';
		else if ((text[i] | ' ') == 'e' && plain_length > 0)
			plain[plain_length++] = 'e';
		else if (text[i] == '-' || text[i] == '(' ||
				 (length - i >= 3 && memcmp(text + i, u8"\u2212", 3) == 0))
			is_negative = true;
	}
	plain[plain_length] = '\0';
	return strtold(plain, nullptr) * (is_negative ? -1 : 1);
}

/* Returns the kind of a value, and adds it to "sum" if it is a number. */
static ValueKind
add_to_sum(ColumnSum *sum, const ColumnVector *texts, int row)
{
	const char *text = DatumGetPointer(texts->values[row]);
	uint32 traits = 0;
	ValueClass value_class;

	if (texts->nulls[row])
		return KIND_NULL;
	value_class = classify_column_value(text, texts->lengths[row], &traits);
	if (value_class == VALUE_NOT_FINITE)
		return KIND_NULL;
	if (value_class != VALUE_AMOUNT &&
		get_class_kind(value_class) != KIND_NUMBER)
		return get_class_kind(value_class);
	for (size_t i = 0; i < lengthof(decimal_candidates); i++)
	{
		long double value =
			parse_amount(text, texts->lengths[row], decimal_candidates[i]);

		sum->sums[i] += value;
		sum->magnitudes[i] += fabsl(value);
	}
	sum->count++;
	return KIND_NUMBER;
}

static bool
are_equal_sums(const ColumnSum *left, const ColumnSum *right)
{
	for (size_t i = 0; i < lengthof(decimal_candidates); i++)
		if (fabsl(left->sums[i] - right->sums[i]) <=
			Min(left->magnitudes[i] * RELATIVE_TOLERANCE, 0.001L))
			return true;
	return false;
}

/*
 * Returns true if the numbers of "row" equal "sums".  The weaker its label,
 * the more rows and columns must match: 1, 2, 3 is no total.
 */
static bool
matches_sums(const CandidateSchema *schema, const Batch *batch, int row,
			 RowLabel label, const ColumnSum *sums)
{
	int min_row_count = label == LABEL_TOTAL	 ? 1
						: label == LABEL_MISSING ? 2
												 : 3;
	int match_count = 0;

	for (int i = 0; i < batch->ncolumns; i++)
	{
		ColumnSum total = {};
		ValueKind kind = add_to_sum(&total, &batch->columns[i], row);

		if (kind == KIND_NULL || is_hive_column(schema, i) ||
			(kind == KIND_TEXT && label == LABEL_TOTAL))
			continue;
		if (kind != KIND_NUMBER || !are_equal_sums(&sums[i], &total))
			return false;
		match_count +=
			sums[i].count >= min_row_count && sums[i].magnitudes[0] > 0;
	}
	return match_count >= (label == LABEL_NUMBER ? 2 : 1);
}

/*
 * Returns the first non-empty field of a file's last row if that row holds the
 * sums of the others, and no other is labelled like it.  Otherwise nullptr.
 */
static char *
verify_totals_row(const ForeignServer *server, const TableProfile *profile,
				  int file)
{
	LastRow last_row = profile->scan.rows->last_rows[file];
	Reader *reader = create_file_reader(server, profile->schema, file);
	ColumnSum *sums =
		palloc0(list_length(profile->schema->columns) * sizeof(ColumnSum));
	char *label = nullptr;
	bool is_done = false;
	const Batch *batch;

	while (!is_done && (batch = reader_next_batch(reader)) != nullptr)
		for (int row = 0; row < batch->nrows && !is_done; row++)
		{
			bool is_last =
				POSITION_LINE(batch->positions[row]) == last_row.line;

			if (is_last && matches_sums(profile->schema, batch, row,
										last_row.label, sums))
				label =
					copy_batch_text(batch, find_label_column(batch, row), row);
			is_done = is_last || (last_row.label != LABEL_NUMBER &&
								  get_row_label(batch, row) == last_row.label);
			for (int i = 0; i < batch->ncolumns; i++)
				add_to_sum(&sums[i], &batch->columns[i], row);
		}
	reader_end(reader);
	pfree(sums);
	return label;
}

static void
warn_of_totals_row(const TableProfile *profile, uint64 position)
{
	ereport(WARNING, errmsg("a row appears to contain totals"),
			errdetail("It is in file \"%s\", line " INT64_FORMAT
					  ", and is read like any other row.",
					  reader_get_path(profile->scan.reader, position),
					  POSITION_LINE(position)),
			errhint("Remove it from the file, or exclude it with WHERE."));
}

/*
 * Sets "footer" if every file that ends in a label such as "Total" has sums
 * there.  One that does not shows that the label can be data.
 */
static void
skip_labelled_totals(const ForeignServer *server, TableProfile *profile)
{
	const RowSummary *rows = profile->scan.rows;
	CandidateSchema schema = *profile->schema;
	const char *footer = nullptr;
	int footer_file = 0;
	ProfileScan scan;

	for (int file = rows->file_count - 1; file >= 0; file--)
	{
		if (rows->last_rows[file].label != LABEL_TOTAL)
			continue;
		footer = verify_totals_row(server, profile, file);
		footer_file = file;
		if (footer == nullptr)
			break;
	}
	if (footer == nullptr)
		return;
	schema.options = append_option(schema.options, "footer", footer);
	scan = run_profile_scan(server, &schema);

	/* The option compares the field before trimming and NULL markers. */
	if (scan.rows->last_rows[footer_file].line ==
		rows->last_rows[footer_file].line)
		return;
	profile->schema->options = schema.options;
	profile->scan = scan;
	ereport(NOTICE,
			errmsg("skipping the totals row of \"%s\"",
				   get_file_path(schema.files, footer_file)),
			errdetail("Line " INT64_FORMAT
					  " is labelled \"%s\", and has the sums of its columns.",
					  rows->last_rows[footer_file].line, footer));
}

/* Returns the position of a totals row that is read as data, or NO_POSITION.
 */
static uint64
find_remaining_totals(const ForeignServer *server, const TableProfile *profile)
{
	const RowSummary *rows = profile->scan.rows;
	bool has_verified = false;

	if (rows->totals_position != NO_POSITION)
		return rows->totals_position;
	for (int file = 0; file < rows->file_count; file++)
	{
		LastRow row = rows->last_rows[file];

		if (row.label == LABEL_TOTAL)
			return POSITION_MAKE(file, row.line);

		/* Files of one table are alike, so reading one again is enough. */
		if (has_verified || row.label == LABEL_OTHER ||
			(row.label == LABEL_NUMBER && row.line > MAX_NUMERIC_FILE_LINES))
			continue;
		if (verify_totals_row(server, profile, file) != nullptr)
			return POSITION_MAKE(file, row.line);
		has_verified = true;
	}
	return NO_POSITION;
}

void
detect_totals_row(const ForeignServer *server, TableProfile *profile)
{
	uint64 position;

	if (get_option_value(profile->schema->options, "footer") == nullptr)
		skip_labelled_totals(server, profile);
	position = find_remaining_totals(server, profile);
	if (position != NO_POSITION)
		warn_of_totals_row(profile, position);
}
