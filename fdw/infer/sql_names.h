/*
 * sql_names.h
 *	  Derives unique SQL identifiers from header names and file names.
 */
#ifndef ROWNUM_INFER_SQL_NAMES_H
#define ROWNUM_INFER_SQL_NAMES_H

#include "nodes/pg_list.h"
#include "utils/hsearch.h"

/* Returns "text" in lower snake case, truncated to fit an identifier. */
extern char *make_sql_name(const char *text);

/*
 * Returns a distinct SQL name for each C string in "texts".  A duplicate gets
 * a numeric suffix, as does a system column's name if "are_columns" is true.
 * An empty name becomes "fallback" with its position as the suffix.
 */
extern List *make_unique_names(List *texts, const char *fallback,
							   bool are_columns);

/* Creates a hash table whose entries start with a char[NAMEDATALEN] key. */
extern HTAB *create_name_table(Size entry_size);

#endif /* ROWNUM_INFER_SQL_NAMES_H */
