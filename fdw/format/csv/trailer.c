/*
 * trailer.c
 *	  Removes the footer and the notes that follow a file's last row.
 *
 * A trailer consists of a row that matches the option "footer", of one-field
 * notes after an empty line, or of both in that order.  If a chunk ends as a
 * trailer would, it is tokenized again with a later end, until another row or
 * the end of the file appears.  Its start stays the same, so a stream never
 * restarts.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "fdw/format/csv/comments.h"
#include "fdw/format/csv/header_line.h"
#include "fdw/format/csv/record_checks.h"
#include "fdw/format/csv/trailer.h"

/* More one-field lines than this are data, such as another table. */
constexpr int MAX_NOTE_COUNT = 100;

constexpr int MAX_NOTE_EXCERPT_BYTES = 200;

/* Record indexes.  Each is the index's nrecords if there is no such record. */
typedef struct Trailer
{
	uint32 first_record; /* the footer, or else the first note */
	uint32 first_note;
} Trailer;

/* Returns true for a blank record or a comment that is not an error. */
static bool
is_ignored_record(const FileLayout *layout, const InputBuffer *input,
				  uint32 record)
{
	return is_skipped_blank(layout->options, &input->index, record) &&
		   !is_ambiguous_comment(layout, input, record);
}

uint32
count_records_through_last_row(const FileLayout *layout,
							   const InputBuffer *input, uint32 end_record)
{
	while (end_record > 0 && is_ignored_record(layout, input, end_record - 1))
		end_record--;
	return end_record;
}

/* Returns the unquoted span of the first non-empty field, or an empty span. */
static CsvSpan
find_first_value(const CsvIndex *index, uint32 record)
{
	uint32 field_count = csv_get_field_count(index, record);
	CsvSpan span = {};

	for (uint32 i = 0; i < field_count && span.start == span.end; i++)
	{
		span = get_record_field(index, record, i);
		csv_unquote(index, &span);
	}
	return span;
}

bool
matches_footer(const TableOptions *options, const CsvIndex *index,
			   uint32 record)
{
	const char *footer = options->footer;
	CsvSpan span;
	char *value;
	char *expected;
	uint32 length;
	bool is_equal;

	if (footer == nullptr || csv_is_comment(index, record))
		return false;
	span = find_first_value(index, record);
	value = palloc(span.end - span.start + CSV_UNESCAPE_SLACK);
	length = csv_unescape(index, span, value);
	expected = pg_server_to_any(footer, (int) strlen(footer), PG_UTF8);
	is_equal =
		length == strlen(expected) && memcmp(value, expected, length) == 0;
	if (expected != footer)
		pfree(expected);
	pfree(value);
	return is_equal;
}

static bool
allows_notes(const FileLayout *layout)
{
	return layout->nfields - layout->has_trailing_delimiter > 1 &&
		   !layout->options->keep_blank_rows &&
		   layout->options->format != FORMAT_TEXT;
}

static bool
is_empty_line(const CsvIndex *index, uint32 record)
{
	return csv_get_field_count(index, record) == 1 &&
		   csv_is_blank(index, record) && !csv_is_comment(index, record);
}

uint32
find_empty_line(const FileLayout *layout, const CsvIndex *index, uint32 record)
{
	if (!allows_notes(layout))
		return index->nrecords;
	while (record < index->nrecords && !is_empty_line(index, record))
		record++;
	return record;
}

/*
 * Returns true if a common delimiter splits a one-field record into the fields
 * of a row.  Punctuation does not count, as a space follows it.
 */
static bool
is_row_of_other_dialect(const FileLayout *layout, const CsvIndex *index,
						uint32 record)
{
	CsvSpan span = get_record_span(index, record);

	for (const char *const *at = candidate_delimiters; *at != nullptr; at++)
	{
		uint32 field_count = 1;

		for (uint32 i = span.start; i < span.end; i++)
			field_count += index->data[i] == **at &&
						   (i + 1 == span.end || index->data[i + 1] != ' ');
		if (field_count == layout->nfields)
			return true;
	}
	return false;
}

/* A note is one line, because a stray quote could enclose rows. */
static bool
could_be_note(const FileLayout *layout, const InputBuffer *input,
			  uint32 record)
{
	const CsvIndex *index = &input->index;

	return csv_get_field_count(index, record) == 1 &&
		   !csv_is_comment(index, record) &&
		   index->records[record + 1].line <=
			   index->records[record].line + 1 &&
		   is_record_well_formed(input, record) &&
		   !is_row_of_other_dialect(layout, index, record);
}

/* Returns Trailer.first_note for a file that ends where the index does. */
static uint32
find_first_note(const FileLayout *layout, const InputBuffer *input,
				bool follows_empty_line)
{
	const CsvIndex *index = &input->index;
	uint32 first_note = index->nrecords;
	uint32 candidate = index->nrecords;
	int note_count = 0;

	if (!allows_notes(layout))
		return first_note;
	for (uint32 record = index->nrecords; record-- > 0;)
	{
		if (is_empty_line(index, record))
			first_note = candidate;
		else if (is_ignored_record(layout, input, record))
			continue;
		else if (++note_count <= MAX_NOTE_COUNT &&
				 could_be_note(layout, input, record))
			candidate = record;
		else
			return first_note;
	}
	return follows_empty_line ? candidate : first_note;
}

/* Returns the trailer of a file that ends where the index does. */
static Trailer
find_trailer(const FileLayout *layout, const InputBuffer *input,
			 bool follows_empty_line)
{
	const TableOptions *options = layout->options;
	const CsvIndex *index = &input->index;
	uint32 first_note = find_first_note(layout, input, follows_empty_line);
	Trailer trailer = {first_note, first_note};
	uint32 record_count;

	if (options->footer == nullptr)
		return trailer;

	/* A file has one footer, which may be among the notes. */
	for (uint32 record = first_note; record < index->nrecords; record++)
		if (matches_footer(options, index, record))
			return trailer;
	record_count = count_records_through_last_row(layout, input, first_note);
	if (record_count > 0 && is_record_well_formed(input, record_count - 1) &&
		matches_footer(options, index, record_count - 1))
		trailer.first_record = record_count - 1;
	return trailer;
}

/*
 * Tokenizes from offset "start" again, so that twice as many bytes follow
 * "record".  Returns false if there are no more records to tokenize.
 */
static bool
extend_index(const FileLayout *layout, InputBuffer *input, uint64 start,
			 uint32 record)
{
	const CsvIndex *index = &input->index;
	uint32 length = csv_get_record_start(index, index->nrecords);
	uint32 tail_length = length - csv_get_record_start(index, record + 1);

	CHECK_FOR_INTERRUPTS();
	if (index->stop != CSV_DONE || input_at_end(input, start + length))
		return false;
	if (tail_length > input->max_record_size)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg(
				"more than %u kB of skipped lines follow a possible footer or note in file \"%s\"",
				input->max_record_size / 1024, input->path),
			errhint("Raise \"rownum.max_record_size\"."));
	input_tokenize(input, &layout->dialect, start,
				   start + length + tail_length + 1);
	return true;
}

static void
collect_notes(FormatScan *scan, const CsvIndex *index, uint64 first_line,
			  uint32 first_note)
{
	StringInfoData notes;

	initStringInfo(&notes);
	for (uint32 record = first_note; record < index->nrecords; record++)
		if (!is_skipped_blank(scan->options, index, record))
			appendStringInfo(
				&notes, "%sLine " UINT64_FORMAT ": %s",
				notes.len > 0 ? "\n" : "",
				first_line + index->records[record].line,
				get_record_excerpt(index, record, MAX_NOTE_EXCERPT_BYTES));
	scan->notes = MemoryContextStrdup(GetMemoryChunkContext(scan), notes.data);
	scan->notes_file = scan->file;
}

/* Under "fill_missing_fields", only the option "footer" identifies notes. */
static void
reject_ambiguous_note(const FileLayout *layout, const InputBuffer *input,
					  uint64 first_line, uint32 first_note)
{
	const CsvIndex *index = &input->index;

	if (!layout->options->fill_missing_fields ||
		first_note == index->nrecords ||
		matches_footer(layout->options, index, first_note))
		return;
	ereport(
		ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
		errmsg(
			"one-field lines at the end of the file could be notes or rows"),
		errdetail(
			"They follow an empty line, and the option \"fill_missing_fields\" is set."),
		errhint(
			"To skip them, set \"footer\" to the text of the first. To read them and empty lines as rows, set \"keep_blank_rows\" to 'true'."),
		errcontext_file(input->path,
						first_line + index->records[first_note].line,
						nullptr));
}

bool
remove_trailer(FormatScan *scan, const FileLayout *layout, InputBuffer *input,
			   RecordLocation start, uint64 end, bool follows_empty_line)
{
	CsvIndex *index = &input->index;
	const uint32 record_count = index->nrecords;
	Trailer trailer = find_trailer(layout, input, follows_empty_line);

	if (trailer.first_record == record_count)
		return false;
	while (trailer.first_record < record_count &&
		   extend_index(layout, input, start.offset, trailer.first_record))
		trailer = find_trailer(layout, input, follows_empty_line);
	if (trailer.first_record >= record_count ||
		(index->stop != CSV_DONE && !csv_has_end_marker(index)))
	{
		input_tokenize(input, &layout->dialect, start.offset, end);
		return false;
	}

	reject_ambiguous_note(layout, input, start.line, trailer.first_note);
	if (scan->collects_notes && scan->notes == nullptr &&
		trailer.first_note < index->nrecords)
		collect_notes(scan, index, start.line, trailer.first_note);
	index->nrecords = trailer.first_record;
	index->nfields = index->records[index->nrecords].first_field;
	return true;
}
