/*
 * arguments.c
 *	  Parses and validates the command line.
 */
#include "postgres_fe.h"

#include "getopt_long.h"

#include "verify/client/arguments.h"
#include "verify/client/program.h"

const char *const argument_names[NUM_ARGUMENTS] = {
	[ARG_SOURCE] = "source",
	[ARG_TARGET] = "target",
	[ARG_BATCH] = "batch",
	[ARG_RESULT] = "result",
	[ARG_PARTITION_BY] = "partition_by",
	[ARG_ORDER_BY] = "order_by",
	[ARG_TOP] = "top",
	[ARG_NUMBER_COLUMN] = "number_column",
	[ARG_KEY] = "key",
	[ARG_LATEST_BY] = "latest_by",
	[ARG_OLDER] = "older",
	[ARG_DELETED_WHEN] = "deleted_when",
	[ARG_ORDERING] = "ordering"};

#define COMMON_ARGUMENTS                                                      \
	(ARGUMENT_BIT(ARG_RESULT) | ARGUMENT_BIT(ARG_ORDERING))

static const Subcommand commands[] = {
	{.name = "numbered",
	 .first = ARG_SOURCE,
	 .positional = ARGUMENT_BIT(ARG_SOURCE),
	 .mandatory = ARGUMENT_BIT(ARG_PARTITION_BY) | ARGUMENT_BIT(ARG_ORDER_BY),
	 .optional = COMMON_ARGUMENTS | ARGUMENT_BIT(ARG_TOP) |
				 ARGUMENT_BIT(ARG_NUMBER_COLUMN)},
	{.name = "latest",
	 .first = ARG_SOURCE,
	 .positional = ARGUMENT_BIT(ARG_SOURCE),
	 .mandatory = ARGUMENT_BIT(ARG_KEY),
	 .optional = COMMON_ARGUMENTS | ARGUMENT_BIT(ARG_LATEST_BY)},
	{.name = "merged",
	 .first = ARG_TARGET,
	 .positional = ARGUMENT_BIT(ARG_TARGET) | ARGUMENT_BIT(ARG_BATCH),
	 .mandatory = ARGUMENT_BIT(ARG_KEY),
	 .optional = COMMON_ARGUMENTS | ARGUMENT_BIT(ARG_LATEST_BY) |
				 ARGUMENT_BIT(ARG_OLDER) | ARGUMENT_BIT(ARG_DELETED_WHEN)}};

/* What getopt_long() returns for the flags that have no letter */
enum
{
	FLAG_ARGUMENT = 256,								/* plus an Argument */
	FLAG_TABLE_OPTIONS = FLAG_ARGUMENT + NUM_ARGUMENTS, /* likewise */
	FLAG_COLUMNS = FLAG_TABLE_OPTIONS + NUM_RELATIONS,
	FLAG_NO_TIES,
	FLAG_HELP
};

static const struct option flags[] = {
	{"source", required_argument, NULL, FLAG_ARGUMENT + ARG_SOURCE},
	{"target", required_argument, NULL, FLAG_ARGUMENT + ARG_TARGET},
	{"batch", required_argument, NULL, FLAG_ARGUMENT + ARG_BATCH},
	{"result", required_argument, NULL, FLAG_ARGUMENT + ARG_RESULT},
	{"partition-by", required_argument, NULL,
	 FLAG_ARGUMENT + ARG_PARTITION_BY},
	{"order-by", required_argument, NULL, FLAG_ARGUMENT + ARG_ORDER_BY},
	{"top", required_argument, NULL, FLAG_ARGUMENT + ARG_TOP},
	{"number-column", required_argument, NULL,
	 FLAG_ARGUMENT + ARG_NUMBER_COLUMN},
	{"key", required_argument, NULL, FLAG_ARGUMENT + ARG_KEY},
	{"latest-by", required_argument, NULL, FLAG_ARGUMENT + ARG_LATEST_BY},
	{"older", required_argument, NULL, FLAG_ARGUMENT + ARG_OLDER},
	{"deleted-when", required_argument, NULL,
	 FLAG_ARGUMENT + ARG_DELETED_WHEN},
	{"ordering", required_argument, NULL, FLAG_ARGUMENT + ARG_ORDERING},
	{"source-options", required_argument, NULL,
	 FLAG_TABLE_OPTIONS + ARG_SOURCE},
	{"target-options", required_argument, NULL,
	 FLAG_TABLE_OPTIONS + ARG_TARGET},
	{"batch-options", required_argument, NULL, FLAG_TABLE_OPTIONS + ARG_BATCH},
	{"result-options", required_argument, NULL,
	 FLAG_TABLE_OPTIONS + ARG_RESULT},
	{"columns", required_argument, NULL, FLAG_COLUMNS},
	{"no-ties", no_argument, NULL, FLAG_NO_TIES},
	{"dbname", required_argument, NULL, 'd'},
	{"host", required_argument, NULL, 'h'},
	{"port", required_argument, NULL, 'p'},
	{"username", required_argument, NULL, 'U'},
	{"no-password", no_argument, NULL, 'w'},
	{"password", no_argument, NULL, 'W'},
	{"version", no_argument, NULL, 'V'},
	{"help", no_argument, NULL, FLAG_HELP},
	{NULL, 0, NULL, 0}};

/* clang-format off */
static const char help[] =
	PROGRAM_NAME " checks a numbering, a deduplication or a merge against\n"
	"PostgreSQL's own ROW_NUMBER(), and prints TAP.\n"
	"\n"
	"Usage:\n"
	"  " PROGRAM_NAME " [OPTION]... numbered SOURCE --partition-by=LIST --order-by=LIST\n"
	"  " PROGRAM_NAME " [OPTION]... latest SOURCE --key=LIST [--latest-by=LIST]\n"
	"  " PROGRAM_NAME " [OPTION]... merged TARGET BATCH --key=LIST [--latest-by=LIST]\n"
	"\n"
	"SOURCE, TARGET, BATCH and RESULT are tables, or paths on the server if they\n"
	"start with \"/\". The first three can be given as --source, --target and --batch.\n"
	"\n"
	"Options:\n"
	"      --result=RESULT        relation to check (default: rownum's own result)\n"
	"      --ordering=RULES       \"postgres\" (default), \"spark\" or \"duckdb\";\n"
	"                             \"spark\" also reads paths in Spark's CSV dialect\n"
	"      --no-ties              fail if ties make the result nondeterministic\n"
	"  -V, --version              output version information, then exit\n"
	"  -?, --help                 show this help, then exit\n"
	"\n"
	"Options for numbered:\n"
	"      --top=N                the result has the first N rows of each partition\n"
	"      --number-column=NAME   its row number column (default: \"row_number\")\n"
	"\n"
	"Options for latest and merged:\n"
	"      --latest-by=LIST       columns that order a key's rows (default: input order)\n"
	"\n"
	"Options for merged:\n"
	"      --older=ACTION         for batch rows older than the target's:\n"
	"                             \"replace\" (default) or \"skip\"\n"
	"      --deleted-when=EXPR    which batch rows delete their key\n"
	"\n"
	"Options for paths:\n"
	"      --columns=LIST         types for SOURCE or TARGET, as \"zip text, ...\";\n"
	"                             BATCH and RESULT are read with its types\n"
	"      --source-options=JSON  table options, as '{\"delimiter\": \";\"}'\n"
	"      --target-options=JSON\n"
	"      --batch-options=JSON\n"
	"      --result-options=JSON\n"
	"\n"
	"Connection options:\n"
	"  -d, --dbname=DBNAME        database name or connection string\n"
	"  -h, --host=HOSTNAME        database server host or socket directory\n"
	"  -p, --port=PORT            database server port\n"
	"  -U, --username=USERNAME    database user name\n"
	"  -w, --no-password          never prompt for password\n"
	"  -W, --password             force password prompt\n"
	"\n"
	"Exit status: 0 if all checks pass, 1 if a check fails, 2 on an error.\n";
/* clang-format on */

[[noreturn]] static void
suggest_help(void)
{
	pg_log_error_hint("Try \"%s --help\" for more information.", PROGRAM_NAME);
	exit_program(EXIT_ERROR);
}

#define usage_error(...) (pg_log_error(__VA_ARGS__), suggest_help())

static const char *
get_flag_name(int code)
{
	const struct option *flag = flags;

	while (flag->val != code)
		flag++;
	return flag->name;
}

/*
 * Stores optarg.  Rejects a repeated option, which would silently change the
 * check.
 */
static void
set_option_once(const char **setting, int code)
{
	if (*setting != NULL)
		usage_error("option --%s is given twice", get_flag_name(code));
	*setting = optarg;
}

static void
apply_flag(ClientRequest *request, int code)
{
	switch (code)
	{
		case 'd':
			request->connection.dbname = optarg;
			break;
		case 'h':
			request->connection.pghost = optarg;
			break;
		case 'p':
			request->connection.pgport = optarg;
			break;
		case 'U':
			request->connection.pguser = optarg;
			break;
		case 'w':
			request->connection.prompt_password = TRI_NO;
			break;
		case 'W':
			request->connection.prompt_password = TRI_YES;
			break;
		case 'V':
			puts(PROGRAM_NAME " (rownum) " ROWNUM_VERSION);
			exit_program(EXIT_PASSED);
		case FLAG_HELP:
			fputs(help, stdout);
			exit_program(EXIT_PASSED);
		case FLAG_NO_TIES:
			request->no_ties = true;
			break;
		case FLAG_COLUMNS:
			set_option_once(&request->columns, code);
			break;
		default:
			if (code >= FLAG_TABLE_OPTIONS)
				set_option_once(
					&request->table_options[code - FLAG_TABLE_OPTIONS], code);
			else if (code >= FLAG_ARGUMENT)
				set_option_once(&request->arguments[code - FLAG_ARGUMENT],
								code);
			else
				suggest_help(); /* getopt_long() printed the error */
	}
}

static const Subcommand *
find_command(const char *name)
{
	if (name == NULL)
		usage_error("no subcommand given");
	for (size_t i = 0; i < lengthof(commands); i++)
	{
		if (strcmp(name, commands[i].name) == 0)
			return &commands[i];
	}
	usage_error("unknown subcommand \"%s\"", name);
}

/*
 * Assigns "operands", which is NULL-terminated, to the positional relations.
 */
static void
parse_relations(ClientRequest *request, char **operands)
{
	for (int i = 0; i < NUM_RELATIONS; i++)
	{
		if (!(request->command->positional & ARGUMENT_BIT(i)) ||
			request->arguments[i] != NULL)
			continue;
		if (*operands == NULL)
			usage_error("no %s given", argument_names[i]);
		request->arguments[i] = *operands++;
	}
	if (*operands != NULL)
		usage_error("too many command-line arguments (first is \"%s\")",
					*operands);
}

bool
is_server_path(const char *name)
{
	return name != NULL && name[0] == '/';
}

static void
require_path(const ClientRequest *request, ClientArgument relation, int code)
{
	if (!is_server_path(request->arguments[relation]))
		usage_error("option --%s needs a path as %s", get_flag_name(code),
					argument_names[relation]);
}

static void
reject_unused_flags(const ClientRequest *request)
{
	const Subcommand *command = request->command;
	unsigned int known =
		command->positional | command->mandatory | command->optional;

	for (int i = 0; i < NUM_ARGUMENTS; i++)
	{
		if (request->arguments[i] != NULL && !(known & ARGUMENT_BIT(i)))
			usage_error("option --%s does not apply to \"%s\"",
						get_flag_name(FLAG_ARGUMENT + i), command->name);
	}
	for (int i = 0; i < NUM_RELATIONS; i++)
	{
		if (request->table_options[i] != NULL)
			require_path(request, i, FLAG_TABLE_OPTIONS + i);
	}
	if (request->columns != NULL)
		require_path(request, command->first, FLAG_COLUMNS);
}

const char *
get_number_column(const ClientRequest *request)
{
	const char *name = request->arguments[ARG_NUMBER_COLUMN];

	if (!(request->command->optional & ARGUMENT_BIT(ARG_NUMBER_COLUMN)))
		return NULL;
	return name != NULL ? name : "row_number";
}

ClientRequest
parse_command_line(int argc, char **argv)
{
	/* libpq treats an empty name as unset, and uses the environment. */
	ClientRequest request = {.connection.dbname = ""};
	int code;

	/* To getopt_long(), "?" means an error. */
	if (argc > 1 && strcmp(argv[1], "-?") == 0)
		apply_flag(&request, FLAG_HELP);
	while ((code = getopt_long(argc, argv, "d:h:p:U:VwW", flags, NULL)) != -1)
		apply_flag(&request, code);

	request.command = find_command(argv[optind]);
	parse_relations(&request, &argv[optind + 1]);
	reject_unused_flags(&request);
	return request;
}
