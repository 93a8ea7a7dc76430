/*
 * pending_files.h
 *	  Applies new files in groups, and stores their state.
 */
#ifndef ROWNUM_INGEST_PENDING_FILES_H
#define ROWNUM_INGEST_PENDING_FILES_H

#include "merge/ingest/ingest_call.h"

/* Returns true if "entry" can be applied along with the pending files. */
extern bool can_add_pending_file(const IngestCall *ingest,
								 const FileEntry *entry);

/*
 * Queues a file, and takes over "memory", which holds it.  This may apply the
 * pending files, so neither must be used afterwards.
 */
extern void add_pending_file(IngestCall *ingest, InputFile *file,
							 MemoryContext memory);
extern bool has_pending_content(const IngestCall *ingest,
								const Digest *content);

/* Applies any pending files, logs them, and adds them to the result. */
extern void apply_pending_files(IngestCall *ingest);

/* Returns the state of a file of which no row has been read. */
extern FileState make_file_state(const IngestCall *ingest,
								 const InputFile *file);

/* Replaces the state of the file's path, and updates the summary's counts. */
extern void store_file_state(IngestCall *ingest, const InputFile *file,
							 const FileState *state);

#endif /* ROWNUM_INGEST_PENDING_FILES_H */
