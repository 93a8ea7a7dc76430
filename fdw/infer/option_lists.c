/*
 * option_lists.c
 *	  Reads and modifies lists of options (DefElem nodes).
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "nodes/makefuncs.h"

#include "fdw/infer/option_lists.h"

const char *
get_option_value(List *options, const char *name)
{
	ListCell *cell;

	foreach(cell, options)
	{
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) == 0)
			return defGetString(lfirst(cell));
	}
	return NULL;
}

List *
append_option(List *options, const char *name, const char *value)
{
	return lappend(
		list_copy(options),
		makeDefElem(pstrdup(name), (Node *) makeString(pstrdup(value)), -1));
}

List *
remove_option(List *options, const char *name)
{
	List *rest = NIL;
	ListCell *cell;

	foreach(cell, options)
	{
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) != 0)
			rest = lappend(rest, lfirst(cell));
	}
	return rest;
}

List *
append_option_if_unset(List *options, const char *name, const char *value)
{
	if (value == NULL || get_option_value(options, name) != NULL)
		return options;
	return append_option(options, name, value);
}
