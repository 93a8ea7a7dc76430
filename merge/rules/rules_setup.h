/*
 * rules_setup.h
 *	  Builds the MergeRules of a call from its arguments, and describes them.
 */
#ifndef ROWNUM_RULES_RULES_SETUP_H
#define ROWNUM_RULES_RULES_SETUP_H

#include "merge/rules/merge_options.h"
#include "query/pipeline/pipeline.h"

typedef struct MergeRules MergeRules;

/*
 * Pairs the columns of "target" and "batch", requests the key and latest_by
 * columns from "batch", and adds the sort keys to "spec".  Opens no file.
 *
 * If relation_input_has_several_files(), a key's rows are ordered by file
 * first, and each file's rows form a separate change.
 */
extern MergeRules *merge_rules_create(Relation target, RelationInput *batch,
									  const MergeOptions *options,
									  EngineSpec *spec);

/*
 * Makes merge_rules_apply_change() set target column "attnum".  Returns false
 * if no batch column is paired with it.
 */
extern bool merge_rules_request_column(MergeRules *rules, AttrNumber attnum);

/*
 * Opens the batch, and decides which rows the engine must keep.  Call it after
 * the last merge_rules_request_column() and before load_relation_inputs().
 */
extern void merge_rules_open_batch(MergeRules *rules);

/* Returns the key's target attnums, in the order of the spec's keys. */
extern List *merge_rules_get_key(const MergeRules *rules);

/* Returns the index in an EngineRow of key column "key_index". */
extern int merge_rules_get_key_column(const MergeRules *rules, int key_index);

/*
 * Returns the target attnums of latest_by, or NIL if target rows are not
 * compared with batch rows.
 */
extern List *merge_rules_get_compared_columns(const MergeRules *rules);

/* Returns true if deleted_when calls a function that is not immutable. */
extern bool merge_rules_may_read_target(const MergeRules *rules);

/* Returns true if latest_by is NULL or names only key columns. */
extern bool merge_rules_input_order_decides(const MergeRules *rules);

/* These return true if latest_by has a metadata column of that kind. */
extern bool merge_rules_orders_by_file(const MergeRules *rules);
extern bool merge_rules_orders_by_line(const MergeRules *rules);

/*
 * Returns true if a metadata column is paired with a target column or named in
 * an argument.
 */
extern bool merge_rules_reads_file_metadata(const MergeRules *rules);

/*
 * Returns the target column that no batch column fills and that a field with
 * this header text would, or InvalidAttrNumber.
 */
extern AttrNumber merge_rules_find_unfilled_column(const MergeRules *rules,
												   const char *header_text);

/* Returns false if merge_rules_add_superseded_row() would ignore every row. */
extern bool merge_rules_needs_superseded_rows(const MergeRules *rules);

#endif /* ROWNUM_RULES_RULES_SETUP_H */
