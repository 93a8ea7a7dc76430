/*
 * record_errors.c
 *	  Builds and raises the errors for invalid records.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "fdw/format/csv/backslashes.h"
#include "fdw/format/csv/comments.h"
#include "fdw/format/csv/record_checks.h"
#include "fdw/format/csv/record_errors.h"
#include "fdw/format/csv/repeated_header.h"

typedef struct InvalidRecord
{
	const InputBuffer *input;
	const CsvIndex *index;
	const FileLayout *layout;
	uint32 record;
	uint32 first_field;
	uint64 first_line; /* of the index */
	uint64 line;	   /* of the record */
} InvalidRecord;

/* Returns the field, finished or not, that contains "offset" or ends at it. */
static uint32
find_field_at(const InvalidRecord *invalid, uint32 offset)
{
	uint32 field = invalid->first_field;

	while (field < invalid->index->nfields &&
		   invalid->index->edges[field + 1] < offset)
		field++;
	return field;
}

static uint32
get_field_start(const InvalidRecord *invalid, uint32 field)
{
	return invalid->index->edges[field] + 1;
}

static uint64
get_line_at(const InvalidRecord *invalid, uint32 offset)
{
	return invalid->first_line +
		   csv_get_line_at(invalid->index, invalid->record, offset);
}

static const char *
get_column_at(const InvalidRecord *invalid, uint32 offset)
{
	return get_bound_column_name(invalid->layout,
								 find_field_at(invalid, offset) -
									 invalid->first_field);
}

static RecordError
describe_long_record(const InvalidRecord *invalid)
{
	return (RecordError){
		.sqlstate = ERRCODE_PROGRAM_LIMIT_EXCEEDED,
		.message = psprintf("record is longer than %u kB",
							invalid->input->max_record_size / 1024),
		.hint =
			invalid->index->dialect.quote == '\0'
				? "Raise \"rownum.max_record_size\"."
				: "Look for a quote that is not closed, or raise \"rownum.max_record_size\".",
		.line = invalid->line,
	};
}

static RecordError
describe_wide_record(const InvalidRecord *invalid)
{
	return (RecordError){
		.sqlstate = ERRCODE_TOO_MANY_COLUMNS,
		.message = psprintf("record has more than %d fields", CSV_MAX_FIELDS),
		.line = invalid->line,
	};
}

static RecordError
describe_unclosed_quote(const InvalidRecord *invalid)
{
	uint32 opening = get_field_start(invalid, invalid->index->nfields);

	return (RecordError){
		.sqlstate = ERRCODE_BAD_COPY_FILE_FORMAT,
		.message = "quoted field is not closed",
		.hint =
			"If the file is complete, check the options \"quote\" and \"escape\". If quotes are data, set \"quote\" to ''.",
		.line = get_line_at(invalid, opening),
		.column = get_column_at(invalid, opening),
	};
}

/* Locates the error at the opening quote, which may be its cause. */
static RecordError
describe_text_after_quote(const InvalidRecord *invalid, uint32 offset)
{
	const CsvDialect *dialect = &invalid->index->dialect;
	uint32 opening = get_field_start(invalid, find_field_at(invalid, offset));
	uint64 closing_line = get_line_at(invalid, offset);
	RecordError error = {
		.sqlstate = ERRCODE_BAD_COPY_FILE_FORMAT,
		.message = "text follows the closing quote of a field",
		.hint =
			dialect->escape == dialect->quote
				? "Double each quote inside a field or, if the file writes \\\", set the option \"escape\" to '\\'. If quotes are data, set \"quote\" to ''."
				: "If the file doubles each quote inside a field, drop the option \"escape\".",
		.line = get_line_at(invalid, opening),
		.column = get_column_at(invalid, opening),
	};

	if (closing_line != error.line)
		error.detail = psprintf("The quote closes on line %llu.",
								(unsigned long long) closing_line);
	return error;
}

/*
 * Formats the bytes that follow the first of the invalid UTF-8 sequence at
 * "span".  They may be valid text, which only the table's owner may see.
 */
static const char *
format_following_bytes(const InvalidRecord *invalid, CsvSpan span)
{
	const uint8 *bytes = (const uint8 *) invalid->index->data + span.start;
	uint32 length = Min((uint32) pg_utf_mblen(bytes), span.end - span.start);
	const char *text = "";

	if (invalid->input->encoding == PG_UTF8 && invalid->layout != nullptr &&
		invalid->layout->options->show_raw)
		for (uint32 i = 1; i < length; i++)
			text = psprintf("%s 0x%02x", text, bytes[i]);
	return text;
}

/* "offset" may be a few bytes past the start of the invalid character. */
static RecordError
describe_invalid_byte(const InvalidRecord *invalid, uint32 offset)
{
	const char *data = invalid->index->data;
	uint32 field = find_field_at(invalid, offset);
	uint32 start = get_field_start(invalid, field);
	uint8 byte;

	offset = start + pg_encoding_verifymbstr(
						 PG_UTF8, data + start,
						 (int) (invalid->index->edges[field + 1] - start));
	byte = input_get_original_byte(invalid->input, data + offset);
	return (RecordError){
		.sqlstate = ERRCODE_CHARACTER_NOT_IN_REPERTOIRE,
		.message = psprintf(
			"invalid byte sequence for encoding \"%s\": 0x%02x%s",
			get_encoding_name(invalid->input->encoding), byte,
			format_following_bytes(
				invalid, (CsvSpan){offset, invalid->index->edges[field + 1]})),
		.hint =
			byte == '\0'
				? "Text cannot hold a zero byte. If the file is UTF-16, it needs a byte-order mark."
			: is_utf16_encoding(invalid->input->encoding)
				? "The file has an unpaired surrogate, or is truncated inside a character. Export it again."
				: "Set the option \"encoding\" to the file's encoding, such as 'WIN1252', or save the file as UTF-8.",
		.line = get_line_at(invalid, offset),
		.column = get_column_at(invalid, offset),
	};
}

static bool
record_contains(const InvalidRecord *invalid, char byte)
{
	const CsvIndex *index = invalid->index;
	uint32 start = csv_get_record_start(index, invalid->record);
	uint32 end = csv_get_record_start(index, invalid->record + 1) - 1;

	return memchr(index->data + start, byte, end - start) != nullptr;
}

static const char *
get_missing_field_hint(const InvalidRecord *invalid, uint32 field_count)
{
	if (csv_get_newline(invalid->index, invalid->record) == CSV_NEWLINE_NONE)
		return "The file ends in this row without a newline, so it may be truncated. If the row is a footer, set the option \"footer\". The option \"fill_missing_fields\" applies only to rows that end in a newline.";
	if (invalid->layout->options->format == FORMAT_TEXT)
		return "In text format, a newline in a value needs a backslash, and an empty line is a row. Check the options \"delimiter\" and \"keep_blank_rows\". If rows omit their last fields, set \"fill_missing_fields\" to 'true'.";
	if (invalid->layout->has_row_names &&
		field_count == invalid->layout->nfields - 1)
		return "If the rows of this file do not start with a name that the header omits, drop the option \"row_names\".";
	if (field_count == 1)
		return "Check the option \"delimiter\". If the row is a footer, set \"footer\" to its text. If rows omit their last fields, set \"fill_missing_fields\" to 'true'.";
	return "If rows omit their last fields, set the option \"fill_missing_fields\" to 'true'.";
}

static const char *
get_extra_field_hint(const InvalidRecord *invalid, uint32 field_count)
{
	const TableOptions *options = invalid->layout->options;

	if (has_generated_fields(invalid->layout, field_count))
		return "Where columns bind by position, a generated column takes no field. If the file has a field for it, use ALTER FOREIGN TABLE ... ALTER COLUMN ... DROP EXPRESSION.";
	if (options->format == FORMAT_TEXT)
		return "In text format, a delimiter in a value needs a backslash. Check the option \"delimiter\", and that the table has a column for each field.";
	if (options->quote != '"' && record_contains(invalid, '"'))
		return "If the file encloses values in double quotes, drop the option \"quote\".";
	if (options->header != HEADER_MATCH)
		return "Columns bind by position, so the table needs a column for each field. Check its columns and the option \"delimiter\".";
	if (field_count == invalid->layout->nfields + 1 && !options->row_names &&
		invalid->line == invalid->layout->rows_line)
		return "The first row has one field more than the header. If each row starts with a name, as R writes it, set the option \"row_names\" to 'true'. Otherwise a value may contain the delimiter: correct the file, or set \"on_error\" to 'ignore' to skip such rows.";
	return "The row has more fields than the header, so a value may contain the delimiter. Check the option \"delimiter\", correct the file, or set \"on_error\" to 'ignore' to skip such rows.";
}

static RecordError
describe_field_count(const InvalidRecord *invalid)
{
	const FileLayout *layout = invalid->layout;
	uint32 count = csv_get_field_count(invalid->index, invalid->record);
	uint32 expected = layout->nfields;

	/* A value after the trailing delimiter is an extra field. */
	if (layout->has_trailing_delimiter && count == expected)
		expected--;

	return (RecordError){
		.sqlstate = ERRCODE_BAD_COPY_FILE_FORMAT,
		.message = psprintf(ngettext("row has %u field instead of %u",
									 "row has %u fields instead of %u", count),
							count, expected),
		.hint = count > expected ? get_extra_field_hint(invalid, count)
								 : get_missing_field_hint(invalid, count),
		.line = invalid->line,
		.column = get_bound_column_name(layout, count),
	};
}

static RecordError
describe_repeated_header(const InvalidRecord *invalid, HeaderRepeat repeat)
{
	return (RecordError){
		.sqlstate = ERRCODE_BAD_COPY_FILE_FORMAT,
		.message =
			repeat == HEADER_REPEAT_DIFFERENT
				? "row repeats the header with different column order or symbols, or fewer columns"
				: "row repeats the header",
		.hint = psprintf(
			"If files were concatenated, read their directory instead. If it is data, set the option \"header\" to 'false', and \"skip_lines\" to '%llu'.",
			(unsigned long long) invalid->layout->rows_line - 1),
		.line = invalid->line,
	};
}

static RecordError
describe_backslash_error(const InvalidRecord *invalid, BackslashCheck check)
{
	static const RecordError errors[] = {
		[BACKSLASH_NULL_IN_CSV] =
			{.sqlstate = ERRCODE_INVALID_ESCAPE_SEQUENCE,
			 .message = "unquoted \\N in a tab-delimited file is ambiguous",
			 .hint =
				 "Set the option \"format\" to 'text' if COPY or MySQL wrote the file, with \"header\" 'true' if it has one. Otherwise set \"null\" to '\\N' if it means NULL, or \"format\" to 'csv' if it is data."},
		[BACKSLASH_MIXED_NEWLINE] =
			{.sqlstate = ERRCODE_BAD_COPY_FILE_FORMAT,
			 .message = "line ends in a different newline than the first line",
			 .hint =
				 "In text format, write a carriage return in a value as \\r, and a line feed as \\n."},
		[BACKSLASH_STRAY_MARKER] =
			{.sqlstate = ERRCODE_BAD_COPY_FILE_FORMAT,
			 .message = "end-of-data marker \\. is not alone on its line",
			 .hint =
				 "In text format, write a backslash in a value as \\\\. If the file has no escapes, set the option \"format\" to 'csv'."},
		[BACKSLASH_INVALID_BYTE] =
			{.sqlstate = ERRCODE_CHARACTER_NOT_IN_REPERTOIRE,
			 .message =
				 "escape sequence yields a zero byte or an invalid character",
			 .hint =
				 "In text format, write a backslash in a value as \\\\. If the file has no escapes, set the option \"format\" to 'csv'."},
	};
	RecordError error = errors[check.error];

	Assert(check.error != BACKSLASH_OK);
	error.line = invalid->line;
	error.column = get_bound_column_name(invalid->layout, check.field);
	return error;
}

/* Returns the error of a well-formed record that is not a valid row. */
static RecordError
describe_invalid_row(const InvalidRecord *invalid)
{
	const FileLayout *layout = invalid->layout;
	BackslashCheck check =
		find_backslash_error(layout, invalid->index, invalid->record);
	HeaderRepeat repeat;

	if (is_ambiguous_comment(layout, invalid->input, invalid->record))
		return (RecordError){
			.sqlstate = ERRCODE_BAD_COPY_FILE_FORMAT,
			.message = "comment line could be a row",
			.hint =
				"If it is a comment, drop the option \"strict_comments\". If it is a row, quote its first value, or drop \"comment\" too.",
			.line = invalid->line,
		};
	if (check.record == invalid->record)
		return describe_backslash_error(invalid, check);
	if (has_misplaced_byte_order_mark(layout, invalid->index, invalid->record))
		return (RecordError){
			.sqlstate = ERRCODE_BAD_COPY_FILE_FORMAT,
			.message = "row starts with a byte-order mark",
			.hint =
				"If files were concatenated, read their directory instead. If U+FEFF is part of the value, quote the value.",
			.line = invalid->line,
		};
	repeat = match_repeated_header(layout, invalid->index, invalid->record);
	if (repeat == HEADER_REPEAT_AMBIGUOUS || repeat == HEADER_REPEAT_DIFFERENT)
		return describe_repeated_header(invalid, repeat);
	return describe_field_count(invalid);
}

RecordError
describe_record_error(const InputBuffer *input, const FileLayout *layout,
					  uint32 record, uint64 first_line)
{
	const CsvIndex *index = &input->index;
	InvalidRecord invalid = {
		.input = input,
		.index = index,
		.layout = layout,
		.record = record,
		.first_field = index->records[record].first_field,
		.first_line = first_line,
		.line = first_line + index->records[record].line,
	};
	bool is_invalid_byte = false;
	uint32 offset;

	/* Limits come first: how much was read beyond them is unspecified. */
	if (has_too_many_fields(index, record))
		return describe_wide_record(&invalid);
	if (input_is_record_too_long(input, record))
		return describe_long_record(&invalid);
	if (record == index->nrecords)
		return describe_unclosed_quote(&invalid);

	offset = find_syntax_error(input, record, &is_invalid_byte);
	if (offset == CSV_NO_OFFSET)
		return describe_invalid_row(&invalid);
	return is_invalid_byte ? describe_invalid_byte(&invalid, offset)
						   : describe_text_after_quote(&invalid, offset);
}

void
report_record_error(const InputBuffer *input, const FileLayout *layout,
					uint32 record, uint64 first_line)
{
	RecordError error =
		describe_record_error(input, layout, record, first_line);

	ereport(ERROR, errcode(error.sqlstate), errmsg("%s", error.message),
			error.detail != nullptr ? errdetail("%s", error.detail) : 0,
			error.hint != nullptr ? errhint("%s", error.hint) : 0,
			errcontext_file(input->path, error.line, error.column));
}
