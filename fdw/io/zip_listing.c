/*
 * zip_listing.c
 *	  Replaces each zip archive in a file list with its data members.
 *
 * A member is then a file like any other, with the path "ARCHIVE/NAME": it has
 * its own header and line numbers, can be pruned, and goes to any worker.
 * Archives are recognized by name, so that listing opens no other file.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "fdw/io/archive_reader.h"
#include "fdw/io/file_names.h"
#include "fdw/io/zip_listing.h"

typedef struct ZipListing
{
	const FileList *files;
	ZipListingMode mode;
	RawFile *raw;
	ArchiveReader *reader;
	FileListBuilder builder;
} ZipListing;

/* Returns the data members of file number "file", or NIL. */
static List *
list_members(ZipListing *listing, int file)
{
	List *members;

	if (!is_zip_name(get_file_path(listing->files, file)))
		return NIL;
	if (listing->mode != ZIP_LISTING_SAMPLE)
		raw_file_open(listing->raw, listing->files, file);
	else if (!raw_file_open_sample(listing->raw, listing->files, file))
		return NIL;
	members = archive_reader_list_members(listing->reader);
	raw_file_close(listing->raw);
	return members;
}

static int
compare_member_names(const ListCell *a, const ListCell *b)
{
	return strcmp(((const ZipMember *) lfirst(a))->name,
				  ((const ZipMember *) lfirst(b))->name);
}

/* Either member of one name could be the intended one.  Sorts "members". */
static void
require_unique_names(const char *path, List *members)
{
	list_sort(members, compare_member_names);
	for (int i = 1; i < list_length(members); i++)
		if (compare_member_names(list_nth_cell(members, i - 1),
								 list_nth_cell(members, i)) == 0)
			ereport(
				ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("zip archive \"%s\" has more than one member \"%s\"",
					   path, ((ZipMember *) list_nth(members, i))->name),
				errhint("Create the archive again with unique names."));
}

static void
warn_of_skipped_members(const char *path, const List *members)
{
	ListCell *cell;

	foreach(cell, members)
	{
		const ZipMember *member = lfirst(cell);

		if (member->is_skipped)
			ereport(
				WARNING,
				errmsg("data file \"%s/%s\" is not read", path, member->name),
				errdetail(
					"If a zip archive has .csv, .tsv, .txt, .psv or .tab files or numbered files with no suffix, only those are read."),
				errhint(
					"If it holds delimited text, rename it in the archive."));
	}
}

static void
add_members(ZipListing *listing, int file, const List *members)
{
	const char *path = get_file_path(listing->files, file);
	FileEntry entry = listing->files->files[file];
	double total_text_size = 0;
	ListCell *cell;

	foreach(cell, members)
		total_text_size += (double) ((ZipMember *) lfirst(cell))->text_size;
	foreach(cell, members)
	{
		const ZipMember *member = lfirst(cell);
		double fraction = (double) member->text_size / Max(total_text_size, 1);

		entry.member = (ArchiveMember){
			.number = member->number,
			.data_offset = member->data_offset,
			.text_size = member->text_size,
			.share = Max((uint64) (fraction * (double) entry.size), 1),
			.archive_path_offset = entry.path_offset};
		if (!member->is_skipped)
			file_list_add(&listing->builder,
						  psprintf("%s/%s", path, member->name), &entry);
	}
}

static void
add_file(ZipListing *listing, int file, FileOrder order)
{
	const char *path = get_file_path(listing->files, file);
	List *members = list_members(listing, file);
	int first = list_length(listing->builder.files);

	if (members == NIL)
	{
		file_list_add(&listing->builder, path, &listing->files->files[file]);
		return;
	}
	if (listing->mode != ZIP_LISTING_SAMPLE)
		require_unique_names(path, members);
	if (listing->mode == ZIP_LISTING_WARN)
		warn_of_skipped_members(path, members);
	add_members(listing, file, members);
	file_list_sort_tail(&listing->builder, first, order);
}

static bool
has_zip_name(const FileList *list)
{
	for (int i = 0; i < list->nfiles; i++)
		if (is_zip_name(get_file_path(list, i)))
			return true;
	return false;
}

FileList *
expand_zip_archives(FileList *list, FileOrder order, ZipListingMode mode)
{
	ZipListing listing = {.files = list, .mode = mode};
	MemoryContext scratch;
	MemoryContext caller;

	if (!has_zip_name(list))
		return list;
	scratch = AllocSetContextCreate(CurrentMemoryContext, "rownum zip listing",
									ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(scratch);
	listing.raw = raw_file_create();
	listing.reader =
		archive_reader_create(listing.raw, mode == ZIP_LISTING_SAMPLE);
	for (int i = 0; i < list->nfiles; i++)
		add_file(&listing, i, order);
	MemoryContextSwitchTo(caller);
	list = file_list_replace_files(list, &listing.builder);
	MemoryContextDelete(scratch);
	return list;
}
