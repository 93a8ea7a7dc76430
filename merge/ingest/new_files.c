/*
 * new_files.c
 *	  Decides which of the listed files ingest() applies.
 *
 * A file is new if its path is, or if its content is not what was last applied
 * at that path.  The stat cache rules out most files without opening them.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "fdw/io/zip_listing.h"
#include "merge/ingest/file_checks.h"
#include "merge/ingest/incomplete_files.h"
#include "merge/ingest/new_files.h"
#include "merge/ingest/pending_files.h"
#include "merge/ingest/unterminated_files.h"

typedef enum FileAction
{
	FILE_SKIP,
	FILE_WAIT,
	FILE_APPLY
} FileAction;

/*
 * Returns true if the current definition may accept rows that were rejected.
 * Where input order decides, those rows would overwrite later ones.
 */
static bool
should_retry_rejected_rows(const IngestCall *ingest, const FileState *state)
{
	return state->rejected_count > 0 && !ingest->input_order_decides &&
		   !digests_equal(&state->definition, &ingest->definition);
}

static bool
has_previous_content(const InputFile *file)
{
	return file->previous != nullptr &&
		   digests_equal(&file->previous->content, &file->hashed->content);
}

static bool
can_resume(const IngestCall *ingest, const InputFile *file)
{
	const FileState *previous = file->previous;

	return previous != nullptr && previous->resume_at.offset > 0 &&
		   digests_equal(&previous->content, &file->hashed->prefix) &&
		   previous->encoding == ingest->options->encoding &&
		   !should_retry_rejected_rows(ingest, previous);
}

/*
 * If 0.1.0 applied or skipped the file, gives its path a state and returns
 * true.  That state has no resume_at, as 0.1.0 stored none.
 */
static bool
adopt_legacy_file(IngestCall *ingest, InputFile *file)
{
	const RawFile *raw = &file->hashed->raw;
	FileState state = make_file_state(ingest, file);
	LegacyOutcome outcome;

	if (TIMESTAMP_IS_NOBEGIN(ingest->summary->legacy_until))
		return false;
	outcome = file_log_get_legacy_outcome(ingest->file_log, file->hashed,
										  ingest->summary->legacy_until);
	file->is_known_path = outcome != LEGACY_UNKNOWN_PATH;
	if (outcome != LEGACY_APPLIED && outcome != LEGACY_DUPLICATE)
		return false;

	state.is_duplicate = outcome == LEGACY_DUPLICATE;
	if (!state.is_duplicate)
	{
		/* Until here, check_new_file_order() did not know this file's mtime.
		 */
		if (ingest->input_order_decides && ingest->last_new_path != nullptr)
			report_late_file(ingest, ingest->last_new_path, raw->path);
		log_summary_add_path(ingest->summary, raw->path, &raw->entry->mtime);
		add_legacy_fields(ingest, file);
		state.ending = read_file_ending(ingest, file);
	}
	store_file_state(ingest, file, &state);
	return true;
}

/* If "file" is a redelivery, stores its path's state and returns true. */
static bool
skip_redelivery(IngestCall *ingest, const InputFile *file)
{
	FileState state = make_file_state(ingest, file);

	if (ingest->input_order_decides ||
		merge_rules_reads_file_metadata(ingest->rules))
		return false;

	/* A duplicate gets here again when its rejected rows are to be retried. */
	if (file->is_known_path &&
		!(has_previous_content(file) && file->previous->is_duplicate))
		return false;
	if (!has_pending_content(ingest, &state.content) &&
		!file_log_find_content(ingest->file_log, &state))
		return false;

	if (!file->is_known_path)
		ereport(
			NOTICE,
			errmsg("skipping redelivered file \"%s\"", file->hashed->raw.path),
			errdetail("A file with the same content has been applied."));
	state.is_duplicate = true;
	store_file_state(ingest, file, &state);
	return true;
}

/* Returns the data members of a complete zip archive, or else nullptr. */
static FileList *
list_archive_members(const IngestCall *ingest, const InputFile *file)
{
	FileList *members = expand_zip_archives(
		file->hashed->file, ingest->options->file_order, ZIP_LISTING_WARN);

	if (members->files[0].member.number == 0)
		return nullptr;
	if (depends_on_file_order(ingest))
		require_unambiguous_file_order(ingest->options, members, NIL);
	return members;
}

/* Opens the file unless it is too recent, and fills in the rest of "file". */
static FileAction
choose_file_action(IngestCall *ingest, InputFile *file)
{
	const FileEntry *entry = &ingest->files->files[file->index];
	StatCacheEntry cache_entry =
		make_stat_cache_entry(ingest->files, file->index);
	FileState *previous =
		file_log_get_state(ingest->file_log, &cache_entry.path);
	bool is_too_recent =
		get_file_write_time(ingest->files, entry) > ingest->cutoff;

	/* An applied file with only a new mtime must not defer later files. */
	if (is_too_recent &&
		!(ingest->input_order_decides && previous != nullptr &&
		  previous->size == entry->size))
		return FILE_WAIT;

	file->previous = previous;
	file->is_known_path = previous != nullptr;
	file->hashed = hashed_file_open(ingest->files, file->index,
									previous != nullptr ? previous->size : 0);
	if (has_previous_content(file) &&
		!should_retry_rejected_rows(ingest, previous))
	{
		if (file->hashed->is_settled)
			file_log_store_state(ingest->file_log, file->hashed, previous,
								 true);
		return FILE_SKIP;
	}
	if (is_too_recent)
		return FILE_WAIT;
	if ((previous == nullptr && adopt_legacy_file(ingest, file)) ||
		skip_redelivery(ingest, file))
		return FILE_SKIP;
	file->members = list_archive_members(ingest, file);
	if (file->members != nullptr)
		return FILE_APPLY;
	if (!has_previous_content(file) && defer_incomplete_file(ingest, file))
		return FILE_WAIT;
	file->is_resumed = can_resume(ingest, file);
	return FILE_APPLY;
}

/* Skips or queues the listed file at "index". */
static FileAction
process_file(IngestCall *ingest, int index)
{
	MemoryContext memory = AllocSetContextCreate(
		CurrentMemoryContext, "rownum input file", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	InputFile *file = palloc0(sizeof(InputFile));
	FileAction action;

	file->index = index;
	action = choose_file_action(ingest, file);
	if (action == FILE_APPLY)
	{
		check_new_file_order(ingest, file);
		check_new_fields(ingest, file);
		warn_of_truncated_row(ingest, file);
		ingest->last_new_path = get_file_path(ingest->files, index);
		log_summary_add_path(ingest->summary, ingest->last_new_path,
							 &ingest->files->files[index].mtime);
	}
	MemoryContextSwitchTo(caller);
	if (action == FILE_APPLY)
		add_pending_file(ingest, file, memory);
	else
		MemoryContextDelete(memory);
	return action;
}

void
apply_new_files(IngestCall *ingest)
{
	List *candidates;
	ListCell *cell;

	ingest->files = list_files_unopened(ingest->options);
	ingest->pending_memory = AllocSetContextCreate(
		CurrentMemoryContext, "rownum pending files", ALLOCSET_DEFAULT_SIZES);
	candidates = file_log_find_candidates(
		ingest->file_log, ingest->files,
		ingest->input_order_decides ? nullptr : &ingest->definition);
	if (depends_on_file_order(ingest))
		require_unambiguous_file_order(ingest->options, ingest->files, NIL);

	foreach(cell, candidates)
	{
		int index = lfirst_int(cell);

		CHECK_FOR_INTERRUPTS();
		if (!can_add_pending_file(ingest, &ingest->files->files[index]))
			apply_pending_files(ingest);
		if (process_file(ingest, index) == FILE_WAIT &&
			ingest->input_order_decides)
			break;
	}
	apply_pending_files(ingest);
}
