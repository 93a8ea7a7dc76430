/*
 * file_log_tables.h
 *	  Creates the tables of applied files, and migrates those of 0.1.0.
 */
#ifndef ROWNUM_INGEST_FILE_LOG_TABLES_H
#define ROWNUM_INGEST_FILE_LOG_TABLES_H

#include "merge/ingest/state_catalog.h"

/* Creates or migrates the tables.  Runs no DDL if they are current. */
extern void file_log_create_tables(IngestState *state);

#endif /* ROWNUM_INGEST_FILE_LOG_TABLES_H */
