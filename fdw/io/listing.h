/*
 * listing.h
 *	  Lists the files of a table through its byte source.
 */
#ifndef ROWNUM_IO_LISTING_H
#define ROWNUM_IO_LISTING_H

#include "fdw/io/file_list.h"

/*
 * Returns the table's files, in "file_order", with each zip archive replaced
 * by its data members.  With "missing_ok", whatever is missing or unreadable
 * is omitted without a message, and the list serves only for estimates.
 * Planning needs that, as it precedes the privilege checks.
 */
extern FileList *list_files(const TableOptions *options, bool missing_ok);

/*
 * Like list_files(), but opens no file and so expands no archive, for a caller
 * that will read few of them, with make_file_sublist().  The caller must hash
 * each file before and after reading it, because reads tolerate growth and a
 * new revision.
 */
extern FileList *list_files_unopened(const TableOptions *options);

/* Returns a list of the files at "indexes" in a list_files_unopened() list. */
extern FileList *make_file_sublist(const FileList *list, const int *indexes,
								   int index_count);

/*
 * For callers whose result depends on file order.  If "file_order" is unset,
 * raises an error where natural order would differ from byte order among the
 * listed files and "other_paths", a list of C strings.
 */
extern void require_unambiguous_file_order(const TableOptions *options,
										   const FileList *list,
										   const List *other_paths);

/* Returns when "entry" of "list" last changed; see ByteSource. */
extern struct timespec get_file_change_time(const FileList *list,
											const FileEntry *entry);

#endif /* ROWNUM_IO_LISTING_H */
