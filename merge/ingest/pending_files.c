/*
 * pending_files.c
 *	  Applies the files that ingest() has found new, and stores their state.
 *
 * In a backlog of files the same keys recur, and writing a row costs far more
 * than resolving it.  So several files share a statement where no trigger or
 * constraint can observe the difference.
 *
 * A zip archive has one state and one row in the log, as it is delivered and
 * replaced as a whole.  Its members are applied one after another.
 */
#include "postgres.h"

#include "access/relation.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/tuplestore.h"

#include "base/catalog.h"
#include "merge/ingest/pending_files.h"
#include "merge/ingest/unterminated_files.h"

FileState
make_file_state(const IngestCall *ingest, const InputFile *file)
{
	return (FileState){.content = file->hashed->content,
					   .size = file->hashed->file->bytes,
					   .definition = ingest->definition,
					   .encoding = ingest->options->encoding};
}

void
store_file_state(IngestCall *ingest, const InputFile *file,
				 const FileState *state)
{
	if (file->previous != nullptr)
		log_summary_count_ending(ingest->summary, file->previous->ending, -1);
	log_summary_count_ending(ingest->summary, state->ending, 1);
	file_log_store_state(ingest->file_log, file->hashed, state,
						 file->previous != nullptr);
	ingest->has_changed_state = true;
}

/*
 * Returns the state of "file" after a read that accepted "accepted_count"
 * rows.
 */
static FileState
make_applied_state(const IngestCall *ingest, const InputFile *file,
				   const FileReadResult *result, int64 accepted_count)
{
	const FileState *previous = file->previous;
	FileState state = make_file_state(ingest, file);

	state.resume_at = result->end;
	state.accepted_count = accepted_count;
	state.rejected_count = (int64) result->rejected_count;
	if (result->has_unterminated_row)
	{
		state.ending = ENDING_UNTERMINATED;
		state.unterminated_key =
			read_unterminated_key(ingest, file, result->end);
		state.unterminated_end =
			find_text_end(ingest, file, result->end.offset);
	}
	else if (state.accepted_count + state.rejected_count > 0)
		state.ending = ENDING_NEWLINE;
	else
		state.ending = read_file_ending(ingest, file);

	if (file->is_resumed)
	{
		state.accepted_count += previous->accepted_count;
		state.rejected_count += previous->rejected_count;

		/* An unterminated row has now been counted twice. */
		if (previous->unterminated_key != nullptr)
			state.accepted_count--;
		else if (previous->ending == ENDING_UNTERMINATED &&
				 previous->rejected_count > 0)
			state.rejected_count--;
	}
	return state;
}

static void
check_some_row_accepted(const IngestCall *ingest, const char *path,
						int64 accepted_count, int64 rejected_count)
{
	if (accepted_count > 0 || rejected_count == 0)
		return;
	ereport(
		ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
		errmsg("all rows of file \"%s\" were rejected", path),
		errhint(
			"Correct or remove the file, or change the columns or options of foreign table \"%s\". rownum.rejects() shows why each row was rejected.",
			RelationGetRelationName(ingest->batch)));
}

static void
log_applied_file(IngestCall *ingest, const InputFile *file,
				 const FileState *state, const MergeCounts *counts)
{
	Datum report[INGEST_RESULT_COLUMNS] = {
		path_to_text(file->hashed->raw.path)};
	bool nulls[INGEST_RESULT_COLUMNS] = {};

	hashed_file_check_unchanged(file->hashed);
	check_some_row_accepted(ingest, file->hashed->raw.path,
							state->accepted_count, state->rejected_count);
	for (int i = 0; i < NUM_MERGE_COUNTERS; i++)
		report[1 + i] = Int64GetDatum(counts->of[i]);
	file_log_add_file(ingest->file_log, state, report);
	store_file_state(ingest, file, state);
	tuplestore_putvalues(ingest->result->setResult, ingest->result->setDesc,
						 report, nulls);
}

/*
 * Returns true if the file's rows supersede stored rows of the same path,
 * regardless of their line numbers.
 */
static bool
replaces_earlier_content(const IngestCall *ingest, const InputFile *file)
{
	return file->is_known_path && merge_rules_orders_by_line(ingest->rules);
}

static FileList *
list_pending_files(const IngestCall *ingest)
{
	int indexes[MAX_PENDING_FILES];
	FileList *files;

	for (int i = 0; i < ingest->pending_count; i++)
		indexes[i] = ingest->pending[i]->index;
	files = make_file_sublist(ingest->files, indexes, ingest->pending_count);
	for (int i = 0; i < ingest->pending_count; i++)
		if (ingest->pending[i]->is_resumed)
			files->files[i].resume_at =
				ingest->pending[i]->previous->resume_at;
	return files;
}

/* Applies "files" in one statement, and fills a result and counts for each. */
static void
apply_file_list(IngestCall *ingest, FileList *files, bool replaces_content,
				FileReadResult *results, MergeCounts *counts)
{
	MemoryContext caller = CurrentMemoryContext;
	MergeOptions merge = ingest->merge;
	RelationInput *batch = relation_input_create(
		relation_open(RelationGetRelid(ingest->batch), NoLock), false);

	batch->files = files;
	batch->file_results = results;
	merge.replaces_earlier_content = replaces_content;
	apply_batch(ingest->target, batch, &merge,
				ingest->tombstones != nullptr
					? tombstones_get_callbacks(ingest->tombstones)
					: nullptr,
				counts);
	if (ingest->tombstones != nullptr)
		tombstones_flush(ingest->tombstones);
	MemoryContextSwitchTo(caller);
}

/* Applies and logs a zip archive.  No file may be pending. */
static void
apply_archive(IngestCall *ingest, const InputFile *file)
{
	const FileList *members = file->members;
	FileList *current = memcpy(palloc(members->size), members, members->size);
	MemoryContext caller = MemoryContextSwitchTo(ingest->pending_memory);
	FileState state = make_file_state(ingest, file);
	MergeCounts total = {};

	Assert(ingest->pending_count == 0);
	current->nfiles = 1;
	for (int i = 0; i < members->nfiles; i++)
	{
		FileReadResult result;
		MergeCounts counts;

		current->files[0] = members->files[i];
		current->bytes = get_entry_bytes(&members->files[i]);
		apply_file_list(ingest, current,
						replaces_earlier_content(ingest, file), &result,
						&counts);
		check_some_row_accepted(ingest, get_file_path(members, i),
								counts.of[MERGE_COUNT_READ],
								(int64) result.rejected_count);
		state.rejected_count += (int64) result.rejected_count;
		for (int counter = 0; counter < NUM_MERGE_COUNTERS; counter++)
			total.of[counter] += counts.of[counter];
		MemoryContextReset(ingest->pending_memory);
	}
	MemoryContextSwitchTo(caller);
	state.accepted_count = total.of[MERGE_COUNT_READ];
	log_applied_file(ingest, file, &state, &total);
}

void
apply_pending_files(IngestCall *ingest)
{
	MemoryContext caller;
	FileReadResult *results;
	MergeCounts *counts;

	if (ingest->pending_count == 0)
		return;
	caller = MemoryContextSwitchTo(ingest->pending_memory);
	results = palloc(ingest->pending_count * sizeof(FileReadResult));
	counts = palloc(ingest->pending_count * sizeof(MergeCounts));
	apply_file_list(ingest, list_pending_files(ingest),
					replaces_earlier_content(ingest, ingest->pending[0]),
					results, counts);
	for (int i = 0; i < ingest->pending_count; i++)
	{
		FileState state =
			make_applied_state(ingest, ingest->pending[i], &results[i],
							   counts[i].of[MERGE_COUNT_READ]);

		log_applied_file(ingest, ingest->pending[i], &state, &counts[i]);
	}

	ingest->pending_count = 0;
	ingest->pending_bytes = 0;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(ingest->pending_memory);
}

bool
can_add_pending_file(const IngestCall *ingest, const FileEntry *entry)
{
	return ingest->pending_count == 0 ||
		   (ingest->can_coalesce_files &&
			ingest->pending_count < MAX_PENDING_FILES &&
			ingest->pending_bytes + entry->size <= MAX_PENDING_BYTES);
}

void
add_pending_file(IngestCall *ingest, InputFile *file, MemoryContext memory)
{
	bool needs_own_statement = replaces_earlier_content(ingest, file);

	if (needs_own_statement || file->members != nullptr)
		apply_pending_files(ingest);
	if (file->members != nullptr)
	{
		MemoryContext caller = MemoryContextSwitchTo(memory);

		apply_archive(ingest, file);
		MemoryContextSwitchTo(caller);
		MemoryContextDelete(memory);
		return;
	}
	Assert(ingest->pending_count < MAX_PENDING_FILES);
	MemoryContextSetParent(memory, ingest->pending_memory);
	ingest->pending[ingest->pending_count++] = file;
	ingest->pending_bytes += file->hashed->file->bytes;
	if (needs_own_statement)
		apply_pending_files(ingest);
}

bool
has_pending_content(const IngestCall *ingest, const Digest *content)
{
	for (int i = 0; i < ingest->pending_count; i++)
		if (digests_equal(&ingest->pending[i]->hashed->content, content))
			return true;
	return false;
}
