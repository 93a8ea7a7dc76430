/*
 * file_selection.h
 *	  Selects the files that a scan reads.
 */
#ifndef ROWNUM_READER_FILE_SELECTION_H
#define ROWNUM_READER_FILE_SELECTION_H

#include "nodes/execnodes.h"

#include "fdw/reader/reader.h"

/*
 * Returns a table's files, which are listed once for all readers in the
 * statement that "estate" executes.  The list is valid until that ends.
 */
extern const FileList *get_statement_file_list(EState *estate,
											   const TableOptions *options);

typedef struct FileSelection FileSelection;

/* Prepares to select the files of "reader", without accessing any. */
extern FileSelection *file_selection_create(ForeignScanState *scan,
											Reader *reader);

/* Returns the reader, set to the files that pruning does not exclude. */
extern Reader *file_selection_get_reader(FileSelection *selection);

/* Returns the statement's list of files, before pruning. */
extern const FileList *
file_selection_get_all_files(const FileSelection *selection);

/* Returns the index in that list of the file of a reader's position. */
extern int get_listed_file_index(FileSelection *selection, uint64 position);

/* In a worker, copies the leader's list unless the statement has one. */
extern void file_selection_adopt_files(FileSelection *selection,
									   const FileList *files);

/* Callers use these instead of the corresponding functions of reader.h. */
extern void file_selection_rescan(FileSelection *selection);
extern Size file_selection_get_shared_size(FileSelection *selection);
extern void file_selection_share(FileSelection *selection, void *area);
extern void file_selection_attach(FileSelection *selection, void *area);

#endif /* ROWNUM_READER_FILE_SELECTION_H */
