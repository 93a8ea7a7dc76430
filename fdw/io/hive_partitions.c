/*
 * hive_partitions.c
 *	  Parses the column=value directory names that Hive and Spark write.
 */
#include "postgres.h"

#include <ctype.h>

#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "base/names.h"
#include "fdw/io/hive_partitions.h"

#define NULL_MARKER "__HIVE_DEFAULT_PARTITION__"

/* Decodes %XX escapes.  As in Hive, any other percent sign is literal. */
static char *
decode_percent_escapes(const char *path, const char *start, const char *end)
{
	char *text = palloc(end - start + 1);
	int length = 0;

	for (const char *cursor = start; cursor < end; cursor++)
	{
		if (cursor[0] == '%' && isxdigit((unsigned char) cursor[1]) &&
			isxdigit((unsigned char) cursor[2]))
		{
			hex_decode(cursor + 1, 2, &text[length++]);
			cursor += 2;
		}
		else
			text[length++] = *cursor;
	}
	text[length] = '\0';
	if (!pg_verify_mbstr(PG_UTF8, text, length, true))
		ereport(ERROR, errcode(ERRCODE_CHARACTER_NOT_IN_REPERTOIRE),
				errmsg("a directory name in \"%s\" is not valid UTF-8", path));
	return text;
}

List *
get_hive_partitions(const FileList *list, int file)
{
	const char *path = get_file_path(list, file);
	const char *source_end =
		path + strlen(get_source_path(list, &list->files[file]));
	List *partitions = NIL;
	const char *end;

	for (const char *name = path; (end = strchr(name, '/')) != NULL;
		 name = end + 1)
	{
		const char *equals = memchr(name, '=', end - name);
		HivePartition *partition;

		/* The name of an archive is not that of a directory. */
		if (equals == NULL || equals == name || end == source_end)
			continue;
		partition = palloc(sizeof(HivePartition));
		partition->column = decode_percent_escapes(path, name, equals);
		partition->value = decode_percent_escapes(path, equals + 1, end);
		if (strcmp(partition->value, NULL_MARKER) == 0)
			partition->value = NULL;
		partitions = lappend(partitions, partition);
	}
	return partitions;
}

/* Compares exact or normalized names, as for the fields of a header. */
static bool
matches_column_name(const char *partition_column, const char *column)
{
	const char *name = pg_any_to_server(
		partition_column, (int) strlen(partition_column), PG_UTF8);
	const char *normalized = normalize_header_name(name);

	return strcmp(name, column) == 0 ||
		   (normalized[0] != '\0' &&
			strcmp(normalized, normalize_header_name(column)) == 0);
}

bool
get_hive_partition_value(const FileList *list, int file, const char *column,
						 const char **value)
{
	List *partitions = get_hive_partitions(list, file);
	bool found = false;
	ListCell *cell;

	foreach(cell, partitions)
	{
		const HivePartition *partition = lfirst(cell);

		if (matches_column_name(partition->column, column))
		{
			*value = partition->value;
			found = true;
		}
	}
	return found;
}
