/*
 * reference.c
 *	  Transcribes a text with a naive reference parser, or with a kernel.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "test/unit/reference.h"

typedef struct Parser
{
	const TestInput *input;
	uint32_t at;
	uint32_t line;
	FILE *out;
} Parser;

/* Returns the byte "ahead" bytes after the current offset, or EOF. */
static int
peek_byte(const Parser *parser, uint32_t ahead)
{
	uint32_t at = parser->at + ahead;

	return at < parser->input->length ? (uint8_t) parser->input->data[at]
									  : EOF;
}

/* Returns the length of the next character, or 0 if it is invalid. */
static int
get_character_length(const Parser *parser)
{
	static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
	int first = peek_byte(parser, 0);
	int length = 0;
	uint32_t code;

	while (first & (0x80 >> length))
		length++;
	if (length == 0)
		return first != 0;
	if (length == 1 || length > 4)
		return 0;
	code = first & (0x7F >> length);
	for (int i = 1; i < length; i++)
	{
		if ((peek_byte(parser, i) & 0xC0) != 0x80)
			return 0;
		code = code << 6 | (peek_byte(parser, i) & 0x3F);
	}
	if (code < least[length] || code > 0x10FFFF ||
		(code >= 0xD800 && code <= 0xDFFF))
		return 0;
	return length;
}

static void
copy_character(Parser *parser, bool *invalid_byte)
{
	int length = get_character_length(parser);

	if (peek_byte(parser, 0) == '\n' ||
		(peek_byte(parser, 0) == '\r' && peek_byte(parser, 1) != '\n'))
		parser->line++;
	if (length == 0)
	{
		*invalid_byte = true;
		parser->at++;
	}
	while (length-- > 0)
		fputc(parser->input->data[parser->at++], parser->out);
}

/* Returns true if "token" is not empty and is at the current offset. */
static bool
is_at_token(const Parser *parser, const char *token)
{
	for (uint32_t i = 0; token[i] != '\0'; i++)
		if (peek_byte(parser, i) != (uint8_t) token[i])
			return false;
	return token[0] != '\0';
}

/* Returns false if no delimiter is at the current offset. */
static bool
skip_delimiter(Parser *parser)
{
	const CsvDialect *dialect = &parser->input->dialect;

	if (!is_at_token(parser, dialect->delimiter))
		return false;
	parser->at += strlen(dialect->delimiter);
	parser->at += dialect->spaced && peek_byte(parser, 0) == ' ';
	return true;
}

static void
skip_newline(Parser *parser)
{
	parser->at += is_at_token(parser, "\r\n") ? 2 : 1;
	parser->line++;
}

static bool
is_at_record_end(const Parser *parser)
{
	int next = peek_byte(parser, 0);

	return next == EOF || next == '\n' || next == '\r';
}

static bool
is_at_field_end(const Parser *parser)
{
	return is_at_record_end(parser) ||
		   is_at_token(parser, parser->input->dialect.delimiter);
}

/* Returns false if the quote is not closed. */
static bool
parse_quoted(Parser *parser, bool *invalid_byte)
{
	const CsvDialect *dialect = &parser->input->dialect;

	for (parser->at++; peek_byte(parser, 0) != EOF;
		 copy_character(parser, invalid_byte))
	{
		if (peek_byte(parser, 0) == dialect->escape &&
			(peek_byte(parser, 1) == dialect->quote ||
			 peek_byte(parser, 1) == dialect->escape))
			parser->at++;
		else if (peek_byte(parser, 0) == dialect->quote)
		{
			parser->at++;
			return true;
		}
	}
	return false;
}

/* Returns the kind of the record's error, or NULL. */
static const char *
parse_record(Parser *parser)
{
	const CsvDialect *dialect = &parser->input->dialect;
	bool invalid_byte = false;
	bool has_quote_error = false;

	for (;;)
	{
		bool quoted =
			dialect->quote != '\0' && peek_byte(parser, 0) == dialect->quote;

		fputc(quoted ? '{' : '<', parser->out);
		if (quoted && !parse_quoted(parser, &invalid_byte))
			return "unclosed";
		while (quoted && !is_at_field_end(parser) &&
			   peek_byte(parser, 0) == ' ')
			parser->at++;
		has_quote_error |= quoted && !is_at_field_end(parser);
		while (!is_at_field_end(parser))
			copy_character(parser, &invalid_byte);
		fputc(quoted ? '}' : '>', parser->out);
		if (!skip_delimiter(parser))
			break;
	}
	skip_newline(parser);
	return invalid_byte ? "byte" : has_quote_error ? "quote" : NULL;
}

/* The same for text format.  Escapes stay undecoded. */
static const char *
parse_text_record(Parser *parser)
{
	bool invalid_byte = false;

	for (;;)
	{
		fputc('<', parser->out);
		while (!is_at_field_end(parser))
		{
			bool is_escape = peek_byte(parser, 0) == '\\';

			copy_character(parser, &invalid_byte);
			if (is_escape && peek_byte(parser, 0) != EOF)
				copy_character(parser, &invalid_byte);
		}
		fputc('>', parser->out);
		if (!skip_delimiter(parser))
			break;
	}
	skip_newline(parser);
	return invalid_byte ? "byte" : NULL;
}

/* The same for a comment line */
static const char *
parse_comment(Parser *parser)
{
	bool invalid_byte = false;

	fputc('(', parser->out);
	while (!is_at_record_end(parser))
		copy_character(parser, &invalid_byte);
	fputc(')', parser->out);
	skip_newline(parser);
	return invalid_byte ? "byte" : NULL;
}

/* Returns true at a line that is the text format's end-of-data marker. */
static bool
is_at_end_marker(const Parser *parser)
{
	Parser rest = *parser;

	rest.at += strlen("\\.");
	return csv_is_text_format(&parser->input->dialect) &&
		   is_at_token(parser, "\\.") && is_at_record_end(&rest);
}

char *
transcribe_naively(const TestInput *input)
{
	char *transcript;
	size_t size;
	Parser parser = {input, 0, 1, open_memstream(&transcript, &size)};
	const char *error = NULL;

	while (error == NULL && parser.at < input->length &&
		   !is_at_end_marker(&parser))
	{
		long start = ftell(parser.out);
		uint32_t line = parser.line;

		fprintf(parser.out, "%u:", line);
		error = is_at_token(&parser, input->dialect.comment)
					? parse_comment(&parser)
				: csv_is_text_format(&input->dialect)
					? parse_text_record(&parser)
					: parse_record(&parser);
		fputc(' ', parser.out);
		if (error != NULL)
		{
			fseek(parser.out, start, SEEK_SET);
			fprintf(parser.out, "!%s@%u%c", error, line, '\0');
		}
	}
	fclose(parser.out);
	return transcript;
}

Tokenized
tokenize_copy(const CsvKernel *kernel, const CsvDialect *dialect, CsvText text)
{
	/* Fill the padding with special characters, which must have no effect. */
	static const char special_bytes[] = "\n\",\r\\\x80 ||#/";
	Tokenized result = {
		.copy = malloc(text.length + CSV_PADDING),
		.memory = malloc(csv_get_index_size(&text)),
	};

	text.data = memcpy(result.copy, text.data, text.length);
	for (uint32_t i = text.length; i < text.length + CSV_PADDING; i++)
		result.copy[i] = special_bytes[i % strlen(special_bytes)];
	csv_tokenize(kernel, dialect, &text, result.memory, &result.index);
	return result;
}

void
free_tokenized(Tokenized *tokenized)
{
	free(tokenized->copy);
	free(tokenized->memory);
}

static void
write_record(FILE *out, const CsvIndex *index, uint32_t record)
{
	uint32_t first = index->records[record].first_field;
	uint32_t count = csv_get_field_count(index, record);

	for (uint32_t i = 0; i < count; i++)
	{
		CsvSpan span = csv_get_field(index, first + i, i == 0, i == count - 1);
		bool quoted = index->has_quotes && csv_unquote(index, &span);
		uint32_t length;
		char *text;

		if (csv_is_text_format(&index->dialect))
			span = csv_include_escaped_byte(index, span);
		length = span.end - span.start;
		text = malloc(length + CSV_UNESCAPE_SLACK);
		if (quoted && index->has_escapes && csv_may_have_escapes(index, span))
			length = csv_unescape(index, span, text);
		else
			memcpy(text, index->data + span.start, length);
		fprintf(out,
				csv_is_comment(index, record) ? "(%.*s)"
				: quoted					  ? "{%.*s}"
											  : "<%.*s>",
				(int) length, text);
		free(text);
	}
	fputc(' ', out);
}

/* Returns false at an error. */
static bool
write_records(FILE *out, const CsvIndex *index, uint32_t first_line)
{
	const char *error = index->stop == CSV_UNCLOSED_QUOTE	 ? "unclosed"
						: index->stop == CSV_TOO_MANY_FIELDS ? "fields"
															 : NULL;
	uint32_t record;

	for (record = 0; record < index->nrecords; record++)
	{
		uint32_t end = csv_get_record_start(index, record + 1);

		if (csv_get_first_error(index) < end)
		{
			error = index->invalid_byte < end ? "byte" : "quote";
			break;
		}
		fprintf(out, "%u:", first_line + index->records[record].line);
		write_record(out, index, record);
	}
	if (error != NULL)
		fprintf(out, "!%s@%u", error,
				first_line + index->records[record].line);
	return error == NULL;
}

/*
 * Passes "overhang" bytes beyond each chunk, and more on CSV_NEEDS_MORE.
 */
char *
transcribe(const TestInput *input, const CsvKernel *kernel,
		   uint32_t chunk_size, uint32_t overhang)
{
	char *transcript;
	size_t size;
	FILE *out = open_memstream(&transcript, &size);
	uint32_t start = 0;
	uint32_t line = 1;
	uint32_t available = chunk_size + overhang;
	bool is_well_formed = true;

	while (is_well_formed && start < input->length)
	{
		uint32_t left = input->length - start;
		CsvText text = {input->data + start,
						available < left ? available : left, chunk_size,
						available >= left};
		Tokenized chunk = tokenize_copy(kernel, &input->dialect, text);

		if (chunk.index.stop == CSV_NEEDS_MORE)
			available += available / 8 + 1;
		else
		{
			is_well_formed = write_records(out, &chunk.index, line) &&
							 !csv_has_end_marker(&chunk.index);
			start += csv_get_record_start(&chunk.index, chunk.index.nrecords);
			line += chunk.index.records[chunk.index.nrecords].line;
			available = chunk_size + overhang;
		}
		free_tokenized(&chunk);
	}
	fclose(out);
	return transcript;
}
