/*
 * ingest.h
 *	  Applies each file of a foreign table to a target exactly once.
 */
#ifndef ROWNUM_INGEST_INGEST_H
#define ROWNUM_INGEST_INGEST_H

#include "merge/ingest/ingest_call.h"

/*
 * Like open_merge_target(), but raises an error if an ingest() call on the
 * target is in progress in this session.
 */
extern Relation open_idle_target(Oid relid);

/*
 * Applies the new files, and adds a row for each to ingest->result.  The
 * caller is connected to SPI, and has set the fields from "target" to "result"
 * and zeroed the others.  Closes ingest->batch.
 */
extern void ingest_files(IngestCall *ingest);

#endif /* ROWNUM_INGEST_INGEST_H */
