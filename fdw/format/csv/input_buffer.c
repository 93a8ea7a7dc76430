/*
 * input_buffer.c
 *	  Reads ranges of one file at a time, and tokenizes them.
 *
 * An uncompressed UTF-8 file is read at any offset.  Any other is a stream,
 * for which the buffer is a sliding window; seeking backward restarts it.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "base/batch.h"
#include "base/settings.h"
#include "fdw/format/csv/input_buffer.h"

#define BUFFER_PADDING CSV_PADDING

static_assert(BUFFER_PADDING >= BATCH_PADDING, "values point into the buffer");

/* The minimum size of a read from a stream */
#define MIN_STREAM_READ 4096

/* The maximum size of a read from a part of a stream that is skipped */
#define MAX_SKIP_READ ((Size) 256 * 1024)

static void
close_on_reset(void *input)
{
	input_close(input);
}

InputBuffer *
input_create(const TableOptions *options)
{
	InputBuffer *input = palloc0(sizeof(InputBuffer));

	/* As in COPY, SQL_ASCII means that no conversion is needed. */
	input->table_encoding = options->encoding;
	if (input->table_encoding == PG_SQL_ASCII)
		input->table_encoding = GetDatabaseEncoding();
	if (input->table_encoding == PG_SQL_ASCII)
		input->table_encoding = PG_UTF8;

	input->max_record_size = (uint32) rownum_max_record_size * 1024;
	input->is_text_format = options->format == FORMAT_TEXT;
	input->kernel = csv_select_kernel();
	input->lookahead = rownum_chunk_size / 32 + 1;
	input->memory = CurrentMemoryContext;
	input->reset_callback.func = close_on_reset;
	input->reset_callback.arg = input;
	MemoryContextRegisterResetCallback(input->memory, &input->reset_callback);
	return input;
}

void
input_close(InputBuffer *input)
{
	input->loaded_start = input->loaded_end = 0;
	raw_file_close(&input->raw);
}

/*
 * Grows "block" to at least "needed" bytes, preserving the first "retained".
 */
static void *
reserve_block(InputBuffer *input, void *block, Size *size, Size needed,
			  Size retained)
{
	void *larger;

	if (needed <= *size)
		return block;

	/* Avoid reallocating for a slightly larger chunk. */
	needed += needed / 16;
	larger = MemoryContextAllocHuge(input->memory, needed);
	if (block != NULL)
	{
		memcpy(larger, block, retained);
		pfree(block);
	}
	*size = needed;
	return larger;
}

static void
start_stream(InputBuffer *input)
{
	if (input->stream == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(input->memory);

		input->stream = text_stream_create(&input->raw);
		MemoryContextSwitchTo(caller);
	}
	input->is_stream = true;
	text_stream_start(input->stream, input->compression, input->encoding);
	input->size = PG_UINT64_MAX;
	input->loaded_start = input->loaded_end = 0;
}

static void
load_from_stream(InputBuffer *input, uint64 start, uint64 end)
{
	if (start < input->loaded_start)
		start_stream(input);
	while (input->loaded_end < Min(end, input->size))
	{
		uint64 first = Min(start, input->loaded_end);
		Size retained = input->loaded_end - first;
		Size capacity = Max(end - input->loaded_end, MIN_STREAM_READ);
		Size count;

		CHECK_FOR_INTERRUPTS();
		if (input->loaded_end < start)
			capacity = Min(capacity, MAX_SKIP_READ);
		if (first > input->loaded_start)
			memmove(input->buffer,
					input->buffer + (first - input->loaded_start), retained);
		input->loaded_start = first;
		input->buffer =
			reserve_block(input, input->buffer, &input->buffer_size,
						  retained + capacity + BUFFER_PADDING, retained);
		count = text_stream_read(input->stream, input->buffer + retained,
								 capacity);
		input->loaded_end += count;
		if (count == 0)
			input->size = input->loaded_end;
	}
}

static void
load_from_file(InputBuffer *input, uint64 start, uint64 end)
{
	input->loaded_start = input->loaded_end = start;
	input->buffer = reserve_block(input, input->buffer, &input->buffer_size,
								  end - start + BUFFER_PADDING, 0);
	raw_file_read(&input->raw, input->buffer, start, end);
	input->loaded_end = end;
}

/* Loads the part of a range that exists, and returns where that ends. */
static uint64
load_range(InputBuffer *input, uint64 start, uint64 end)
{
	/* One extra byte shows whether a stream ends with the range. */
	uint64 load_end = Min(end + input->is_stream, input->size);

	if (start < input->loaded_start || load_end > input->loaded_end)
	{
		if (input->is_stream)
			load_from_stream(input, start, load_end);
		else
			load_from_file(input, start, load_end);
		memset(input->buffer + (input->loaded_end - input->loaded_start), 0,
			   BUFFER_PADDING);
	}
	return Min(end, input->size);
}

/* One read covers the signature, the header, and all of a small file. */
static Size
load_head(InputBuffer *input)
{
	return load_range(input, 0,
					  Max(2 * (uint64) input->lookahead, SIGNATURE_SIZE));
}

void
input_open(InputBuffer *input, const FileList *files, int file)
{
	Size length;

	input_close(input);
	raw_file_open(&input->raw, files, file);
	input->path = input->raw.path;
	input->size = input->raw.entry->size;
	input->encoding = PG_UTF8;
	input->is_stream = false;

	length = load_head(input);
	input->compression = detect_compression(input->buffer, length);
	if (input->compression != COMPRESSION_NONE)
	{
		start_stream(input);
		length = load_head(input);
	}
	reject_other_formats(input->path, input->compression, input->buffer,
						 length);

	/* A byte-order mark overrides the option "encoding". */
	input->encoding =
		detect_encoding(input->buffer, length, input->table_encoding);
	if (input->encoding != PG_UTF8)
		start_stream(input);
}

bool
input_at_end(InputBuffer *input, uint64 offset)
{
	if (input->size == PG_UINT64_MAX && offset >= input->loaded_end)
		load_range(input, offset, offset);
	return offset >= input->size;
}

const char *
input_read(InputBuffer *input, uint64 start, uint64 end)
{
	load_range(input, start, end);
	return input->buffer + (start - input->loaded_start);
}

uint8
input_get_original_byte(const InputBuffer *input, const char *invalid_byte)
{
	return input->encoding == PG_UTF8
			   ? (uint8) *invalid_byte
			   : text_stream_get_original_byte(invalid_byte);
}

/* Tokenizes from "start" to "stop", for the records that start before "end" */
static void
tokenize_range(InputBuffer *input, const CsvDialect *dialect, uint64 start,
			   uint64 end, uint64 stop)
{
	CsvText text = {
		.data = input_read(input, start, stop),
		.length = stop - start,
		.limit = Min(end, stop) - start,
		.is_final = stop == input->size,
	};

	input->index_memory =
		reserve_block(input, input->index_memory, &input->index_size,
					  csv_get_index_size(&text), 0);
	csv_tokenize(input->kernel, dialect, &text, input->index_memory,
				 &input->index);
}

bool
input_has_unterminated_record(const InputBuffer *input)
{
	const CsvIndex *index = &input->index;

	/* The tokenizer supplies the newline, one byte past the text. */
	return index->stop == CSV_UNCLOSED_QUOTE ||
		   csv_get_record_start(index, index->nrecords) > index->length;
}

/*
 * For text format.  Returns true if the backslashes before the byte at
 * "offset" escape it.  "is_first_escaped" is the result for offset 0.
 */
static bool
is_escaped(const char *data, Size offset, bool is_first_escaped)
{
	Size count = 0;

	while (count < offset && data[offset - count - 1] == '\\')
		count++;
	return (count % 2 == 1) != (count == offset && is_first_escaped);
}

bool
input_ends_with_newline(InputBuffer *input)
{
	uint64 tail_size = input->is_text_format ? input->max_record_size : 1;
	uint64 start =
		input->is_stream ? 0 : input->size - Min(input->size, tail_size);
	bool is_next_escaped = false;
	bool is_newline = false;

	while (!input_at_end(input, start))
	{
		uint64 end = load_range(input, start, start + rownum_chunk_size);
		const char *data = input_read(input, start, end);
		Size last = end - start - 1;

		is_newline = data[last] == '\n' || data[last] == '\r';
		if (input->is_text_format)
		{
			is_newline &= !is_escaped(data, last, is_next_escaped);
			is_next_escaped = is_escaped(data, last + 1, is_next_escaped);
		}
		start = end;
	}
	return is_newline;
}

bool
input_is_record_too_long(const InputBuffer *input, uint32 record)
{
	const CsvIndex *index = &input->index;
	uint32 end = record < index->nrecords
					 ? csv_get_record_start(index, record + 1)
					 : index->length;

	return end - csv_get_record_start(index, record) > input->max_record_size;
}

static uint32
get_lookahead(const InputBuffer *input)
{
	return Max(input->lookahead, input->min_lookahead);
}

void
input_tokenize(InputBuffer *input, const CsvDialect *dialect, uint64 start,
			   uint64 end)
{
	const CsvIndex *index = &input->index;
	uint64 lookahead = get_lookahead(input);

	for (;;)
	{
		tokenize_range(input, dialect, start, end,
					   load_range(input, start, end + lookahead));
		if (index->stop != CSV_NEEDS_MORE ||
			input_is_record_too_long(input, index->nrecords))
			return;

		/* Growing by a factor keeps the time linear in the record's size. */
		lookahead = Min(lookahead * 4, input->max_record_size);

		/* Later records are likely to be as long. */
		input->lookahead = Min(lookahead, (uint64) rownum_chunk_size);
	}
}

/*
 * A wrong guess can look like an unclosed quote, so this never reads further.
 */
uint64
input_speculate(InputBuffer *input, const CsvDialect *dialect, uint64 start,
				uint64 end)
{
	uint64 stop = load_range(input, start - 1, end + get_lookahead(input));

	/* A record starts right at "start" if the byte before it ends a line. */
	const char *data = input_read(input, start - 1, stop);
	uint64 guess =
		start - 1 + csv_guess_start(dialect, data, stop - (start - 1));

	if (guess >= end)
		return end;
	tokenize_range(input, dialect, guess, end, stop);
	return input->index.stop == CSV_NEEDS_MORE ? end : guess;
}
