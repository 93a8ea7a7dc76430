/*
 * file_selection.c
 *	  Selects the files that a scan reads.
 *
 * Files are selected when the first row is requested, as parameters have their
 * values by then, and a cached plan can outlive any list of files.  All scans
 * of a path in one statement share a listing, so they see the same files.
 */
#include "postgres.h"

#include "lib/ilist.h"
#include "utils/rel.h"

#include "fdw/reader/file_selection.h"
#include "fdw/reader/pruning.h"

typedef struct StatementListing
{
	dlist_node link;
	const EState *estate;
	const char *directory; /* or "" */
	const char *filename;
	FileOrder file_order;
	bool append_only;
	FileList *files;  /* NULL until they are listed */
	int reader_count; /* only whether it exceeds 1 matters */
	MemoryContextCallback reset_callback;
} StatementListing;

struct FileSelection
{
	ForeignScanState *scan;
	Reader *reader;
	const TableOptions *options;
	StatementListing *listing;
	Pruner *pruner;
	FileList *pruned; /* the reader's list, or NULL if it has all files */
	int listed_index; /* the last result of get_listed_file_index() */
	bool is_current;
	bool is_shared;
};

static dlist_head listings = DLIST_STATIC_INIT(listings);

static void
remove_listing(void *listing)
{
	dlist_delete(&((StatementListing *) listing)->link);
}

/*
 * EState has no field for extensions, so listings are kept in a list that is
 * searched by executor.  An entry is removed when es_query_cxt, which also
 * contains the EState, is deleted.  It therefore cannot match a later EState
 * at the same address.
 */
static StatementListing *
find_or_create_listing(const EState *estate, const TableOptions *options)
{
	MemoryContext memory = estate->es_query_cxt;
	const char *directory = options->directory ? options->directory : "";
	StatementListing *listing;
	dlist_iter iter;

	dlist_foreach(iter, &listings)
	{
		listing = dlist_container(StatementListing, link, iter.cur);
		if (listing->estate == estate &&
			listing->file_order == options->file_order &&
			listing->append_only == options->append_only &&
			strcmp(listing->directory, directory) == 0 &&
			strcmp(listing->filename, options->filename) == 0)
			return listing;
	}

	listing = MemoryContextAlloc(memory, sizeof(StatementListing));
	*listing = (StatementListing){
		.estate = estate,
		.directory = MemoryContextStrdup(memory, directory),
		.filename = MemoryContextStrdup(memory, options->filename),
		.file_order = options->file_order,
		.append_only = options->append_only,
		.reset_callback = {.func = remove_listing, .arg = listing}};
	dlist_push_head(&listings, &listing->link);
	MemoryContextRegisterResetCallback(memory, &listing->reset_callback);
	return listing;
}

static void
add_reader(StatementListing *listing)
{
	listing->reader_count++;
	if (listing->files != NULL)
		listing->files->has_several_readers |= listing->reader_count > 1;
}

static const FileList *
get_listed_files(StatementListing *listing, const TableOptions *options)
{
	if (listing->files == NULL)
	{
		MemoryContext caller =
			MemoryContextSwitchTo(listing->estate->es_query_cxt);

		listing->files = list_files(options, false);
		listing->files->has_several_readers = listing->reader_count > 1;
		MemoryContextSwitchTo(caller);
	}
	return listing->files;
}

const FileList *
get_statement_file_list(EState *estate, const TableOptions *options)
{
	StatementListing *listing = find_or_create_listing(estate, options);

	add_reader(listing);
	return get_listed_files(listing, options);
}

FileSelection *
file_selection_create(ForeignScanState *scan, Reader *reader)
{
	FileSelection *selection = palloc0(sizeof(FileSelection));
	const EState *estate = scan->ss.ps.state;

	selection->scan = scan;
	selection->reader = reader;
	selection->options =
		get_table_options(RelationGetRelid(scan->ss.ss_currentRelation));
	selection->pruner = pruner_create(scan, selection->options);
	selection->listing = find_or_create_listing(estate, selection->options);
	add_reader(selection->listing);

	/* Each worker may run all of a scan that is not parallel-aware. */
	if (estate->es_plannedstmt->parallelModeNeeded &&
		!scan->ss.ps.plan->parallel_aware)
		add_reader(selection->listing);
	return selection;
}

/*
 * Gives the reader "pruned", taking ownership of it, or "all" if that is NULL.
 */
static void
set_files(FileSelection *selection, const FileList *all, FileList *pruned)
{
	reader_set_files(selection->reader, pruned != NULL ? pruned : all);
	if (selection->pruned != NULL)
		pfree(selection->pruned);
	selection->pruned = pruned;
}

const FileList *
file_selection_get_all_files(const FileSelection *selection)
{
	return get_listed_files(selection->listing, selection->options);
}

void
file_selection_adopt_files(FileSelection *selection, const FileList *files)
{
	StatementListing *listing = selection->listing;

	if (listing->files == NULL)
		listing->files = memcpy(
			MemoryContextAlloc(listing->estate->es_query_cxt, files->size),
			files, files->size);
}

Reader *
file_selection_get_reader(FileSelection *selection)
{
	if (!selection->is_current)
	{
		const FileList *all = file_selection_get_all_files(selection);

		set_files(selection, all, prune_files(selection->pruner, all));
		selection->is_current = true;
	}
	return selection->reader;
}

int
get_listed_file_index(FileSelection *selection, uint64 position)
{
	const FileList *all = file_selection_get_all_files(selection);
	const char *path = reader_get_path(selection->reader, position);

	/* Pruning keeps the order, so the search wraps only after a rescan. */
	while (strcmp(get_file_path(all, selection->listed_index), path) != 0)
		selection->listed_index = (selection->listed_index + 1) % all->nfiles;
	return selection->listed_index;
}

/* Gather may have distributed the next run's files already. */
void
file_selection_rescan(FileSelection *selection)
{
	reader_rescan(selection->reader);
	if (!selection->is_shared &&
		!bms_is_empty(selection->scan->ss.ps.plan->allParam))
		selection->is_current = false;
}

/* Reserves space for all files, as each run may select different ones. */
Size
file_selection_get_shared_size(FileSelection *selection)
{
	set_files(selection, file_selection_get_all_files(selection), NULL);
	selection->is_current = false;
	return reader_get_shared_size(selection->reader);
}

void
file_selection_share(FileSelection *selection, void *area)
{
	/* A rescan has new workers. */
	if (selection->is_shared)
		add_reader(selection->listing);
	selection->is_current = false;
	selection->is_shared = true;
	reader_share(file_selection_get_reader(selection), area);
}

void
file_selection_attach(FileSelection *selection, void *area)
{
	selection->is_current = selection->is_shared = true;
	reader_attach(selection->reader, area);
}
