/*
 * sql_text.h
 *	  Primitives for generating SQL.
 */
#ifndef ROWNUM_VERIFY_SQL_TEXT_H
#define ROWNUM_VERIFY_SQL_TEXT_H

#include "lib/stringinfo.h"

/* These keep generated SQL independent of search_path. */
#define SQL_OPERATOR(name) " OPERATOR(pg_catalog." name ") "
#define SQL_COLLATE_C " COLLATE pg_catalog.\"C\""

/* Appends "item" to a comma-separated "list", which may be all zeros. */
extern void append_list_item(StringInfo list, const char *item);

#endif /* ROWNUM_VERIFY_SQL_TEXT_H */
