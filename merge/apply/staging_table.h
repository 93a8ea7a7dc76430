/*
 * staging_table.h
 *	  A tuplestore that SQL can read as an ephemeral named relation.
 *
 * The columns are named c0, c1 and so on.
 */
#ifndef ROWNUM_APPLY_STAGING_TABLE_H
#define ROWNUM_APPLY_STAGING_TABLE_H

#include "executor/spi.h"
#include "utils/tuplestore.h"

typedef struct StagingTable
{
	TupleDesc columns;
	Tuplestorestate *rows;

	/* The row that staging_table_append() adds */
	Datum *values;
	bool *nulls;
} StagingTable;

/*
 * Returns an empty table.  The caller defines each column, and finally calls
 * tuplestore_end() on "rows".
 */
extern StagingTable *staging_table_create(int ncolumns);

/* Gives the zero-based "column" a type with no modifier. */
extern void staging_table_define_column(StagingTable *staging, int column,
										Oid type);

/* Gives "column" the type, modifier and collation of another attribute. */
extern void staging_table_copy_column(StagingTable *staging, int column,
									  Form_pg_attribute attribute_template);

/* Appends the row in staging->values and staging->nulls. */
extern void staging_table_append(StagingTable *staging);

/* Returns the number of rows in the table. */
extern int64 staging_table_count_rows(const StagingTable *staging);

/*
 * Registers the table with the current SPI connection as "name", replacing any
 * relation of that name.  The planner assumes "row_estimate" rows.
 */
extern void staging_table_register(StagingTable *staging, const char *name,
								   int64 row_estimate);

/*
 * Prepares "sql" with SPI.  The plan is not parallel, since parallel mode
 * forbids locking rows while a cursor is read.
 */
extern SPIPlanPtr prepare_serial_plan(const char *sql);

#endif /* ROWNUM_APPLY_STAGING_TABLE_H */
