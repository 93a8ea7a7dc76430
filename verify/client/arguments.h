/*
 * arguments.h
 *	  The parsed command line.
 */
#ifndef ROWNUM_VERIFY_CLIENT_ARGUMENTS_H
#define ROWNUM_VERIFY_CLIENT_ARGUMENTS_H

#include "fe_utils/connect_utils.h"

/* The arguments of the SQL functions.  Relations come first. */
typedef enum ClientArgument
{
	ARG_SOURCE,
	ARG_TARGET,
	ARG_BATCH,
	ARG_RESULT,
	ARG_PARTITION_BY,
	ARG_ORDER_BY,
	ARG_TOP,
	ARG_NUMBER_COLUMN,
	ARG_KEY,
	ARG_LATEST_BY,
	ARG_OLDER,
	ARG_DELETED_WHEN,
	ARG_ORDERING
} ClientArgument;

#define NUM_RELATIONS (ARG_RESULT + 1)
#define NUM_ARGUMENTS (ARG_ORDERING + 1)

/* The argument sets are masks of ARGUMENT_BIT(). */
typedef struct Subcommand
{
	const char *name;
	ClientArgument first;	 /* the relation whose columns the result has */
	unsigned int positional; /* relations that need no flag */
	unsigned int mandatory;	 /* others that have no default in SQL */
	unsigned int optional;
} Subcommand;

#define ARGUMENT_BIT(argument) (1U << (argument))

typedef struct ClientRequest
{
	const Subcommand *command;
	const char *arguments[NUM_ARGUMENTS];	  /* NULL where not given */
	const char *table_options[NUM_RELATIONS]; /* JSON, or NULL */
	const char *columns; /* types for the first relation */
	bool no_ties;
	ConnParams connection;
} ClientRequest;

extern const char *const argument_names[NUM_ARGUMENTS];

/*
 * Returns the name of the result's row number column, or NULL if the
 * subcommand has none.
 */
extern const char *get_number_column(const ClientRequest *request);

/*
 * Returns the validated request.  Exits after --help, --version or a usage
 * error.
 */
extern ClientRequest parse_command_line(int argc, char **argv);

/* Returns true if "name", which may be NULL, is a path and not a table. */
extern bool is_server_path(const char *name);

#endif /* ROWNUM_VERIFY_CLIENT_ARGUMENTS_H */
