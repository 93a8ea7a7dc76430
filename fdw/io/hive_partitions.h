/*
 * hive_partitions.h
 *	  Parses the column=value directory names that Hive and Spark write.
 */
#ifndef ROWNUM_IO_HIVE_PARTITIONS_H
#define ROWNUM_IO_HIVE_PARTITIONS_H

#include "fdw/io/file_list.h"

/* A directory named column=value */
typedef struct HivePartition
{
	const char *column;
	const char *value; /* in UTF-8, or NULL for Hive's NULL marker */
} HivePartition;

/* Returns the HivePartitions in a file's path, outermost first. */
extern List *get_hive_partitions(const FileList *list, int file);

/*
 * If the file's path has a Hive partition for "column", sets *value from the
 * innermost one and returns true.  Pass the "column_name" option if it is set.
 * The value takes precedence over a field of the file, since pruning uses it.
 */
extern bool get_hive_partition_value(const FileList *list, int file,
									 const char *column, const char **value);

#endif /* ROWNUM_IO_HIVE_PARTITIONS_H */
