/*
 * backslashes.c
 *	  Checks COPY's text format, and recognizes it in files read as CSV.
 *
 * These are separate passes over a chunk, so other files are not slowed.
 */
#include "postgres.h"

#include "fdw/convert/soft_converter.h"
#include "fdw/format/csv/backslashes.h"

/* A field of an index, which only moves forward */
typedef struct FieldCursor
{
	uint32 record;
	uint32 field; /* counted through the index */
} FieldCursor;

void
init_backslash_checks(FileLayout *layout, const CsvIndex *index)
{
	const TableOptions *options = layout->options;

	layout->newline = CSV_NEWLINE_NONE;
	if (options->format == FORMAT_TEXT && index->nrecords > 0)
		layout->newline = csv_get_newline(index, 0);

	layout->allows_text_null = nullptr;
	if (options->format != FORMAT_UNSET || !options->has_default_null ||
		strcmp(layout->dialect.delimiter, "\t") != 0)
		return;
	layout->allows_text_null = MemoryContextAllocZero(
		layout->file_context, layout->nfields * sizeof(bool));
	for (int i = 0; i < layout->table->natts; i++)
	{
		const char *null = options->columns[i].null;

		if (layout->fields[i] >= 0 && null != nullptr)
			layout->allows_text_null[layout->fields[i]] =
				strcmp(null, TEXT_FORMAT_NULL) == 0;
	}
}

/* Advances to the field that holds "offset", and returns its span. */
static CsvSpan
seek_field(const CsvIndex *index, FieldCursor *cursor, uint32 offset)
{
	const CsvRecord *record;

	while (csv_get_record_start(index, cursor->record + 1) <= offset)
		cursor->record++;
	record = &index->records[cursor->record];
	cursor->field = Max(cursor->field, record->first_field);
	while (index->edges[cursor->field + 1] < offset)
		cursor->field++;
	return csv_get_field(index, cursor->field,
						 cursor->field == record->first_field,
						 cursor->field + 1 == record[1].first_field);
}

static BackslashCheck
make_check(const CsvIndex *index, FieldCursor cursor, BackslashError error)
{
	return (BackslashCheck){error, cursor.record,
							cursor.field -
								index->records[cursor.record].first_field};
}

/* Returns the offsets of the records from "first" to before "end". */
static CsvSpan
get_records_span(const CsvIndex *index, uint32 first, uint32 end)
{
	return (CsvSpan){Min(csv_get_record_start(index, first), index->length),
					 Min(csv_get_record_start(index, end), index->length)};
}

static bool
has_raw_text(const CsvIndex *index, CsvSpan span, const char *text)
{
	return text != nullptr && span.end - span.start == strlen(text) &&
		   memcmp(index->data + span.start, text, strlen(text)) == 0;
}

static BackslashCheck
find_text_null(const FileLayout *layout, const CsvIndex *index,
			   uint32 first_record)
{
	CsvSpan span = get_records_span(index, first_record, index->nrecords);
	const char *end = index->data + span.end;
	FieldCursor cursor = {first_record};

	for (const char *next = index->data + span.start;
		 (next = memchr(next, '\\', end - next)) != nullptr; next++)
	{
		BackslashCheck check;

		if (next[1] != 'N' ||
			!has_raw_text(index,
						  seek_field(index, &cursor, next - index->data),
						  TEXT_FORMAT_NULL))
			continue;
		check = make_check(index, cursor, BACKSLASH_NULL_IN_CSV);
		if (check.field < layout->nfields &&
			!layout->allows_text_null[check.field])
			return check;
	}
	return (BackslashCheck){BACKSLASH_OK, index->nrecords};
}

/*
 * Returns a field decoded, and sets *length.  As in COPY, an escape's byte is
 * in the server encoding, and so is the result.  It may be invalid there.
 */
static char *
decode_in_server_encoding(const CsvIndex *index, CsvSpan span, int *length)
{
	CsvSpan whole = csv_include_escaped_byte(index, span);
	char *raw = pnstrdup(index->data + whole.start, whole.end - whole.start);
	char *text = pg_any_to_server(raw, (int) strlen(raw), PG_UTF8);

	/* Decoding in place is safe, as the output is never longer. */
	*length = (int) csv_decode_backslashes(text, strlen(text), text);
	text[*length] = '\0';
	if (text != raw)
		pfree(raw);
	return text;
}

static bool
is_byte_escape(const char *escape)
{
	return escape[1] == 'x' || (escape[1] >= '0' && escape[1] <= '7');
}

static bool
has_byte_escape(const CsvIndex *index, CsvSpan span)
{
	for (; (span.start = csv_find_escape(index, span)) < span.end;
		 span.start++)
		if (is_byte_escape(index->data + span.start))
			return true;
	return false;
}

uint32
decode_text_field(const CsvIndex *index, CsvSpan span, char *out)
{
	char *text;
	char *utf8;
	int length;

	if (!texts_need_recoding() || !has_byte_escape(index, span))
		return csv_unescape(index, span, out);

	text = decode_in_server_encoding(index, span, &length);
	utf8 = pg_server_to_any(text, length, PG_UTF8);
	length = (int) strlen(utf8);

	/* The escape of a non-ASCII byte takes four, and UTF-8 takes no more. */
	Assert((uint32) length <= span.end - span.start);
	memcpy(out, utf8, length);
	if (utf8 != text)
		pfree(utf8);
	pfree(text);
	return length;
}

/* Invalid raw bytes pass here: is_record_well_formed() rejects them. */
static bool
has_valid_byte_escapes(const CsvIndex *index, CsvSpan span)
{
	char *text;
	int length;
	bool is_valid;

	if (!pg_verify_mbstr(PG_UTF8, index->data + span.start,
						 (int) (span.end - span.start), true))
		return true;
	text = decode_in_server_encoding(index, span, &length);
	is_valid = pg_verifymbstr(text, length, true);
	pfree(text);
	return is_valid;
}

/* Checks the escapes of the records from "first_record" to "end_record". */
static BackslashCheck
find_invalid_escape(const FileLayout *layout, const CsvIndex *index,
					uint32 first_record, uint32 end_record)
{
	CsvSpan rest = get_records_span(index, first_record, end_record);
	FieldCursor cursor = {first_record};
	uint32 verified_end = 0;

	for (; (rest.start = csv_find_escape(index, rest)) < rest.end;
		 rest.start++)
	{
		const char *escape = index->data + rest.start;
		CsvSpan field;

		if (rest.start + 1 == index->length ||
			(escape[1] != '.' &&
			 (!is_byte_escape(escape) || rest.start < verified_end)))
			continue;
		field = seek_field(index, &cursor, rest.start);
		if (escape[1] == '.')
			return make_check(index, cursor, BACKSLASH_STRAY_MARKER);
		if (!has_raw_text(index, field, layout->options->null) &&
			!has_valid_byte_escapes(index, field))
			return make_check(index, cursor, BACKSLASH_INVALID_BYTE);
		verified_end = field.end;
	}
	return (BackslashCheck){BACKSLASH_OK, end_record};
}

/* Returns the first record whose newline differs from layout->newline. */
static uint32
find_mixed_newline(const FileLayout *layout, const CsvIndex *index,
				   uint32 record, uint32 end_record)
{
	for (; record < end_record; record++)
	{
		CsvNewline newline = csv_get_newline(index, record);

		if (newline != layout->newline && newline != CSV_NEWLINE_NONE &&
			!csv_is_comment(index, record))
			break;
	}
	return record;
}

BackslashCheck
find_backslash_error(const FileLayout *layout, const CsvIndex *index,
					 uint32 first_record)
{
	BackslashCheck check = {BACKSLASH_OK, index->nrecords};
	uint32 end_record;
	uint32 record;

	if (layout->allows_text_null != nullptr)
		return find_text_null(layout, index, first_record);
	if (layout->options->format != FORMAT_TEXT)
		return check;

	if (index->has_escapes)
		check =
			find_invalid_escape(layout, index, first_record, index->nrecords);
	end_record = Min(check.record + 1, index->nrecords);
	record = find_mixed_newline(layout, index, first_record, end_record);
	if (record < end_record)
		check = (BackslashCheck){BACKSLASH_MIXED_NEWLINE, record,
								 csv_get_field_count(index, record) - 1};
	return check;
}
