/*
 * type_candidate.h
 *	  Determines the type category of one column from its statistics.
 */
#ifndef ROWNUM_INFER_TYPE_CANDIDATE_H
#define ROWNUM_INFER_TYPE_CANDIDATE_H

#include "fdw/infer/type_inference.h"

/* A bit mask of ValueClasses */
typedef uint64 ValueClassSet;

static_assert(NUM_VALUE_CLASSES < 64, "a ValueClassSet must fit in a uint64");

#define CLASS_BIT(value_class) (UINT64CONST(1) << (value_class))
#define CLASS_RANGE(first, last) (CLASS_BIT((last) + 1) - CLASS_BIT(first))

#define NUMBERS CLASS_RANGE(VALUE_INTEGER, VALUE_NOT_FINITE)
#define DATES CLASS_RANGE(VALUE_DATE, VALUE_AMBIGUOUS_ORDER)
#define BOOLEANS CLASS_RANGE(VALUE_BOOLEAN, VALUE_LETTER_F)
#define UUIDS CLASS_BIT(VALUE_UUID)
#define LSNS (CLASS_BIT(VALUE_LSN) | CLASS_BIT(VALUE_AMBIGUOUS_LSN))
#define SPACE_GROUPED_INTEGERS                                                \
	(CLASS_BIT(NUMBER_VALUE_CLASS(DECIMAL_NONE, GROUP_SPACE)) |               \
	 CLASS_BIT(NUMBER_VALUE_CLASS(DECIMAL_NONE, GROUP_NO_BREAK_SPACE)) |      \
	 CLASS_BIT(NUMBER_VALUE_CLASS(DECIMAL_NONE, GROUP_NARROW_SPACE)))

typedef struct TypeCandidate
{
	InferredColumn *column;
	const ColumnStatistics *statistics;
	ValueClassSet seen;		/* the classes of its non-NULL values */
	ValueClassSet category; /* empty if the column is not a candidate */
} TypeCandidate;

typedef struct TypeSelection
{
	TypeInference *inference;
	TypeCandidate *candidates;
	TypeCandidate *end;
	DecimalSeparator decimal;
	GroupSeparator group;
	bool is_order_specified;
} TypeSelection;

/* Returns the number of values that belong to one of "classes". */
extern uint64 count_values(const ColumnStatistics *statistics,
						   ValueClassSet classes);

/* Adds an errdetail() with the first value of one of "classes". */
extern int errdetail_first_value(const TypeSelection *selection,
								 const TypeCandidate *candidate,
								 ValueClassSet classes);

/* Warns that the column is text because of "reason", and returns TEXTOID. */
extern Oid fall_back_to_text(const TypeSelection *selection,
							 const TypeCandidate *candidate,
							 ValueClassSet conflicting, const char *reason,
							 const char *hint);

/* Returns the only format of the column's signs, or NEGATIVE_UNSET. */
extern NegativeFormat get_negative_format(const ColumnStatistics *statistics);

/*
 * Determines the value classes and type category of "column".  Warns of a text
 * column that the user may expect to be typed.
 */
extern TypeCandidate make_type_candidate(const TypeSelection *selection,
										 InferredColumn *column);

#endif /* ROWNUM_INFER_TYPE_CANDIDATE_H */
