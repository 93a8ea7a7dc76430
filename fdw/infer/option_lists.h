/*
 * option_lists.h
 *	  Reads and modifies lists of options (DefElem nodes).
 */
#ifndef ROWNUM_INFER_OPTION_LISTS_H
#define ROWNUM_INFER_OPTION_LISTS_H

#include "nodes/pg_list.h"

/* Returns the value of the option "name", or NULL if it is not set. */
extern const char *get_option_value(List *options, const char *name);

/* Returns a copy of "options" with one more option at the end. */
extern List *append_option(List *options, const char *name, const char *value);

/* The same, but returns "options" if "name" is set or "value" is NULL. */
extern List *append_option_if_unset(List *options, const char *name,
									const char *value);

/* Returns a copy of "options" without the option "name". */
extern List *remove_option(List *options, const char *name);

#endif /* ROWNUM_INFER_OPTION_LISTS_H */
