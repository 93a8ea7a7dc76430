/*
 * file_list.c
 *	  Builds, sorts and copies file lists.  Accesses no file.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/file_order.h"
#include "fdw/io/file_list.h"

/* A file's index has to fit in a row position. */
#define MAX_FILES 1000000

typedef struct CollectedFile
{
	FileEntry entry;
	char path[FLEXIBLE_ARRAY_MEMBER];
} CollectedFile;

void
file_list_add(FileListBuilder *builder, const char *path,
			  const FileEntry *entry)
{
	size_t path_size = strlen(path) + 1;
	CollectedFile *file;

	if (list_length(builder->files) == MAX_FILES)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("a foreign table can have at most %d files", MAX_FILES));

	file = palloc(offsetof(CollectedFile, path) + path_size);
	file->entry = *entry;
	memcpy(file->path, path, path_size);
	builder->files = lappend(builder->files, file);
}

static int
compare_by_path(const ListCell *a, const ListCell *b)
{
	const CollectedFile *left = lfirst(a);
	const CollectedFile *right = lfirst(b);

	CHECK_FOR_INTERRUPTS();
	return strcmp(left->path, right->path);
}

static int
compare_by_natural_path(const ListCell *a, const ListCell *b)
{
	const CollectedFile *left = lfirst(a);
	const CollectedFile *right = lfirst(b);

	CHECK_FOR_INTERRUPTS();
	return compare_paths_naturally(left->path, strlen(left->path), right->path,
								   strlen(right->path));
}

static int
compare_by_mtime(const ListCell *a, const ListCell *b)
{
	struct timespec left = ((const CollectedFile *) lfirst(a))->entry.mtime;
	struct timespec right = ((const CollectedFile *) lfirst(b))->entry.mtime;

	CHECK_FOR_INTERRUPTS();
	if (left.tv_sec != right.tv_sec)
		return left.tv_sec < right.tv_sec ? -1 : 1;
	if (left.tv_nsec != right.tv_nsec)
		return left.tv_nsec < right.tv_nsec ? -1 : 1;
	return compare_by_path(a, b);
}

static const list_sort_comparator file_comparators[] = {
	[FILE_ORDER_UNSET] = compare_by_path,
	[FILE_ORDER_PATH] = compare_by_path,
	[FILE_ORDER_NATURAL] = compare_by_natural_path,
	[FILE_ORDER_MODIFIED] = compare_by_mtime,
};

/* Copies "path" into the space that "list" has for it, and returns its offset.
 */
static Size
append_path(FileList *list, const char *path)
{
	Size offset = list->size;
	Size path_size = strlen(path) + 1;

	memcpy((char *) list + offset, path, path_size);
	list->size += path_size;
	return offset;
}

/* Copies "entry" and "path" to the end of "list", which has the capacity. */
static FileEntry *
append_entry(FileList *list, const FileEntry *entry, const char *path)
{
	FileEntry *copy = &list->files[list->nfiles++];

	*copy = *entry;
	copy->path_offset = append_path(list, path);
	copy->digests_offset = 0;
	list->bytes += get_entry_bytes(entry);
	return copy;
}

/* Returns an empty list with the properties of "header". */
static FileList *
allocate_list(const FileList *header, int file_count, Size paths_size)
{
	Size paths_offset =
		offsetof(FileList, files) + file_count * sizeof(FileEntry);
	FileList *list = palloc(paths_offset + paths_size);

	*list = *header;
	list->size = paths_offset;
	list->bytes = 0;
	list->nfiles = 0;
	return list;
}

FileList *
file_list_build(FileListBuilder *builder, FileOrder order)
{
	FileList header = {.root_length = builder->root_length};
	Size paths_size = 0;
	FileList *list;
	ListCell *cell;

	list_sort(builder->files, file_comparators[order]);
	foreach(cell, builder->files)
		paths_size += strlen(((CollectedFile *) lfirst(cell))->path) + 1;

	list = allocate_list(&header, list_length(builder->files), paths_size);
	foreach(cell, builder->files)
	{
		const CollectedFile *file = lfirst(cell);
		FileEntry *entry = append_entry(list, &file->entry, file->path);

		entry->listing_index = foreach_current_index(cell);
	}
	return list;
}

void
file_list_sort_tail(FileListBuilder *builder, int first, FileOrder order)
{
	List *tail = list_copy_tail(builder->files, first);

	list_sort(tail, file_comparators[order]);
	builder->files = list_concat(list_truncate(builder->files, first), tail);
	list_free(tail);
}

/* The paths and digests of "list" move as one block, so offsets just shift. */
FileList *
file_list_replace_files(const FileList *list, const FileListBuilder *builder)
{
	const char *block = (const char *) &list->files[list->nfiles];
	Size block_offset = block - (const char *) list;
	Size block_size = list->size - block_offset;
	Size paths_size = 0;
	FileList *result;
	Size shift;
	ListCell *cell;

	foreach(cell, builder->files)
		paths_size += strlen(((CollectedFile *) lfirst(cell))->path) + 1;
	result = allocate_list(list, list_length(builder->files),
						   block_size + paths_size);
	shift = result->size - block_offset;
	memcpy((char *) result + result->size, block, block_size);
	result->size += block_size;

	foreach(cell, builder->files)
	{
		const CollectedFile *file = lfirst(cell);
		FileEntry *entry = append_entry(result, &file->entry, file->path);

		entry->listing_index = foreach_current_index(cell);
		if (file->entry.digests_offset != 0)
			entry->digests_offset = file->entry.digests_offset + shift;
		if (entry->member.number > 0)
			entry->member.archive_path_offset += shift;
	}
	return result;
}

FileList *
file_list_copy_subset(const FileList *list, const int *indexes,
					  int index_count)
{
	Size paths_size = 0;
	FileList *subset;

	for (int i = 0; i < index_count; i++)
	{
		const FileEntry *entry = &list->files[indexes[i]];

		paths_size += strlen(get_file_path(list, indexes[i])) + 1;
		if (entry->member.number > 0)
			paths_size += strlen(get_source_path(list, entry)) + 1;
	}
	subset = allocate_list(list, index_count, paths_size);
	for (int i = 0; i < index_count; i++)
	{
		const FileEntry *entry = &list->files[indexes[i]];
		FileEntry *copy =
			append_entry(subset, entry, get_file_path(list, indexes[i]));

		if (entry->member.number > 0)
			copy->member.archive_path_offset =
				append_path(subset, get_source_path(list, entry));
	}
	return subset;
}
