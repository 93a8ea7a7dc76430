/*
 * metadata.c
 *	  Metadata columns and file order, for a relation that reads files directly
 *	  or through views and partitions.
 */
#include "postgres.h"

#include "lib/qunique.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "base/catalog.h"
#include "base/compat.h"
#include "base/file_order.h"
#include "fdw/fdw.h"
#include "query/pipeline/metadata.h"

typedef struct IndexedPath
{
	const char *path;
	size_t length;
	int32 index;
} IndexedPath;

struct FileIndexMap
{
	size_t count;
	IndexedPath paths[]; /* in byte order, without duplicates */
};

ColumnMetadata
get_column_metadata(Relation relation, AttrNumber attnum)
{
	ColumnOrigin origin = find_column_origin(relation, attnum);
	ColumnMetadata metadata = {.relid = origin.relid};

	if (!is_rownum_table(origin.relid) ||
		get_attgenerated(origin.relid, origin.attnum))
		return metadata;
	metadata.kind = parse_column_options(
						get_attname(origin.relid, origin.attnum, false),
						get_atttype(origin.relid, origin.attnum),
						GetForeignColumnOptions(origin.relid, origin.attnum))
						.metadata;
	if (metadata.kind == METADATA_FILE)
		metadata.file_order = get_table_options(origin.relid)->file_order;
	return metadata;
}

int
compare_path_texts(Datum left, Datum right, FileOrder file_order)
{
	text *left_text = DatumGetTextPP(left);
	text *right_text = DatumGetTextPP(right);
	int bytewise = compare_paths_bytewise(
		VARDATA_ANY(left_text), VARSIZE_ANY_EXHDR(left_text),
		VARDATA_ANY(right_text), VARSIZE_ANY_EXHDR(right_text));
	int natural;

	Assert(file_order != FILE_ORDER_MODIFIED);
	if (bytewise == 0 || file_order == FILE_ORDER_PATH)
		return bytewise;
	natural = compare_paths_naturally(
		VARDATA_ANY(left_text), VARSIZE_ANY_EXHDR(left_text),
		VARDATA_ANY(right_text), VARSIZE_ANY_EXHDR(right_text));
	if (file_order == FILE_ORDER_UNSET && (natural < 0) != (bytewise < 0))
		require_unambiguous_path_order(list_make2(
			text_to_cstring(left_text), text_to_cstring(right_text)));
	return natural;
}

static int
compare_paths(const void *a, const void *b)
{
	const IndexedPath *left = a;
	const IndexedPath *right = b;

	return compare_paths_bytewise(left->path, left->length, right->path,
								  right->length);
}

static int
compare_paths_then_indexes(const void *a, const void *b)
{
	int order = compare_paths(a, b);

	return order != 0 ? order
					  : ((const IndexedPath *) a)->index -
							((const IndexedPath *) b)->index;
}

FileIndexMap *
create_file_index_map(List *listings)
{
	int32 count = 0;
	FileIndexMap *map;
	ListCell *cell;

	foreach(cell, listings)
		count += ((const FileList *) lfirst(cell))->nfiles;
	map = palloc(sizeof(FileIndexMap) + count * sizeof(IndexedPath));
	count = 0;
	foreach(cell, listings)
	{
		const FileList *files = lfirst(cell);

		for (int i = 0; i < files->nfiles; i++, count++)
			map->paths[count] =
				(IndexedPath){get_file_path(files, i),
							  strlen(get_file_path(files, i)), count};
	}
	qsort(map->paths, count, sizeof(IndexedPath), compare_paths_then_indexes);
	map->count =
		qunique(map->paths, count, sizeof(IndexedPath), compare_paths);
	return map;
}

int32
get_file_index(const FileIndexMap *map, const char *path, size_t length)
{
	const IndexedPath *found =
		bsearch(&(IndexedPath){path, length}, map->paths, map->count,
				sizeof(IndexedPath), compare_paths);

	if (found == NULL)
		ereport(
			ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("cannot order \"%.*s\" by option \"file_order\"",
				   (int) length, path),
			errdetail("It is not a file of any foreign table that is read."));
	return found->index;
}
