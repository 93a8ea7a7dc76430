/*
 * program.h
 *	  Process initialization and exit status.
 */
#ifndef ROWNUM_VERIFY_CLIENT_PROGRAM_H
#define ROWNUM_VERIFY_CLIENT_PROGRAM_H

#include "common/logging.h"

#define PROGRAM_NAME "rownum_verify"

typedef enum ExitStatus
{
	EXIT_PASSED = 0,
	EXIT_FAILED = 1,
	EXIT_ERROR = 2
} ExitStatus;

/*
 * Exits with "status", or with EXIT_ERROR if writing standard output failed.
 */
[[noreturn]] extern void exit_program(ExitStatus status);

/*
 * Initializes logging, and makes every exit that bypasses exit_program()
 * return EXIT_ERROR.
 */
extern void initialize_program(const char *argv0);

#endif /* ROWNUM_VERIFY_CLIENT_PROGRAM_H */
