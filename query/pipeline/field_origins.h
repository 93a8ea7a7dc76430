/*
 * field_origins.h
 *	  Detects absent optional columns through views and parent tables.
 */
#ifndef ROWNUM_PIPELINE_FIELD_ORIGINS_H
#define ROWNUM_PIPELINE_FIELD_ORIGINS_H

#include "nodes/execnodes.h"
#include "nodes/parsenodes.h"

/*
 * Appends a bytea output to a rewritten query: the origins of the NULLs in
 * optional columns that "expression" is computed from.  Returns false, and
 * leaves the query unchanged, if it uses no optional column.
 */
extern bool add_field_origins_output(Query *query, Expr *expression);

typedef struct OriginResolver OriginResolver;

/*
 * Returns a resolver that lasts as long as the running query, which
 * "estate" identifies to get_statement_file_list().
 */
extern OriginResolver *create_origin_resolver(EState *estate);

/*
 * Returns true if the column of any origin in "origins", the "length" bytes of
 * an origins output, is missing from its file.  Raises an error if the file
 * is unknown, and the column is missing from any file of its table.
 */
extern bool has_absent_field(OriginResolver *resolver, const char *origins,
							 size_t length);

#endif /* ROWNUM_PIPELINE_FIELD_ORIGINS_H */
