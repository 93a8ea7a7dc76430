/*
 * incomplete_files.h
 *	  Defers a file that its writer may not have finished.
 */
#ifndef ROWNUM_INGEST_INCOMPLETE_FILES_H
#define ROWNUM_INGEST_INCOMPLETE_FILES_H

#include "merge/ingest/ingest_call.h"

/*
 * Returns true, with a notice, if the file may be incomplete and must wait.
 * This may apply the pending files.
 */
extern bool defer_incomplete_file(IngestCall *ingest, const InputFile *file);

#endif /* ROWNUM_INGEST_INCOMPLETE_FILES_H */
