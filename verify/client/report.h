/*
 * report.h
 *	  TAP output and server messages.
 */
#ifndef ROWNUM_VERIFY_CLIENT_REPORT_H
#define ROWNUM_VERIFY_CLIENT_REPORT_H

#include "libpq-fe.h"

/* Prints "message" to standard error, with the program name on each line. */
extern void log_server_message(const char *message);

/*
 * Prints "checks" as TAP, and returns true if all pass.  A NULL "ok", which
 * only the check "ties" returns, passes unless "no_ties".
 */
extern bool report_checks(const PGresult *checks, bool no_ties);

#endif /* ROWNUM_VERIFY_CLIENT_REPORT_H */
