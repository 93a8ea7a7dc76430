/*
 * rules.h
 *	  Resolves the merge action for each key of a batch.
 *
 * The engine returns each key's latest batch row, and then any superseded rows
 * that the rules need.  The caller loads them as the current change, finds the
 * key's row in the target, and calls merge_rules_resolve_action().  The arrays
 * "values" and "nulls" always have the target's layout.
 */
#ifndef ROWNUM_RULES_RULES_H
#define ROWNUM_RULES_RULES_H

#include "merge/rules/rules_setup.h"

typedef enum MergeRowAction
{
	ROW_ACTION_APPLY, /* add the row, or replace the target's */
	ROW_ACTION_DELETE,
	ROW_ACTION_STALE /* the target's row is newer, and stays */
} MergeRowAction;

/*
 * Starts a new current change with a copy of "latest_row".  The copy and all
 * values derived from it are valid until the next call.
 */
extern void merge_rules_set_latest_row(MergeRules *rules,
									   const EngineRow *latest_row);

/*
 * Takes the next row that the engine returns for the current change.  Raises
 * an error for a deletion that is superseded only because of a NULL.  Returns
 * true if merge_rules_apply_change() depends on the row.
 */
extern bool merge_rules_add_superseded_row(MergeRules *rules,
										   const EngineRow *row);

/*
 * Returns the action for the current change, given the key's target row or
 * tombstone.  "values" and "nulls" are NULL if it has neither.  Under
 * OLDER_ERROR, a stale change raises an error.
 */
extern MergeRowAction merge_rules_resolve_action(MergeRules *rules,
												 const Datum *values,
												 const bool *nulls);

/*
 * Applies the change to a row, which is the target's if "has_row" and all NULL
 * otherwise.  Returns the columns that the latest row's file lacks and that
 * have no earlier value; it leaves those NULL.
 */
extern const Bitmapset *merge_rules_apply_change(MergeRules *rules,
												 bool has_row, Datum *values,
												 bool *nulls);

/*
 * Sets only the key and the compared columns of latest_by from the current
 * change.  These are already cast, so this cannot fail.
 */
extern void merge_rules_get_tombstone_columns(const MergeRules *rules,
											  Datum *values, bool *nulls);

/*
 * Raises the error for a current key that has several target rows.
 * "second_row" describes the location of the second.
 */
extern void merge_rules_report_duplicate(const MergeRules *rules,
										 const char *second_row);

#endif /* ROWNUM_RULES_RULES_H */
