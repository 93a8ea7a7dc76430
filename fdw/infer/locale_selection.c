/*
 * locale_selection.c
 *	  Selects a table's number separators and its order of day and month.
 */
#include "postgres.h"

#include "fdw/infer/locale_selection.h"

ValueClassSet
get_valid_number_classes(const TypeInference *inference,
						 DecimalSeparator decimal, GroupSeparator group)
{
	const char *thousands =
		inference->thousands ? inference->thousands : group_separators[group];
	ValueClassSet classes =
		CLASS_BIT(VALUE_INTEGER) | CLASS_BIT(VALUE_NOT_FINITE) |
		CLASS_BIT(NUMBER_VALUE_CLASS(decimal, GROUP_NONE)) |
		CLASS_BIT(NUMBER_VALUE_CLASS(DECIMAL_NONE, group)) |
		CLASS_BIT(NUMBER_VALUE_CLASS(decimal, group));

	if (strcmp(decimal_separators[decimal], thousands) == 0 ||
		(group != GROUP_NONE &&
		 strcmp(group_separators[group], thousands) != 0) ||
		(inference->decimal != NULL &&
		 strcmp(decimal_separators[decimal], inference->decimal) != 0))
		return 0;
	if (decimal == DECIMAL_POINT || group == GROUP_POINT)
		classes |= CLASS_BIT(VALUE_AMBIGUOUS_POINT);
	if (decimal == DECIMAL_COMMA || group == GROUP_COMMA)
		classes |= CLASS_BIT(VALUE_AMBIGUOUS_COMMA);
	if (group == GROUP_POINT)
		classes |= CLASS_BIT(VALUE_DOTTED_QUAD);
	return classes;
}

static bool
allows_decimal(const TypeInference *inference, ValueClassSet seen,
			   DecimalSeparator decimal)
{
	for (GroupSeparator group = GROUP_NONE; group < NUM_GROUP_SEPARATORS;
		 group++)
		if ((seen & ~get_valid_number_classes(inference, decimal, group)) == 0)
			return true;
	return false;
}

/*
 * Returns true if a mostly numeric column has decimal commas.  That indicates
 * the file's locale even if the column is text, as with a totals row.
 */
static bool
has_decimal_commas(const TypeSelection *selection)
{
	const ValueClassSet commas = CLASS_RANGE(
		NUMBER_VALUE_CLASS(DECIMAL_COMMA, GROUP_NONE),
		NUMBER_VALUE_CLASS(DECIMAL_COMMA, NUM_GROUP_SEPARATORS - 1));

	for (const TypeCandidate *c = selection->candidates; c < selection->end;
		 c++)
		if ((c->seen & commas) &&
			count_values(c->statistics, c->seen & NUMBERS) >=
				count_values(c->statistics, c->seen & ~NUMBERS))
			return true;
	return false;
}

DecimalSeparator
select_decimal_separator(const TypeSelection *selection)
{
	const TypeInference *inference = selection->inference;
	bool semicolons = inference->has_semicolon_delimiter;
	ValueClassSet ambiguous = CLASS_BIT(VALUE_AMBIGUOUS_COMMA) |
							  (semicolons || has_decimal_commas(selection)
								   ? CLASS_BIT(VALUE_AMBIGUOUS_POINT)
								   : 0);
	const TypeCandidate *undecided = NULL;
	bool needs_point =
		!allows_decimal(inference, CLASS_BIT(VALUE_INTEGER), DECIMAL_COMMA);
	bool needs_comma =
		!allows_decimal(inference, CLASS_BIT(VALUE_INTEGER), DECIMAL_POINT);

	for (const TypeCandidate *c = selection->candidates; c < selection->end;
		 c++)
	{
		bool point = allows_decimal(inference, c->seen, DECIMAL_POINT);
		bool comma = allows_decimal(inference, c->seen, DECIMAL_COMMA);

		if (c->category != NUMBERS)
			continue;
		needs_point |= point && !comma;
		needs_comma |= comma && !point;
		if ((inference->mixed_delimiters || (point && comma)) &&
			(c->seen & ambiguous) && undecided == NULL)
			undecided = c;
	}

	/* Files with different delimiters may come from different locales. */
	if (needs_point != needs_comma &&
		(undecided == NULL || !inference->mixed_delimiters ||
		 inference->decimal != NULL || inference->thousands != NULL))
		return needs_point ? DECIMAL_POINT : DECIMAL_COMMA;
	if (undecided != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("decimal separator is not known for column \"%s\"",
					   undecided->column->name),
				errdetail_first_value(selection, undecided, ambiguous),
				errhint("Set the option \"decimal\" to '.' or ','."));
	return needs_comma && semicolons ? DECIMAL_COMMA : DECIMAL_POINT;
}

GroupSeparator
select_group_separator(const TypeSelection *selection)
{
	GroupSeparator best = GROUP_NONE;
	int best_count = 0;

	for (GroupSeparator group = GROUP_NONE; group < NUM_GROUP_SEPARATORS;
		 group++)
	{
		ValueClassSet valid = get_valid_number_classes(
			selection->inference, selection->decimal, group);
		int count = 0;

		for (const TypeCandidate *c = selection->candidates;
			 c < selection->end; c++)
			count += c->category == NUMBERS && (c->seen & ~valid) == 0;
		if (count > best_count)
		{
			best = group;
			best_count = count;
		}
	}
	return best;
}

bool
has_ambiguous_years(const TypeSelection *selection,
					const TypeCandidate *candidate)
{
	return (candidate->statistics->traits & TRAIT_SHORT_YEAR) &&
		   !selection->is_order_specified &&
		   !OidIsValid(candidate->column->type);
}

DayMonthOrder
select_date_order(const TypeSelection *selection)
{
	const ValueClassSet both =
		CLASS_BIT(VALUE_DAY_FIRST) | CLASS_BIT(VALUE_MONTH_FIRST);
	const TypeCandidate *undecided = NULL;
	ValueClassSet seen = 0;

	for (const TypeCandidate *c = selection->candidates; c < selection->end;
		 c++)
	{
		if (c->category != DATES || (c->seen & both) == both ||
			has_ambiguous_years(selection, c))
			continue;
		seen |= c->seen & both;
		if (undecided == NULL && (c->seen & ~CLASS_BIT(VALUE_DATE)))
			undecided = c;
	}

	if (seen == CLASS_BIT(VALUE_DAY_FIRST))
		return DAY_FIRST;
	if (seen == CLASS_BIT(VALUE_MONTH_FIRST))
		return MONTH_FIRST;
	if (undecided != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
				seen == both
					? errmsg("columns differ in the order of day and month, "
							 "starting with \"%s\"",
							 undecided->column->name)
					: errmsg("order of day and month is not known for column "
							 "\"%s\"",
							 undecided->column->name),
				errdetail_first_value(selection, undecided,
									  ~CLASS_BIT(VALUE_DATE)),
				errhint("Set the option \"date_order\" to 'dmy' or 'mdy'."));
	return DAY_MONTH_UNKNOWN;
}
