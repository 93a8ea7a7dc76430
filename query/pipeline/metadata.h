/*
 * metadata.h
 *	  Metadata columns and file order, for a relation that reads files directly
 *	  or through views and partitions.
 */
#ifndef ROWNUM_PIPELINE_METADATA_H
#define ROWNUM_PIPELINE_METADATA_H

#include "utils/relcache.h"

#include "fdw/io/listing.h"

typedef struct ColumnMetadata
{
	MetadataKind kind;

	/* For METADATA_FILE: the rownum table that has the column */
	Oid relid;
	FileOrder file_order;
} ColumnMetadata;

/*
 * Returns the "metadata" option of the rownum table column that "attnum" of
 * "relation" passes on unchanged.  The kind is METADATA_NONE if there is none.
 */
extern ColumnMetadata get_column_metadata(Relation relation,
										  AttrNumber attnum);

/*
 * Compares two paths of type text in "file_order", which must not be
 * FILE_ORDER_MODIFIED.  For FILE_ORDER_UNSET, raises an error if bytewise and
 * natural order disagree.
 */
extern int compare_path_texts(Datum left, Datum right, FileOrder file_order);

/* Maps a path to the index of its file in file order */
typedef struct FileIndexMap FileIndexMap;

/*
 * Returns a map of the files in "listings", a List of FileLists that must
 * outlive it.  Indexes continue from one list to the next.
 */
extern FileIndexMap *create_file_index_map(List *listings);

/*
 * Returns the index of "path", which has "length" bytes and needs no
 * terminator.  Raises an error if "map" does not contain it.
 */
extern int32 get_file_index(const FileIndexMap *map, const char *path,
							size_t length);

#endif /* ROWNUM_PIPELINE_METADATA_H */
