/*
 * new_files.h
 *	  Selects the listed files that ingest() applies.
 */
#ifndef ROWNUM_INGEST_NEW_FILES_H
#define ROWNUM_INGEST_NEW_FILES_H

#include "merge/ingest/ingest_call.h"

/* Lists the batch's files, and applies those that are new and complete. */
extern void apply_new_files(IngestCall *ingest);

#endif /* ROWNUM_INGEST_NEW_FILES_H */
