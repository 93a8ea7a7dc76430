/*
 * sql_text.c
 *	  Primitives for generating SQL.
 */
#include "postgres.h"

#include "verify/sql_text.h"

void
append_list_item(StringInfo list, const char *item)
{
	if (list->data == NULL)
		initStringInfo(list);
	appendStringInfo(list, "%s%s", list->len > 0 ? ", " : "", item);
}
