/*
 * file_order.h
 *	  Compares file paths, for the table option "file_order".
 */
#ifndef ROWNUM_BASE_FILE_ORDER_H
#define ROWNUM_BASE_FILE_ORDER_H

#include "nodes/pg_list.h"

/*
 * Both return a negative, zero or positive value, and zero only for identical
 * paths.  The paths need no terminator.
 *
 * Natural order is byte order, except that runs of ASCII digits compare as
 * numbers of any size.  Paths that differ only in leading zeros fall back to
 * byte order.
 */
extern int compare_paths_bytewise(const char *left, size_t left_length,
								  const char *right, size_t right_length);
extern int compare_paths_naturally(const char *left, size_t left_length,
								   const char *right, size_t right_length);

/*
 * Raises an error that asks for the option "file_order" if byte order and
 * natural order disagree on any two of "paths".  That is a list of C strings
 * in any order, possibly with duplicates, and is not modified.
 */
extern void require_unambiguous_path_order(const List *paths);

#endif /* ROWNUM_BASE_FILE_ORDER_H */
