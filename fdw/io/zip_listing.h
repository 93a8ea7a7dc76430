/*
 * zip_listing.h
 *	  Replaces each zip archive in a file list with its data members.
 */
#ifndef ROWNUM_IO_ZIP_LISTING_H
#define ROWNUM_IO_ZIP_LISTING_H

#include "fdw/io/file_list.h"

typedef enum ZipListingMode
{
	ZIP_LISTING_SAMPLE, /* for estimates: reports nothing, not even errors */
	ZIP_LISTING_QUIET,
	ZIP_LISTING_WARN /* warns of data members that are not read */
} ZipListingMode;

/*
 * Returns "list" if no name in it ends in .zip.  Otherwise returns a new list
 * in which each archive's members take its position, sorted by "order".  A
 * file that is not a complete archive with a data member stays as it is, so
 * reading it reports the cause.
 */
extern FileList *expand_zip_archives(FileList *list, FileOrder order,
									 ZipListingMode mode);

#endif /* ROWNUM_IO_ZIP_LISTING_H */
