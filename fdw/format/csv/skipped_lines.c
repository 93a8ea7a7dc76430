/*
 * skipped_lines.c
 *	  Recognizes a second header, and a repeat of the file's preamble.
 *
 * The preamble is everything above the header: titles, a "sep=" line and the
 * lines of "skip_lines".  It recurs in concatenated files.  A row may have the
 * same text as a padded title, so a repeat is skipped only above a header.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "fdw/format/csv/repeated_header.h"
#include "fdw/format/csv/skipped_lines.h"

/* Repeats of a longer preamble are not recognized. */
constexpr uint32 MAX_PREAMBLE_BYTES = 16 * 1024;

/* By how many bytes a later preamble may be longer than the first */
constexpr uint32 PREAMBLE_SLACK_BYTES = 1024;

typedef struct PreambleLine
{
	const char *text;
	uint32 length;
} PreambleLine;

static void
read_preamble(FileLayout *layout, InputBuffer *input)
{
	const uint32 length = layout->header_start;
	const char *data = input_read(input, 0, length);
	uint32 start =
		has_utf8_bom(data, length) ? strlen(UTF8_BYTE_ORDER_MARK) : 0;

	data = memcpy(palloc(length), data, length);
	for (; start < length; start = csv_find_next_line(data, start, length))
	{
		PreambleLine *line = palloc(sizeof(PreambleLine));

		*line = (PreambleLine){data + start,
							   csv_find_newline(data, start, length) - start};
		layout->preamble_lines = lappend(layout->preamble_lines, line);
		add_line_prefixes(layout, line->text, line->length);
	}
}

/* Returns how far the header may end after the start of a preamble line. */
static uint32
get_window_size(const FileLayout *layout)
{
	return layout->header_start + layout->header.len + PREAMBLE_SLACK_BYTES;
}

void
init_skipped_lines(FileLayout *layout, InputBuffer *input)
{
	MemoryContext caller = MemoryContextSwitchTo(layout->file_context);
	const char *text = layout->options->second_header;

	layout->second_header = nullptr;
	if (text != nullptr)
	{
		text = pg_server_to_any(text, (int) strlen(text), PG_UTF8);
		layout->second_header = text;
		add_line_prefixes(layout, text, strlen(text));
	}
	layout->preamble_lines = NIL;
	if (layout->header.len > 0 && layout->header_start > 0 &&
		layout->header_start <= MAX_PREAMBLE_BYTES)
		read_preamble(layout, input);
	input->min_lookahead =
		layout->preamble_lines != NIL ? get_window_size(layout) : 0;
	MemoryContextSwitchTo(caller);
}

static bool
has_text(const CsvIndex *index, CsvSpan span, const char *text, size_t length)
{
	return span.end - span.start == length &&
		   memcmp(index->data + span.start, text, length) == 0;
}

/* Returns true if the header is "line_count" lines below offset "start". */
static bool
precedes_header(const FileLayout *layout, const CsvIndex *index, uint32 start,
				int line_count)
{
	const uint32 window_end = start + get_window_size(layout);
	const uint32 limit = Min(window_end, index->length);
	uint32 end;

	while (line_count-- > 0)
		start = csv_find_next_line(index->data, start, limit);
	end = start + layout->header.len;
	return end <= limit && end < window_end &&
		   csv_find_newline(index->data, end, limit) == end &&
		   has_text(index, (CsvSpan){start, end}, layout->header.data,
					layout->header.len);
}

bool
is_skipped_line(const FileLayout *layout, const CsvIndex *index, uint32 record)
{
	const CsvSpan whole = get_record_span(index, record);
	const CsvSpan span = skip_byte_order_mark(index, whole);
	const int line_count = list_length(layout->preamble_lines);

	if (layout->second_header != nullptr &&
		has_text(index, span, layout->second_header,
				 strlen(layout->second_header)))
		return true;
	for (int i = 0; i < line_count; i++)
	{
		const PreambleLine *line = list_nth(layout->preamble_lines, i);

		if (has_text(index, span, line->text, line->length) &&
			precedes_header(layout, index, whole.start, line_count - i))
			return true;
	}
	return false;
}
