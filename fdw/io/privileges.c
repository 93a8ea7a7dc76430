/*
 * privileges.c
 *	  Checks that the current user may define a table or a server.
 */
#include "postgres.h"

#include "catalog/pg_foreign_server.h"
#include "miscadmin.h"
#include "utils/acl.h"

#include "base/compat.h"
#include "fdw/io/privileges.h"
#include "fdw/io/source_registry.h"

TableOptions *
validate_table_options(List *list)
{
	TableOptions *options = parse_table_options(list);

	get_byte_source(select_byte_source(options))
		->check_privileges("filename", options->filename);
	return options;
}

void
validate_server_options(List *list)
{
	TableOptions options = {.directory = parse_server_options(list)};

	if (options.directory != NULL)
		get_byte_source(select_byte_source(&options))
			->check_privileges("directory", options.directory);
}

TableOptions *
parse_proposed_table_options(const ForeignServer *server, List *list)
{
	AclResult usage =
		server_aclcheck(server->serverid, GetUserId(), ACL_USAGE);
	TableOptions *options;

	if (usage != ACLCHECK_OK)
		aclcheck_error(usage, OBJECT_FOREIGN_SERVER, server->servername);
	options = validate_table_options(list);
	options->directory = parse_server_options(server->options);
	options->show_raw = true;
	return options;
}
