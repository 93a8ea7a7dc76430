/*
 * validator.c
 *	  The foreign data wrapper's option validator.
 */
#include "postgres.h"

#include "access/reloptions.h"
#include "catalog/pg_attribute.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "fmgr.h"

#include "base/compat.h"
#include "fdw/io/privileges.h"
#include "fdw/options/option_parser.h"

PG_FUNCTION_INFO_V1(rownum_fdw_validator);

/* Raises an error for an invalid option, or one that the user may not set. */
Datum
rownum_fdw_validator(PG_FUNCTION_ARGS)
{
	List *list = untransformRelOptions(PG_GETARG_DATUM(0));
	Oid catalog = PG_GETARG_OID(1);

	if (catalog == ForeignTableRelationId)
		validate_table_options(list);
	else if (catalog == AttributeRelationId)
		parse_column_option_list(list);
	else if (catalog == ForeignServerRelationId)
		validate_server_options(list);
	else if (list != NIL)
		find_option(linitial_node(DefElem, list)->defname, catalog);
	PG_RETURN_VOID();
}
