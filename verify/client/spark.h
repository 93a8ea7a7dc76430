/*
 * spark.h
 *	  Spark's CSV dialect, for --ordering spark.
 */
#ifndef ROWNUM_VERIFY_CLIENT_SPARK_H
#define ROWNUM_VERIFY_CLIENT_SPARK_H

#include "verify/client/arguments.h"

/* Returns true if the request has --ordering spark. */
extern bool is_spark_ordering(const ClientRequest *request);

/* Adds Spark's defaults to the table options of each path argument. */
extern void add_spark_options(ClientRequest *request);

/*
 * Returns true if the result's option "header" is false or, if that is unset,
 * at most half of the first line's fields name a column of "template_table" or
 * the number column.  Letter case and punctuation are ignored.
 */
extern bool is_headerless_result(const ClientRequest *request,
								 const char *template_table);

/*
 * Creates "table", which binds "columns" to the result's fields by position.
 */
extern void attach_headerless_result(const ClientRequest *request,
									 const char *table, const char *columns);

#endif /* ROWNUM_VERIFY_CLIENT_SPARK_H */
