/*
 * import.h
 *	  IMPORT FOREIGN SCHEMA: a table for each file and subdirectory of a
 *	  directory.
 */
#ifndef ROWNUM_INFER_IMPORT_H
#define ROWNUM_INFER_IMPORT_H

#include "foreign/fdwapi.h"

/*
 * The ImportForeignSchema callback.  Returns CREATE FOREIGN TABLE statements.
 */
extern List *import_directory(ImportForeignSchemaStmt *statement,
							  Oid serverid);

#endif /* ROWNUM_INFER_IMPORT_H */
