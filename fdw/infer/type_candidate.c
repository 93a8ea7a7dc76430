/*
 * type_candidate.c
 *	  Determines the type category of one column from its statistics.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "port/pg_bitutils.h"

#include "fdw/infer/time_pattern.h"
#include "fdw/infer/type_candidate.h"

uint64
count_values(const ColumnStatistics *statistics, ValueClassSet classes)
{
	uint64 count = 0;

	for (int value_class = 0; value_class < NUM_VALUE_CLASSES; value_class++)
		if (classes & CLASS_BIT(value_class))
			count += statistics->classes[value_class].count;
	return count;
}

int
errdetail_first_value(const TypeSelection *selection,
					  const TypeCandidate *candidate, ValueClassSet classes)
{
	const TypeInference *inference = selection->inference;
	const ClassCounter *first = NULL;

	for (int value_class = 0; value_class < NUM_VALUE_CLASSES; value_class++)
	{
		const ClassCounter *counter =
			&candidate->statistics->classes[value_class];

		if ((classes & candidate->seen & CLASS_BIT(value_class)) &&
			(first == NULL || counter->position < first->position))
			first = counter;
	}
	if (first == NULL)
		return 0;
	return errdetail(
		"It has \"%s\" in %s.", first->text,
		inference->describe_position(first->position, inference->argument));
}

Oid
fall_back_to_text(const TypeSelection *selection,
				  const TypeCandidate *candidate, ValueClassSet conflicting,
				  const char *reason, const char *hint)
{
	ereport(WARNING,
			errmsg("column \"%s\" is inferred as text because %s",
				   candidate->column->name, reason),
			errdetail_first_value(selection, candidate, conflicting),
			hint != NULL ? errhint("%s", hint) : 0);
	return TEXTOID;
}

/* Returns the type category with the most values, or the empty set. */
static ValueClassSet
get_dominant_category(const TypeCandidate *candidate)
{
	static const ValueClassSet categories[] = {NUMBERS, DATES, BOOLEANS, UUIDS,
											   LSNS};
	ValueClassSet category = 0;
	ValueClassSet in_category;

	for (size_t i = 0; i < lengthof(categories); i++)
		if (count_values(candidate->statistics, categories[i]) >
			count_values(candidate->statistics, category))
			category = categories[i];

	/* Without other values, these are IP addresses, names, initials or
	 * fractions. */
	in_category = candidate->seen & category;
	if ((in_category &
		 ~(CLASS_BIT(VALUE_DOTTED_QUAD) | CLASS_BIT(VALUE_NOT_FINITE))) == 0 ||
		in_category == CLASS_BIT(VALUE_AMBIGUOUS_LSN) ||
		in_category == CLASS_BIT(VALUE_LETTER_T) ||
		in_category == CLASS_BIT(VALUE_LETTER_F))
		return 0;
	return category;
}

/* Warns if the first unclassified value of a text column resembles a time. */
static void
warn_of_times_as_text(const TypeSelection *selection, TypeCandidate candidate)
{
	const ClassCounter *other = &candidate.statistics->classes[VALUE_OTHER];

	candidate.seen = CLASS_BIT(VALUE_OTHER);
	if (other->count > 0 && matches_time_pattern(other->text))
		fall_back_to_text(
			selection, &candidate, candidate.seen,
			"its times are in an ambiguous or unrecognized format",
			"Text does not sort in time order. Give its type in the argument \"columns\", or convert it in a view.");
}

/* Warns of a text column that the user may expect to be typed. */
static void
warn_of_text_column(const TypeSelection *selection,
					const TypeCandidate *candidate, ValueClassSet category)
{
	const ColumnStatistics *statistics = candidate->statistics;
	ValueClassSet outliers = candidate->seen & ~category;
	uint64 outlier_count =
		count_values(statistics, outliers & ~CLASS_BIT(VALUE_MARKER));
	uint64 amount_count = statistics->classes[VALUE_AMOUNT].count;

	/* Postal codes are text, although most look like numbers. */
	if (outliers == CLASS_BIT(VALUE_CODE) &&
		strspn(statistics->classes[VALUE_CODE].text, "0=") > 0)
		return;
	if (category != 0 && outliers == CLASS_BIT(VALUE_MARKER))
		fall_back_to_text(selection, candidate, outliers,
						  "it has several different NULL markers", NULL);
	else if (category != 0 && outlier_count <= MAX_OUTLIER_COUNT &&
			 outlier_count <= count_values(statistics, category))
		fall_back_to_text(
			selection, candidate, outliers & ~CLASS_BIT(VALUE_MARKER),
			"a few values do not match the type of the others", NULL);
	else if (amount_count > outlier_count - amount_count)
		fall_back_to_text(selection, candidate, CLASS_BIT(VALUE_AMOUNT),
						  "its amounts have units or symbols", NULL);
	else
		warn_of_times_as_text(selection, *candidate);
}

/*
 * Returns true if all values have the same count of space-separated digit
 * groups and no decimals, as phone numbers do.
 */
static bool
has_uniform_digit_groups(const TypeCandidate *candidate)
{
	return candidate->seen != 0 &&
		   (candidate->seen & ~SPACE_GROUPED_INTEGERS) == 0 &&
		   pg_popcount32(candidate->statistics->traits &
						 TRAIT_SEPARATOR_COUNTS) == 1;
}

NegativeFormat
get_negative_format(const ColumnStatistics *statistics)
{
	for (NegativeFormat format = NEGATIVE_UNICODE_MINUS;
		 format <= NEGATIVE_PARENTHESES; format++)
		if ((statistics->traits & TRAIT_NEGATIVES) == TRAIT_NEGATIVE(format))
			return format;
	return NEGATIVE_UNSET;
}

/*
 * Returns true if the column mixes formats of signs, or has only plain
 * integers, among which (1) could be a footnote and 1990- a range.
 */
static bool
has_ambiguous_signs(const TypeCandidate *candidate)
{
	NegativeFormat format = get_negative_format(candidate->statistics);

	if (format == NEGATIVE_UNSET)
		return (candidate->statistics->traits & TRAIT_NEGATIVES) != 0;
	return format != NEGATIVE_UNICODE_MINUS &&
		   candidate->seen == CLASS_BIT(VALUE_INTEGER);
}

TypeCandidate
make_type_candidate(const TypeSelection *selection, InferredColumn *column)
{
	const ColumnStatistics *statistics = column->statistics;
	TypeCandidate candidate = {.column = column, .statistics = statistics};
	bool is_specified = OidIsValid(column->type);
	TYPCATEGORY type_category = is_specified ? TypeCategory(column->type) : 0;
	ValueClassSet category;

	if (!is_specified && column_statistics_is_text(statistics))
		warn_of_times_as_text(selection, candidate);
	if (type_category == TYPCATEGORY_STRING ||
		column_statistics_is_text(statistics))
		return candidate;
	for (int value_class = 0; value_class < NUM_VALUE_CLASSES; value_class++)
		if (statistics->classes[value_class].count > 0)
			candidate.seen |= CLASS_BIT(value_class);
	candidate.seen &= ~CLASS_BIT(VALUE_EMPTY);
	if (!statistics->mixed_markers)
		candidate.seen &= ~CLASS_BIT(VALUE_MARKER);

	category = get_dominant_category(&candidate);
	if (is_specified)
	{
		candidate.category = type_category == TYPCATEGORY_NUMERIC	 ? NUMBERS
							 : type_category == TYPCATEGORY_DATETIME ? DATES
																	 : 0;
		candidate.seen &= candidate.category;
	}
	else if (column->is_hive_partition &&
			 (count_values(statistics,
						   CLASS_RANGE(VALUE_EMPTY, VALUE_MARKER)) > 0 ||
			  (statistics->traits & TRAIT_ZERO_DATE)))
		candidate.category = 0;
	else if (selection->inference->thousands == nullptr &&
			 has_uniform_digit_groups(&candidate))
		fall_back_to_text(
			selection, &candidate, NUMBERS,
			"its digit groups could be identifiers, such as phone numbers",
			"If they are numbers, give its type in the argument \"columns\".");
	else if ((candidate.seen & ~NUMBERS) == 0 &&
			 has_ambiguous_signs(&candidate))
		fall_back_to_text(
			selection, &candidate, 0,
			"its parentheses or minus signs are ambiguous",
			"If they mark negative numbers in one format, give its type in the argument \"columns\".");
	else if ((candidate.seen & ~category) == 0)
		candidate.category = category;
	else
		warn_of_text_column(selection, &candidate, category);
	return candidate;
}
