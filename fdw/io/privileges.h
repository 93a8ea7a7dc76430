/*
 * privileges.h
 *	  Checks that the current user may define a table or a server.
 */
#ifndef ROWNUM_IO_PRIVILEGES_H
#define ROWNUM_IO_PRIVILEGES_H

#include "fdw/options/options.h"

/*
 * Parses a table's list of DefElems, and raises an error unless its byte
 * source lets the current user set them.  The server is unknown here, and its
 * options can change, so list_files() checks the path against them.
 */
extern TableOptions *validate_table_options(List *list);

/* Raises an error unless the current user may set these server options. */
extern void validate_server_options(List *list);

/*
 * Like get_table_options(), for a table that does not exist.  Raises an error
 * unless the current user could create it.  The caller fills in the columns.
 */
extern TableOptions *parse_proposed_table_options(const ForeignServer *server,
												  List *list);

#endif /* ROWNUM_IO_PRIVILEGES_H */
