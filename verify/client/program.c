/*
 * program.c
 *	  Process initialization and exit status.
 */
#include "postgres_fe.h"

#include "verify/client/program.h"

static ExitStatus exit_status = EXIT_ERROR;

/*
 * An atexit callback.  PostgreSQL's libraries call exit(1) on errors, which
 * would be read as EXIT_FAILED.
 */
static void
override_exit_status(void)
{
	if (fflush(stdout) != 0 || ferror(stdout))
	{
		pg_log_error("could not write to standard output: %m");
		exit_status = EXIT_ERROR;
	}
	_Exit(exit_status);
}

void
exit_program(ExitStatus status)
{
	exit_status = status;
	exit(status);
}

void
initialize_program(const char *argv0)
{
	pg_logging_init(argv0);
	atexit(override_exit_status);
}
