/*
 * staging_table.c
 *	  A tuplestore that SQL can read as an ephemeral named relation.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "merge/apply/staging_table.h"

StagingTable *
staging_table_create(int ncolumns)
{
	StagingTable *staging = palloc(sizeof(StagingTable));

	staging->columns = CreateTemplateTupleDesc(ncolumns);
	staging->rows = tuplestore_begin_heap(false, false, work_mem);
	staging->values = palloc0(ncolumns * sizeof(Datum));
	staging->nulls = palloc0(ncolumns * sizeof(bool));
	return staging;
}

void
staging_table_define_column(StagingTable *staging, int column, Oid type)
{
	Assert(column >= 0 && column < staging->columns->natts);
	TupleDescInitEntry(staging->columns, (AttrNumber) (column + 1),
					   psprintf("c%d", column), type, -1, 0);
}

void
staging_table_copy_column(StagingTable *staging, int column,
						  Form_pg_attribute attribute_template)
{
	Form_pg_attribute attribute = TupleDescAttr(staging->columns, column);

	staging_table_define_column(staging, column, attribute_template->atttypid);
	attribute->atttypmod = attribute_template->atttypmod;
	attribute->attcollation = attribute_template->attcollation;
}

void
staging_table_append(StagingTable *staging)
{
	tuplestore_putvalues(staging->rows, staging->columns, staging->values,
						 staging->nulls);
}

int64
staging_table_count_rows(const StagingTable *staging)
{
	return tuplestore_tuple_count(staging->rows);
}

void
staging_table_register(StagingTable *staging, const char *name,
					   int64 row_estimate)
{
	EphemeralNamedRelation relation =
		palloc0(sizeof(EphemeralNamedRelationData));

	relation->md.name = pstrdup(name);
	relation->md.tupdesc = staging->columns;
	relation->md.enrtype = ENR_NAMED_TUPLESTORE;
	relation->md.enrtuples = (double) row_estimate;
	relation->reldata = staging->rows;
	SPI_unregister_relation(name);
	SPI_register_relation(relation);
}

SPIPlanPtr
prepare_serial_plan(const char *sql)
{
	SPIPlanPtr plan = SPI_prepare(sql, 0, NULL);

	if (plan == NULL)
		elog(ERROR, "could not prepare \"%s\": %s", sql,
			 SPI_result_code_string(SPI_result));
	return plan;
}
