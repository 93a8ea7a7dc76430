/*
 * tokenizer.c
 *	  Selects a kernel, lays out its index, and reads fields from an
 *	  index.
 */
#include <string.h>

#include "fdw/format/csv/tokenizer/kernels.h"
#include "fdw/format/csv/tokenizer/tokenizer.h"

/*
 * Kernels write a block's maximum entry count before they count entries.
 */
#define INDEX_SLACK (3 * CSV_BLOCK_SIZE)

/* The bytes in which csv_guess_start() searches for a closing quote */
#define GUESS_DISTANCE 1024

const CsvKernel *const csv_kernels[] = {
#ifdef CSV_HAVE_X86_KERNELS
	&csv_kernel_avx512,	  &csv_kernel_avx2,
	&csv_kernel_sse2,
#endif
#ifdef CSV_HAVE_NEON_KERNEL
	&csv_kernel_neon,
#endif
	&csv_kernel_portable, NULL,
};

CsvDialect
csv_make_dialect(const char *delimiter, char quote, char escape,
				 const char *comment)
{
	CsvDialect dialect = {.quote = quote,
						  .escape = escape,
						  .extra_length = strlen(delimiter) - 1,
						  .comment_length = strlen(comment)};

	memcpy(dialect.delimiter, delimiter, dialect.extra_length + 1);
	memcpy(dialect.comment, comment, dialect.comment_length);
	return dialect;
}

const CsvKernel *
csv_select_kernel(void)
{
	const CsvKernel *const *kernel = csv_kernels;

	/* The last kernel is portable. */
	while (kernel[1] != NULL && !kernel[0]->is_usable())
		kernel++;
	return *kernel;
}

/* csv_may_have_escapes() loads two words at a time. */
static size_t
count_escape_words(const CsvText *text)
{
	return text->length / CSV_BLOCK_SIZE + 2;
}

static size_t
get_edge_capacity(const CsvText *text)
{
	return csv_get_field_capacity(text) + INDEX_SLACK;
}

size_t
csv_get_index_size(const CsvText *text)
{
	size_t records = text->length < text->limit ? text->length : text->limit;

	return count_escape_words(text) * sizeof(uint64_t) +
		   get_edge_capacity(text) * sizeof(uint32_t) +
		   (records + INDEX_SLACK) * sizeof(CsvRecord);
}

static void
clear_errors_after_records(CsvIndex *index)
{
	uint32_t end = csv_get_record_start(index, index->nrecords);

	if (index->invalid_byte >= end)
		index->invalid_byte = CSV_NO_OFFSET;
	if (index->text_after_quote >= end)
		index->text_after_quote = CSV_NO_OFFSET;
}

void
csv_tokenize(const CsvKernel *kernel, const CsvDialect *dialect,
			 const CsvText *text, void *memory, CsvIndex *index)
{
	*index = (CsvIndex){
		.data = text->data,
		.length = text->length,
		.dialect = *dialect,
		.stop = CSV_NEEDS_MORE,
		.escapes = memory,
		.invalid_byte = CSV_NO_OFFSET,
		.text_after_quote = CSV_NO_OFFSET,
	};
	index->edges = (uint32_t *) (index->escapes + count_escape_words(text));
	index->records = (CsvRecord *) (index->edges + get_edge_capacity(text));
	index->edges[0] = UINT32_MAX;
	index->records[0] = (CsvRecord){0, 0};

	kernel->tokenize(text, index);
	if (csv_is_text_format(dialect) && index->has_escapes)
		csv_stop_at_end_marker(index, text->is_final);

	/* The kernel may have reported errors beyond the last record. */
	clear_errors_after_records(index);
}

void
csv_drop_last_record(CsvIndex *index)
{
	index->nrecords -= index->stop == CSV_DONE;
	index->nfields = index->records[index->nrecords].first_field;
	index->stop = CSV_DONE;
	clear_errors_after_records(index);
}

static bool
is_newline(char byte)
{
	return byte == '\n' || byte == '\r';
}

uint32_t
csv_find_newline(const char *data, uint32_t at, uint32_t length)
{
	while (at < length && !is_newline(data[at]))
		at++;
	return at;
}

uint32_t
csv_find_next_line(const char *data, uint32_t at, uint32_t length)
{
	at = csv_find_newline(data, at, length);
	if (at + 1 < length && data[at] == '\r' && data[at + 1] == '\n')
		at++;
	return at < length ? at + 1 : length;
}

uint32_t
csv_guess_start(const CsvDialect *dialect, const char *data, uint32_t length)
{
	uint32_t start = csv_find_next_line(data, 0, length);

	if (dialect->quote == '\0')
	{
		/* A newline after a backslash is more often escaped than not. */
		while (csv_is_text_format(dialect) && start >= 2 && start < length &&
			   data[start - 2] == dialect->escape)
			start = csv_find_next_line(data, start, length);
		return start;
	}

	/* If the next unescaped quote ends a field, that newline was quoted. */
	for (uint32_t at = start; at + 1 < length && at < start + GUESS_DISTANCE;
		 at++)
	{
		if (data[at] == dialect->escape && data[at + 1] == dialect->quote)
			at++;
		else if (data[at] == dialect->quote)
		{
			if (data[at + 1] == dialect->delimiter[0] ||
				is_newline(data[at + 1]))
				return csv_find_next_line(data, at, length);
			break;
		}
	}
	return start;
}

bool
csv_is_blank(const CsvIndex *index, uint32_t record)
{
	uint32_t first = index->records[record].first_field;
	uint32_t count = csv_get_field_count(index, record);

	if (csv_is_comment(index, record))
		return true;
	for (uint32_t i = 0; i < count; i++)
	{
		CsvSpan span = csv_get_field(index, first + i, i == 0, i == count - 1);

		while (count == 1 && span.start < span.end &&
			   (index->data[span.start] == ' ' ||
				index->data[span.start] == '\t'))
			span.start++;
		if (span.start < span.end)
			return false;
	}
	return true;
}

uint32_t
csv_get_line_at(const CsvIndex *index, uint32_t record, uint32_t offset)
{
	const char *data = index->data;
	uint32_t line = index->records[record].line;

	for (uint32_t at = csv_get_record_start(index, record); at < offset; at++)
		line += data[at] == '\n' || (data[at] == '\r' && data[at + 1] != '\n');
	return line;
}

/* Returns the offset of the first escape in a span, or the span's end. */
static inline uint32_t
find_escape(const CsvIndex *index, CsvSpan span)
{
	for (uint32_t at = span.start; at < span.end; at = (at | 63) + 1)
	{
		uint64_t bits = index->escapes[at / 64] >> (at % 64);

		if (bits != 0)
		{
			at += __builtin_ctzll(bits);
			return at < span.end ? at : span.end;
		}
	}
	return span.end;
}

/* A wrapper, so that csv_unescape() can inline find_escape() */
uint32_t
csv_find_escape(const CsvIndex *index, CsvSpan span)
{
	return find_escape(index, span);
}

uint32_t
csv_unescape(const CsvIndex *index, CsvSpan span, char *out)
{
	uint32_t length = 0;

	if (csv_is_text_format(&index->dialect))
	{
		span = csv_include_escaped_byte(index, span);
		return csv_decode_backslashes(index->data + span.start,
									  span.end - span.start, out);
	}
	while (span.start < span.end)
	{
		uint32_t run = find_escape(index, span) - span.start;

		if (run <= CSV_UNESCAPE_SLACK)
			memcpy(out + length, index->data + span.start, CSV_UNESCAPE_SLACK);
		else
			memcpy(out + length, index->data + span.start, run);
		length += run;
		span.start += run + 1;
	}
	return length;
}
