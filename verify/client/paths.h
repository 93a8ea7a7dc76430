/*
 * paths.h
 *	  Temporary foreign tables for path arguments.
 */
#ifndef ROWNUM_VERIFY_CLIENT_PATHS_H
#define ROWNUM_VERIFY_CLIENT_PATHS_H

#include "verify/client/arguments.h"

/* Replaces each path in request->arguments with a temporary table's name. */
extern void attach_paths(ClientRequest *request);

#endif /* ROWNUM_VERIFY_CLIENT_PATHS_H */
