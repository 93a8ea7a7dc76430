/*
 * session.h
 *	  Statement execution on the program's single connection.
 */
#ifndef ROWNUM_VERIFY_CLIENT_SESSION_H
#define ROWNUM_VERIFY_CLIENT_SESSION_H

#include "fe_utils/connect_utils.h"

/* An SQL expression: "name" in lower case, with only its letters and digits */
#define NORMALIZE_NAME(name)                                                  \
	"pg_catalog.lower(pg_catalog.regexp_replace(" name                        \
	", '[^[:alnum:]]', '', 'g'))"

/* Connects and begins the transaction.  Exits on failure. */
extern void session_begin(const ConnParams *connection);

/* Rolls back the transaction and disconnects. */
extern void session_end(void);

/* Executes "sql".  The caller must check and clear the result. */
extern PGresult *session_try_query(const char *sql, int nparams,
								   const char *const *params);

/* Exits if "result", which must be of the last statement, is an error. */
extern void require_query_success(const PGresult *result);

/* Returns true if "result" is an error with "sqlstate". */
extern bool has_sqlstate(const PGresult *result, const char *sqlstate);

/* Executes "sql" and exits on an error.  The caller must clear the result. */
extern PGresult *session_query(const char *sql, int nparams,
							   const char *const *params);

/* Returns a copy of the one value that "sql" selects, or NULL for SQL NULL. */
extern char *session_query_value(const char *sql, int nparams,
								 const char *const *params);

/* Executes "sql", discards the result, and exits on an error. */
extern void session_execute(const char *sql);

#endif /* ROWNUM_VERIFY_CLIENT_SESSION_H */
