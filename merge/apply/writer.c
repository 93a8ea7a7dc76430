/*
 * writer.c
 *	  Queues the changes to a target, and writes them in one statement.
 *
 * The statement is SQL, so triggers, constraints, defaults, partition routing
 * and policies are PostgreSQL's own.  As it is a single statement, foreign
 * keys among the batch's rows are checked after all are written, and no AFTER
 * trigger moves a row that is still to be written.  Deletions run first and
 * insertions last, so that a unique value can move between keys.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/datum.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "base/catalog.h"
#include "merge/apply/staging_table.h"
#include "merge/apply/target_sql.h"
#include "merge/apply/writer.h"

/* The columns of each staging table */
enum
{
	STAGED_TABLE, /* for an insertion, an index in absent_column_sets */
	STAGED_TID,
	STAGED_VALUES
};

struct TargetWriter
{
	Relation target;
	List *key;
	List *columns;
	MemoryContext memory;

	StagingTable *deletions;
	StagingTable *updates;
	StagingTable *insertions;
	bool *changed; /* for each of the columns: some update changes it */
	List *absent_column_sets; /* distinct Bitmapsets of attnums */
};

static StagingTable *
create_staging_table(Relation target, List *columns)
{
	StagingTable *staging =
		staging_table_create(STAGED_VALUES + list_length(columns));
	ListCell *cell;

	staging_table_define_column(staging, STAGED_TABLE, OIDOID);
	staging_table_define_column(staging, STAGED_TID, TIDOID);
	foreach(cell, columns)
		staging_table_copy_column(
			staging, STAGED_VALUES + foreach_current_index(cell),
			get_relation_attribute(target, lfirst_int(cell)));
	return staging;
}

TargetWriter *
writer_create(Relation target, List *key, List *columns)
{
	TargetWriter *writer = palloc0(sizeof(TargetWriter));

	writer->target = target;
	writer->key = key;
	writer->columns = columns;
	writer->memory = CurrentMemoryContext;
	writer->deletions = create_staging_table(target, key);
	writer->updates = create_staging_table(target, columns);
	writer->insertions = create_staging_table(target, columns);
	writer->changed = palloc0(list_length(columns) * sizeof(bool));
	return writer;
}

static void
append_row(StagingTable *staging, List *columns, TargetRowId row_id,
		   const Datum *values, const bool *nulls)
{
	ListCell *cell;

	staging->values[STAGED_TABLE] = ObjectIdGetDatum(row_id.table);
	staging->values[STAGED_TID] = PointerGetDatum(&row_id.tid);
	foreach(cell, columns)
	{
		int to = STAGED_VALUES + foreach_current_index(cell);

		staging->values[to] = values[lfirst_int(cell) - 1];
		staging->nulls[to] = nulls[lfirst_int(cell) - 1];
	}
	staging_table_append(staging);
	staging->values[STAGED_TID] = (Datum) 0;
}

void
writer_delete_row(TargetWriter *writer, TargetRowId row_id,
				  const Datum *values, const bool *nulls)
{
	append_row(writer->deletions, writer->key, row_id, values, nulls);
}

/* Compares bytes, since 1.0 equals 1.00 and json has no equality operator. */
bool
writer_detect_changes(TargetWriter *writer, const Datum *values,
					  const bool *nulls, const Datum *old_values,
					  const bool *old_nulls)
{
	bool differ = false;
	ListCell *cell;

	foreach(cell, writer->columns)
	{
		bool *changed = &writer->changed[foreach_current_index(cell)];
		int index = lfirst_int(cell) - 1;
		Form_pg_attribute column =
			get_relation_attribute(writer->target, index + 1);

		if (differ && *changed)
			continue;
		if (nulls[index] != old_nulls[index] ||
			(!nulls[index] &&
			 !datum_image_eq(values[index], old_values[index],
							 column->attbyval, column->attlen)))
			differ = *changed = true;
	}
	return differ;
}

void
writer_update_row(TargetWriter *writer, TargetRowId row_id,
				  const Datum *values, const bool *nulls)
{
	append_row(writer->updates, writer->columns, row_id, values, nulls);
}

void
writer_insert_row(TargetWriter *writer, const Datum *values, const bool *nulls,
				  const Bitmapset *absent)
{
	int set_index = 0;

	while (set_index < list_length(writer->absent_column_sets) &&
		   !bms_equal(list_nth(writer->absent_column_sets, set_index), absent))
		set_index++;
	if (set_index == list_length(writer->absent_column_sets))
	{
		MemoryContext old = MemoryContextSwitchTo(writer->memory);

		writer->absent_column_sets =
			lappend(writer->absent_column_sets, bms_copy(absent));
		MemoryContextSwitchTo(old);
	}
	append_row(writer->insertions, writer->columns,
			   (TargetRowId){.table = (Oid) set_index}, values, nulls);
}

/*
 * Registers "staging" as "name", and returns its join condition.
 *
 * In a single table a TID scan is fastest, and the planner chooses it for an
 * estimate of one row.  With partitions it would probe each of them, so the
 * planner gets a real estimate, and the key for pruning or an index scan.
 */
static char *
format_join_condition(const TargetWriter *writer, StagingTable *staging,
					  const char *name)
{
	char *same_row = psprintf("t.tableoid OPERATOR(pg_catalog.=) s.c%d AND "
							  "t.ctid OPERATOR(pg_catalog.=) s.c%d",
							  STAGED_TABLE, STAGED_TID);
	int *key_columns = palloc(list_length(writer->key) * sizeof(int));

	if (!writer->target->rd_rel->relhassubclass)
	{
		staging_table_register(staging, name, 1);
		return same_row;
	}
	staging_table_register(
		staging, name,
		estimate_key_join_rows(writer->target, writer->key,
							   staging_table_count_rows(staging)));
	for (int i = 0; i < list_length(writer->key); i++)
		key_columns[i] = STAGED_VALUES + i;
	return psprintf(
		"%s AND %s", same_row,
		format_key_condition(writer->target, writer->key, key_columns));
}

static char *
format_delete(const TargetWriter *writer)
{
	return psprintf(
		"DELETE FROM %s t USING deletions s WHERE %s",
		format_relation_sql(RelationGetRelid(writer->target)),
		format_join_condition(writer, writer->deletions, "deletions"));
}

static char *
format_update(const TargetWriter *writer)
{
	StringInfoData set;
	ListCell *cell;

	initStringInfo(&set);
	foreach(cell, writer->columns)
		if (writer->changed[foreach_current_index(cell)])
			appendStringInfo(
				&set, "%s%s = s.c%d", set.len > 0 ? ", " : "",
				format_target_column(writer->target, lfirst_int(cell)),
				STAGED_VALUES + foreach_current_index(cell));
	return psprintf("UPDATE %s t SET %s FROM updates s WHERE %s",
					format_relation_sql(RelationGetRelid(writer->target)),
					set.data,
					format_join_condition(writer, writer->updates, "updates"));
}

static char *
format_insert(const TargetWriter *writer, int set_index)
{
	StringInfoData names;
	StringInfoData values;
	ListCell *cell;

	initStringInfo(&names);
	initStringInfo(&values);
	foreach(cell, writer->columns)
	{
		const char *comma = names.len > 0 ? ", " : "";

		if (bms_is_member(lfirst_int(cell),
						  list_nth(writer->absent_column_sets, set_index)))
			continue;
		appendStringInfo(
			&names, "%s%s", comma,
			format_target_column(writer->target, lfirst_int(cell)));
		appendStringInfo(&values, "%sc%d", comma,
						 STAGED_VALUES + foreach_current_index(cell));
	}
	staging_table_register(writer->insertions, "insertions",
						   staging_table_count_rows(writer->insertions));
	return psprintf("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s "
					"FROM insertions WHERE c%d OPERATOR(pg_catalog.=) '%d'",
					format_relation_sql(RelationGetRelid(writer->target)),
					names.data, values.data, STAGED_TABLE, set_index);
}

/* Runs the commands in order, and adds the rows of each to its count. */
static void
run_commands(List *commands, List *counts)
{
	StringInfoData with;
	StringInfoData select;
	ListCell *cell;

	initStringInfo(&with);
	initStringInfo(&select);
	foreach(cell, commands)
	{
		int number = foreach_current_index(cell);
		const char *comma = number > 0 ? ", " : "";

		appendStringInfo(&with, "%sw%d AS (%s RETURNING 1)", comma, number,
						 (char *) lfirst(cell));
		appendStringInfo(&select, "%s(SELECT pg_catalog.count(*) FROM w%d)",
						 comma, number);
	}
	SPI_execute_plan(prepare_serial_plan(psprintf("WITH %s SELECT %s",
												  with.data, select.data)),
					 NULL, NULL, false, 0);
	foreach(cell, counts)
	{
		bool isnull;

		*(int64 *) lfirst(cell) += DatumGetInt64(
			SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc,
						  foreach_current_index(cell) + 1, &isnull));
	}
}

/* As in MERGE, a row that the user sees but may not change is an error. */
static void
check_policies(const TargetWriter *writer, const StagingTable *staging,
			   int64 written, const char *command)
{
	if (written < staging_table_count_rows(staging) &&
		check_enable_rls(RelationGetRelid(writer->target), InvalidOid,
						 false) == RLS_ENABLED)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg(
				"target row violates row-level security policy for table \"%s\"",
				RelationGetRelationName(writer->target)),
			errdetail("%s affected %lld of its %lld rows.", command,
					  (long long) written,
					  (long long) staging_table_count_rows(staging)));
}

void
writer_finish(TargetWriter *writer, MergeCounts *counts)
{
	List *commands = NIL;
	List *totals = NIL;

	if (staging_table_count_rows(writer->deletions) > 0)
	{
		commands = lappend(commands, format_delete(writer));
		totals = lappend(totals, &counts->of[MERGE_COUNT_DELETED]);
	}
	if (staging_table_count_rows(writer->updates) > 0)
	{
		commands = lappend(commands, format_update(writer));
		totals = lappend(totals, &counts->of[MERGE_COUNT_UPDATED]);
	}
	for (int set_index = 0;
		 set_index < list_length(writer->absent_column_sets); set_index++)
	{
		commands = lappend(commands, format_insert(writer, set_index));
		totals = lappend(totals, &counts->of[MERGE_COUNT_INSERTED]);
	}
	if (commands != NIL)
		run_commands(commands, totals);
	check_policies(writer, writer->deletions, counts->of[MERGE_COUNT_DELETED],
				   "DELETE");
	check_policies(writer, writer->updates, counts->of[MERGE_COUNT_UPDATED],
				   "UPDATE");
	tuplestore_end(writer->deletions->rows);
	tuplestore_end(writer->updates->rows);
	tuplestore_end(writer->insertions->rows);
}
