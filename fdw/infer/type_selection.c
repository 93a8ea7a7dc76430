/*
 * type_selection.c
 *	  Selects column types and table options from the statistics of all
 *	  columns.
 *
 * A column whose values all belong to one type category is a candidate.  The
 * candidates together determine the table's number separators and date order.
 * Each then gets the narrowest type that holds its values under those options,
 * or text.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/lsyscache.h"

#include "fdw/infer/locale_selection.h"
#include "fdw/infer/type_selection.h"

static Oid
select_number_type(const TypeSelection *selection,
				   const TypeCandidate *candidate)
{
	ValueClassSet invalid =
		candidate->seen & ~get_valid_number_classes(selection->inference,
													selection->decimal,
													selection->group);
	ValueClassSet non_integer =
		CLASS_BIT(VALUE_NOT_FINITE) |
		CLASS_BIT(selection->decimal == DECIMAL_POINT ? VALUE_AMBIGUOUS_POINT
													  : VALUE_AMBIGUOUS_COMMA);

	/* Hive partition values are machine-written, without thousands separators.
	 */
	if (candidate->column->is_hive_partition &&
		selection->group == GROUP_POINT)
		invalid |= candidate->seen & CLASS_BIT(VALUE_AMBIGUOUS_POINT);
	if (invalid != 0)
		return fall_back_to_text(
			selection, candidate, invalid,
			"the table's numbers differ in their separators",
			"The options \"decimal\" and \"thousands\" set "
			"the separators.");
	if ((candidate->seen & non_integer) ||
		(candidate->statistics->traits & TRAIT_NOT_BIGINT))
		return NUMERICOID;
	return INT8OID;
}

static Oid
select_date_type(const TypeSelection *selection,
				 const TypeCandidate *candidate)
{
	DayMonthOrder order = selection->inference->date_order;
	uint32 traits = candidate->statistics->traits;
	ValueClassSet invalid =
		candidate->seen &
		((order != DAY_FIRST ? CLASS_BIT(VALUE_DAY_FIRST) : 0) |
		 (order != MONTH_FIRST ? CLASS_BIT(VALUE_MONTH_FIRST) : 0));

	if (has_ambiguous_years(selection, candidate))
		return fall_back_to_text(
			selection, candidate, DATES, "some of its years have two digits",
			"Set the option \"date_order\" to read them as 1970 "
			"to 2069.");
	if (invalid != 0)
		return fall_back_to_text(
			selection, candidate, invalid,
			"the table's dates differ in the order of day and month", NULL);
	if ((traits & TRAIT_ZONE) && (traits & TRAIT_NO_ZONE))
		return fall_back_to_text(
			selection, candidate, DATES, "only some of its times have a zone",
			"Declare it as timestamptz to read the others in the "
			"session's time zone.");
	if (traits & TRAIT_ROUNDED)
		ereport(
			NOTICE,
			errmsg("rounding the times of column \"%s\" to microseconds",
				   candidate->column->name),
			errhint(
				"To keep every digit, declare it as text in the argument \"columns\"."));
	if (traits & TRAIT_ZONE)
		return TIMESTAMPTZOID;
	return traits & TRAIT_TIME ? TIMESTAMPOID : DATEOID;
}

static Oid
select_narrowest_type(const TypeSelection *selection,
					  const TypeCandidate *candidate)
{
	switch (candidate->category)
	{
		case NUMBERS:
			return select_number_type(selection, candidate);
		case DATES:
			return select_date_type(selection, candidate);
		case BOOLEANS:
			return BOOLOID;
		case UUIDS:
			return UUIDOID;
		case LSNS:
			return PG_LSNOID;
		default:
			return TEXTOID;
	}
}

/* The statistics do not distinguish quoted markers, so force_null is set. */
static void
select_null_options(InferredColumn *column)
{
	const ClassCounter *classes = column->statistics->classes;
	bool typed = TypeCategory(column->type) != TYPCATEGORY_STRING &&
				 !column_statistics_is_text(column->statistics);

	column->null = typed && classes[VALUE_MARKER].count > 0
					   ? pstrdup(classes[VALUE_MARKER].text)
					   : NULL;
	column->force_null =
		column->null != NULL || (typed && classes[VALUE_EMPTY].count > 0);
}

/* Selects the options for signs and times that the column's type accepts. */
static void
select_format_options(InferredColumn *column)
{
	switch (getBaseType(column->type))
	{
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case FLOAT4OID:
		case FLOAT8OID:
		case NUMERICOID:
			column->negative_format = get_negative_format(column->statistics);
			break;
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			column->has_dotted_times =
				(column->statistics->traits & TRAIT_DOTTED_TIME) != 0;
			break;
		default:
			break;
	}
}

/* Selects the options that rewrite fields, which a Hive column has none of. */
static void
select_field_options(InferredColumn *column)
{
	uint32 traits = column->statistics->traits;

	if (column->is_hive_partition)
		return;
	column->null_zero_dates =
		(traits & TRAIT_ZERO_DATE) &&
		TypeCategory(column->type) == TYPCATEGORY_DATETIME &&
		!column_statistics_is_text(column->statistics);

	/* Among other formulas, ="a" is data. */
	column->unwrap_formulas =
		(traits & TRAIT_STRING_FORMULA) && !(traits & TRAIT_OTHER_FORMULA);
}

void
select_column_types(TypeInference *inference)
{
	TypeSelection selection = {
		.inference = inference,
		.candidates = palloc(inference->ncolumns * sizeof(TypeCandidate)),
		.is_order_specified = inference->date_order != DAY_MONTH_UNKNOWN};

	selection.end = selection.candidates + inference->ncolumns;
	for (int i = 0; i < inference->ncolumns; i++)
		selection.candidates[i] =
			make_type_candidate(&selection, &inference->columns[i]);

	selection.decimal = select_decimal_separator(&selection);
	selection.group = select_group_separator(&selection);
	if (!selection.is_order_specified)
		inference->date_order = select_date_order(&selection);

	for (TypeCandidate *c = selection.candidates; c < selection.end; c++)
	{
		if (!OidIsValid(c->column->type))
			c->column->type = select_narrowest_type(&selection, c);
		select_null_options(c->column);
		select_format_options(c->column);
		select_field_options(c->column);
	}
	if (selection.decimal != DECIMAL_POINT)
		inference->decimal = decimal_separators[selection.decimal];
	if (selection.group != GROUP_NONE)
		inference->thousands = group_separators[selection.group];
}
