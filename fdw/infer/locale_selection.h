/*
 * locale_selection.h
 *	  Selects a table's number separators and its order of day and month.
 */
#ifndef ROWNUM_INFER_LOCALE_SELECTION_H
#define ROWNUM_INFER_LOCALE_SELECTION_H

#include "fdw/infer/type_candidate.h"

/*
 * Returns the classes that are valid with these separators, or the empty set
 * if the separators conflict with each other or with the user's options.
 */
extern ValueClassSet get_valid_number_classes(const TypeInference *inference,
											  DecimalSeparator decimal,
											  GroupSeparator group);

/* Returns the decimal separator, or raises an error if it is ambiguous. */
extern DecimalSeparator
select_decimal_separator(const TypeSelection *selection);

/*
 * Returns the separator that suits the most columns; GROUP_NONE wins a tie.
 * selection->decimal must be set.
 */
extern GroupSeparator select_group_separator(const TypeSelection *selection);

/*
 * Returns true for dates such as 03/04/05, which have three interpretations,
 * unless the user specified the order or the column's type.
 */
extern bool has_ambiguous_years(const TypeSelection *selection,
								const TypeCandidate *candidate);

/*
 * Returns the order that the dates need, or DAY_MONTH_UNKNOWN if they need
 * none.  Raises an error if it is ambiguous.
 */
extern DayMonthOrder select_date_order(const TypeSelection *selection);

#endif /* ROWNUM_INFER_LOCALE_SELECTION_H */
