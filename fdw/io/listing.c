/*
 * listing.c
 *	  Lists the files of a table through its byte source.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "base/file_order.h"
#include "fdw/io/listing.h"
#include "fdw/io/source_registry.h"
#include "fdw/io/zip_listing.h"

static FileList *
collect_files(const TableOptions *options, bool missing_ok)
{
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "rownum file listing", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	ByteSourceId source_id = select_byte_source(options);
	FileListBuilder builder = {};
	FileList *list;

	get_byte_source(source_id)->list_files(options, missing_ok, &builder);

	MemoryContextSwitchTo(caller);
	list = file_list_build(&builder, options->file_order);
	list->source_id = source_id;
	list->is_append_only = options->append_only;
	MemoryContextDelete(scratch);
	return list;
}

static FileList *
capture_contents(FileList *list)
{
	return get_byte_source(list->source_id)->capture_contents(list);
}

FileList *
list_files(const TableOptions *options, bool missing_ok)
{
	FileList *list = collect_files(options, missing_ok);

	if (!missing_ok)
		list = capture_contents(list);
	return expand_zip_archives(list, options->file_order,
							   missing_ok ? ZIP_LISTING_SAMPLE
										  : ZIP_LISTING_WARN);
}

FileList *
list_files_unopened(const TableOptions *options)
{
	FileList *list = collect_files(options, false);

	list->is_append_only = list->is_verified_by_caller = true;
	return list;
}

FileList *
make_file_sublist(const FileList *list, const int *indexes, int index_count)
{
	Assert(list->is_verified_by_caller);
	return capture_contents(file_list_copy_subset(list, indexes, index_count));
}

void
require_unambiguous_file_order(const TableOptions *options,
							   const FileList *list, const List *other_paths)
{
	List *paths;

	if (options->file_order != FILE_ORDER_UNSET)
		return;
	paths = list_copy(other_paths);
	for (int i = 0; i < list->nfiles; i++)
		paths = lappend(paths, unconstify(char *, get_file_path(list, i)));
	require_unambiguous_path_order(paths);
	list_free(paths);
}

struct timespec
get_file_change_time(const FileList *list, const FileEntry *entry)
{
	return get_byte_source(list->source_id)->get_change_time(entry);
}
