/*
 * chunks.c
 *	  Distributes a table's files among processes, one chunk at a time.
 *
 * Files are split at fixed offsets, and a chunk owns the records that start in
 * it.  As a newline may be quoted, the offset and line number of its first
 * record are known only once the previous chunk is tokenized.  So a process
 * tokenizes its chunk speculatively, waits for the previous chunk's owner to
 * hand over that location, tokenizes again if its guess was wrong, and hands
 * over the next location.  The result is exact, and with correct guesses only
 * the handover is serial.
 *
 * A stream cannot be split.  The process that claims its first chunk reads all
 * of it, and any process that detects a stream advances the queue past it.
 *
 * Chunks are claimed in order, and handed over before chunk_scan_next()
 * returns.  So a process waits only for others that are inside that function.
 * If one of them fails, the statement is aborted, which ends the wait.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/atomics.h"
#include "storage/condition_variable.h"
#include "utils/wait_event.h"

#include "base/settings.h"
#include "fdw/format/csv/chunks.h"
#include "fdw/format/csv/header.h"
#include "fdw/format/csv/trailer.h"
#include "fdw/format/progress.h"

/* A handover usually takes microseconds, which is less than a sleep costs. */
#define SPINS_BEFORE_SLEEP 1000

#define NO_MORE_RECORDS PG_UINT64_MAX

/* Only the owner of current_chunk may access the non-atomic fields. */
typedef struct Handover
{
	pg_atomic_uint64 current_chunk; /* counted from the start of the file */
	RecordLocation next;
	bool follows_empty_line; /* no row is between one and "next" */

	/* See FileReadResult. */
	RecordLocation end;
	bool has_unterminated_row;
} Handover;

typedef struct ChunkQueue
{
	uint32 chunk_size;
	pg_atomic_uint64 next_chunk; /* numbered across all files */
	pg_atomic_uint64 bytes_done;
	pg_atomic_uint64 records_done;
	ConditionVariable handed_over;
	Handover handovers[FLEXIBLE_ARRAY_MEMBER]; /* by file */
} ChunkQueue;

Size
csv_get_queue_size(const FileList *files)
{
	return offsetof(ChunkQueue, handovers) + files->nfiles * sizeof(Handover);
}

void
csv_init_queue(void *area, const FileList *files)
{
	ChunkQueue *queue = area;

	queue->chunk_size = rownum_chunk_size;
	pg_atomic_init_u64(&queue->next_chunk, 0);
	pg_atomic_init_u64(&queue->bytes_done, 0);
	pg_atomic_init_u64(&queue->records_done, 0);
	ConditionVariableInit(&queue->handed_over);
	for (int i = 0; i < files->nfiles; i++)
	{
		Handover *handover = &queue->handovers[i];

		pg_atomic_init_u64(&handover->current_chunk, 0);
		handover->end = files->files[i].resume_at;
		handover->has_unterminated_row = false;
		handover->follows_empty_line = false;
	}
}

FileReadResult
csv_get_file_result(const void *area, int file)
{
	const Handover *handover = &((const ChunkQueue *) area)->handovers[file];

	return (FileReadResult){.end = handover->end,
							.has_unterminated_row =
								handover->has_unterminated_row};
}

static ChunkQueue *
get_queue(const ChunkScan *scan)
{
	return scan->base.queue;
}

void
chunk_scan_reset(ChunkScan *scan)
{
	input_close(scan->input);
	end_scan_progress(&scan->base);
	scan->in_stream = false;
	scan->base.file = 0;
	scan->first_chunk = 0;
}

static uint64
count_chunks(const ChunkScan *scan)
{
	uint64 size = scan->base.files->files[scan->base.file].size;
	uint32 chunk_size = get_queue(scan)->chunk_size;

	return (size + chunk_size - 1) / chunk_size;
}

/* Claims a chunk, advances to its file, and sets *chunk to its index there. */
static bool
claim_chunk(ChunkScan *scan, uint64 *chunk)
{
	uint64 claimed = pg_atomic_fetch_add_u64(&get_queue(scan)->next_chunk, 1);

	for (; scan->base.file < scan->base.files->nfiles; scan->base.file++)
	{
		*chunk = claimed - scan->first_chunk;
		if (*chunk < count_chunks(scan))
			return true;
		input_close(scan->input);
		scan->first_chunk += count_chunks(scan);
	}
	return false;
}

static void
claim_rest_of_file(ChunkScan *scan)
{
	pg_atomic_uint64 *next_chunk = &get_queue(scan)->next_chunk;
	uint64 end = scan->first_chunk + count_chunks(scan);
	uint64 next = pg_atomic_read_u64(next_chunk);

	while (next < end &&
		   !pg_atomic_compare_exchange_u64(next_chunk, &next, end))
		;
}

/* Returns the first record after both the header and the file's resume_at. */
static RecordLocation
locate_first_record(ChunkScan *scan)
{
	InputBuffer *input = scan->input;
	RecordLocation resume = input->raw.entry->resume_at;

	if (resume.offset <= scan->layout->rows_start)
		return (RecordLocation){scan->layout->rows_start,
								scan->layout->rows_line};

	/* The earlier read may have ended between the two bytes of a CRLF. */
	if (!input_at_end(input, resume.offset - 1))
	{
		const char *last =
			input_read(input, resume.offset - 1, resume.offset + 1);

		if (!input_at_end(input, resume.offset) &&
			memcmp(last, "\r\n", 2) == 0)
			resume.offset++;
	}
	return resume;
}

static void
open_file(ChunkScan *scan, uint64 chunk)
{
	input_open(scan->input, scan->base.files, scan->base.file);
	if (scan->input->is_stream)
	{
		claim_rest_of_file(scan);
		if (chunk > 0)
			return;
	}
	read_file_header(scan->layout, scan->input, scan->base.files,
					 scan->base.file);
	scan->in_stream = scan->input->is_stream;
	scan->first_record = scan->stream_next = locate_first_record(scan);
	scan->stream_counted = 0;
}

static void
add_progress(ChunkScan *scan, uint64 bytes, bool has_records)
{
	ChunkQueue *queue = get_queue(scan);
	uint32 records = has_records ? scan->input->index.nrecords : 0;

	report_scan_progress(
		&scan->base, scan->relid,
		pg_atomic_add_fetch_u64(&queue->bytes_done, (int64) bytes),
		pg_atomic_add_fetch_u64(&queue->records_done, records));
}

/* Returns the location of a record of the index that starts at "first". */
static RecordLocation
locate_record(const CsvIndex *index, RecordLocation first, uint32 record)
{
	return (RecordLocation){first.offset + csv_get_record_start(index, record),
							first.line + index->records[record].line};
}

/*
 * Sets where a later read resumes, for the index that starts at "first".  That
 * is before the trailer, because rows appended after it would make it data,
 * and before the last empty lines, which identify any notes after them.
 */
static void
set_resume_location(ChunkScan *scan, Handover *handover, RecordLocation first)
{
	const CsvIndex *index = &scan->input->index;
	uint32 record = index->nrecords;

	if (index->stop == CSV_DONE)
	{
		record =
			count_records_through_last_row(scan->layout, scan->input, record);
		if (record == 0 && handover->follows_empty_line)
			return;
		record = find_empty_line(scan->layout, index, record);
	}
	handover->follows_empty_line = record < index->nrecords;
	if (record == index->nrecords && index->stop == CSV_DONE &&
		input_has_unterminated_record(scan->input))
		record--;
	handover->end = locate_record(index, first, record);
}

/*
 * Moves "next" past the records of the index, which starts there and was
 * tokenized up to offset "end".
 */
static void
advance_past_records(ChunkScan *scan, RecordLocation *next, uint64 end)
{
	const CsvIndex *index = &scan->input->index;
	Handover *handover = &get_queue(scan)->handovers[scan->base.file];
	bool has_trailer =
		remove_trailer(&scan->base, scan->layout, scan->input, *next, end,
					   handover->follows_empty_line);

	set_resume_location(scan, handover, *next);
	scan->line = next->line;
	*next = locate_record(index, *next, index->nrecords);

	/* Nothing can be read after an unfinished record or the trailer. */
	if (index->stop != CSV_DONE || has_trailer)
		next->offset = NO_MORE_RECORDS;
}

static bool
is_current_chunk(Handover *handover, uint64 chunk)
{
	return pg_atomic_read_u64(&handover->current_chunk) == chunk;
}

static void
wait_for_handover(ChunkQueue *queue, Handover *handover, uint64 chunk)
{
	for (int spins = 0; !is_current_chunk(handover, chunk); spins++)
	{
		if (spins < SPINS_BEFORE_SLEEP)
			pg_spin_delay();
		else
			ConditionVariableSleep(&queue->handed_over, PG_WAIT_EXTENSION);
	}
	ConditionVariableCancelSleep();
	pg_memory_barrier();
}

/* Returns false if no record starts in the chunk. */
static bool
tokenize_chunk(ChunkScan *scan, uint64 chunk)
{
	ChunkQueue *queue = get_queue(scan);
	Handover *handover = &queue->handovers[scan->base.file];
	InputBuffer *input = scan->input;
	const CsvDialect *dialect = &scan->layout->dialect;
	uint64 start = chunk * queue->chunk_size;
	uint64 end = Min(start + queue->chunk_size, input->raw.entry->size);
	uint64 guess = end;
	bool has_records;

	Assert(!input->is_stream && start < end);
	if (chunk == 0)
		handover->next = scan->first_record;
	else if (!is_current_chunk(handover, chunk) &&
			 scan->first_record.offset < end)
		guess = input_speculate(input, dialect, start, end);
	wait_for_handover(queue, handover, chunk);

	has_records = handover->next.offset < end;
	if (has_records)
	{
		if (handover->next.offset != guess)
			input_tokenize(input, dialect, handover->next.offset, end);
		advance_past_records(scan, &handover->next, end);
	}

	pg_memory_barrier();
	pg_atomic_write_u64(&handover->current_chunk, chunk + 1);
	ConditionVariableBroadcast(&queue->handed_over);
	add_progress(scan, end - start, has_records);
	return has_records;
}

/* Returns false at the end of the stream. */
static bool
tokenize_stream(ChunkScan *scan)
{
	InputBuffer *input = scan->input;
	uint64 start = scan->stream_next.offset;
	uint64 end = start + get_queue(scan)->chunk_size;
	uint64 offset;

	scan->in_stream = start != NO_MORE_RECORDS && !input_at_end(input, start);
	if (scan->in_stream)
	{
		input_tokenize(input, &scan->layout->dialect, start, end);
		advance_past_records(scan, &scan->stream_next, end);
	}
	offset = text_stream_get_offset(input->stream);
	add_progress(scan, offset - scan->stream_counted, scan->in_stream);
	scan->stream_counted = offset;
	return scan->in_stream;
}

/* Returns true if an append shows that the unterminated row was incomplete. */
static bool
is_last_row_truncated(InputBuffer *input)
{
	return raw_file_has_grown(&input->raw) &&
		   (input->is_stream || input->index.stop != CSV_DONE ||
			!raw_file_continues_with_newline(&input->raw));
}

/*
 * Drops the last row of a file if it was truncated.  A row that was returned
 * once is also returned by a rescan.  If another scan may have returned it,
 * raises an error instead.
 */
static void
resolve_unterminated_row(ChunkScan *scan)
{
	InputBuffer *input = scan->input;
	int listing_index = input->raw.entry->listing_index;
	MemoryContext caller;

	if (!bms_is_member(listing_index, scan->read_to_end) &&
		is_last_row_truncated(input))
	{
		if (scan->base.files->has_several_readers)
			raw_file_report_change(&input->raw);
		csv_drop_last_record(&input->index);
		return;
	}
	caller = MemoryContextSwitchTo(input->memory);
	scan->read_to_end = bms_add_member(scan->read_to_end, listing_index);
	MemoryContextSwitchTo(caller);
	get_queue(scan)->handovers[scan->base.file].has_unterminated_row =
		input->index.stop != CSV_DONE ||
		!is_skipped_blank(scan->layout->options, &input->index,
						  input->index.nrecords - 1);
}

static bool
tokenize_next_chunk(ChunkScan *scan)
{
	uint64 chunk;

	while (!scan->in_stream || !tokenize_stream(scan))
	{
		CHECK_FOR_INTERRUPTS();
		if (!claim_chunk(scan, &chunk))
			return false;
		if (!raw_file_is_open(&scan->input->raw))
			open_file(scan, chunk);
		if (!scan->input->is_stream && tokenize_chunk(scan, chunk))
			break;
	}
	return true;
}

bool
chunk_scan_next(ChunkScan *scan)
{
	CHECK_FOR_INTERRUPTS();
	if (!tokenize_next_chunk(scan))
	{
		end_scan_progress(&scan->base);
		return false;
	}
	if (input_has_unterminated_record(scan->input))
		resolve_unterminated_row(scan);
	return true;
}
