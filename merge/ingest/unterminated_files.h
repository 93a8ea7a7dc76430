/*
 * unterminated_files.h
 *	  Tracks the last row of a file that has no final newline.
 */
#ifndef ROWNUM_INGEST_UNTERMINATED_FILES_H
#define ROWNUM_INGEST_UNTERMINATED_FILES_H

#include "merge/ingest/ingest_call.h"

/* Returns how the file ends.  This decompresses all of a compressed file. */
extern FileEnding read_file_ending(const IngestCall *ingest,
								   const InputFile *file);

/* Returns the key of the row at "location" as text, or NULL if rejected. */
extern char *read_unterminated_key(const IngestCall *ingest,
								   const InputFile *file,
								   RecordLocation location);

/* Returns the size of the file's text, whose last row starts at "offset". */
extern uint64 find_text_end(const IngestCall *ingest, const InputFile *file,
							uint64 offset);

/* Warns if the file continues the last row of its previous content. */
extern void warn_of_truncated_row(const IngestCall *ingest,
								  const InputFile *file);

#endif /* ROWNUM_INGEST_UNTERMINATED_FILES_H */
