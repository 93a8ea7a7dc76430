/*
 * text_stream.c
 *	  Decompresses a file and converts it to UTF-8, from start to end.
 *
 * Conversion comes before tokenizing because, in encodings such as SJIS, the
 * second byte of a character can look like a delimiter or an escape.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "fdw/io/archive_reader.h"
#include "fdw/io/decompress.h"
#include "fdw/io/text_stream.h"
#include "fdw/io/utf16.h"

#define RAW_BUFFER_SIZE (128 * 1024)
#define UNCONVERTED_BUFFER_SIZE (16 * 1024)

/* The maximum size to decompress between checks for interrupts */
#define MAX_STEP_SIZE ((Size) 1024 * 1024)

/* A placeholder is this byte, then two continuation bytes of 4 bits each. */
#define PLACEHOLDER_LEAD_BYTE 0xFF
#define PLACEHOLDER_SIZE 3

struct TextStream
{
	RawFile *raw;
	uint64 offset; /* of the next read from the file */
	ByteCursor compressed;
	Compression compression;
	Decompressor *decompressor;
	ArchiveReader *archive; /* see needs_archive_reader() */
	int encoding;
	Oid conversion;
	Utf16Converter *utf16; /* replaces the conversion for UTF-16 */
	ByteCursor unconverted;
	char raw_buffer[RAW_BUFFER_SIZE];
	char unconverted_buffer[UNCONVERTED_BUFFER_SIZE];
};

TextStream *
text_stream_create(RawFile *raw)
{
	TextStream *stream = palloc(sizeof(TextStream));

	stream->raw = raw;
	stream->decompressor = decompressor_create();
	stream->archive = archive_reader_create(raw, false);
	stream->utf16 = utf16_converter_create();
	return stream;
}

void
text_stream_start(TextStream *stream, Compression compression, int encoding)
{
	stream->offset = 0;
	stream->compressed = (ByteCursor){stream->raw_buffer, 0};
	stream->unconverted = (ByteCursor){stream->unconverted_buffer, 0};
	stream->encoding = encoding;
	stream->compression = compression;
	if (needs_archive_reader(compression))
		archive_reader_start(stream->archive, compression);
	else
		decompressor_start(stream->decompressor, compression);
	if (encoding == PG_UTF8)
		return;
	if (is_utf16_encoding(encoding))
	{
		utf16_converter_start(stream->utf16, encoding);
		return;
	}

	stream->conversion = FindDefaultConversionProc(encoding, PG_UTF8);
	if (!OidIsValid(stream->conversion))
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
			errmsg(
				"default conversion function for encoding \"%s\" to \"%s\" does not exist",
				pg_encoding_to_char(encoding), "UTF8"));
}

uint64
text_stream_get_offset(const TextStream *stream)
{
	return needs_archive_reader(stream->compression)
			   ? archive_reader_get_offset(stream->archive)
			   : stream->offset;
}

static void
report_decompression_error(const TextStream *stream, const char *message)
{
	ereport(
		ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
		errmsg("could not decompress file \"%s\": %s", stream->raw->path,
			   message),
		message == zstd_window_error
			? errhint("Compress it again with zstd --long=27 or less.")
		: message == xz_dictionary_error
			? errhint("Compress it again with xz -9 or less.")
			: errhint(
				  "Check that the file was completely written and copied."));
}

/* Returns the count of bytes stored, which is zero only at the end. */
static Size
read_decompressed(TextStream *stream, char *buffer, Size capacity)
{
	const uint64 size = stream->raw->entry->size;
	ByteCursor *in = &stream->compressed;
	ByteCursor out;

	if (needs_archive_reader(stream->compression))
		return archive_reader_read(stream->archive, buffer,
								   Min(capacity, MAX_STEP_SIZE));

	out.next = buffer;
	out.left = Min(capacity, MAX_STEP_SIZE);
	while (out.left > 0)
	{
		Size previous_left;
		const char *message;

		CHECK_FOR_INTERRUPTS();
		if (in->left == 0 && stream->offset < size)
		{
			Size count =
				Min(size - stream->offset, sizeof(stream->raw_buffer));

			raw_file_read(stream->raw, stream->raw_buffer, stream->offset,
						  stream->offset + count);
			*in = (ByteCursor){stream->raw_buffer, count};
			stream->offset += count;
		}

		previous_left = in->left + out.left;
		message = decompressor_run(stream->decompressor, in, &out);
		if (message != NULL)
			report_decompression_error(stream, message);
		if (in->left + out.left < previous_left)
			continue;
		if (!decompressor_is_complete(stream->decompressor))
			report_decompression_error(stream, "unexpected end of file");
		if (in->left == 0)
			break;
	}
	return out.next - buffer;
}

/* Stores the placeholder for "byte".  Returns the size written. */
static Size
write_placeholder(char *out, uint8 byte)
{
	out[0] = (char) PLACEHOLDER_LEAD_BYTE;
	out[1] = (char) (0x80 | byte >> 4);
	out[2] = (char) (0x80 | (byte & 0x0F));
	return PLACEHOLDER_SIZE;
}

uint8
text_stream_get_original_byte(const char *placeholder)
{
	return (placeholder[1] & 0x0F) << 4 | (placeholder[2] & 0x0F);
}

char *
text_stream_restore_bytes(const char *text, uint32 *length)
{
	const char *end = text + *length;
	char *restored = palloc(*length);

	for (*length = 0; text < end; ++*length)
	{
		bool is_placeholder = (uint8) *text == PLACEHOLDER_LEAD_BYTE &&
							  end - text >= PLACEHOLDER_SIZE;

		restored[*length] = is_placeholder
								? (char) text_stream_get_original_byte(text)
								: *text;
		text += is_placeholder ? PLACEHOLDER_SIZE : 1;
	}
	return restored;
}

/* Converts at least one character, or replaces it with a placeholder. */
static Size
convert_pg_encoding(TextStream *stream, char *out, Size capacity)
{
	ByteCursor *in = &stream->unconverted;
	uint8 byte = *in->next;
	int length = pg_do_encoding_conversion_buf(
		stream->conversion, stream->encoding, PG_UTF8,
		(unsigned char *) in->next, (int) in->left, (unsigned char *) out,
		(int) Min(capacity, MAX_STEP_SIZE), true);

	if (length > 0)
	{
		byte_cursor_advance(in, length);
		return strlen(out);
	}

	/* If the character is malformed, the next byte may be a newline. */
	if (IS_HIGHBIT_SET(byte))
		length = pg_encoding_verifymbchar(stream->encoding, in->next,
										  (int) in->left);
	byte_cursor_advance(in, Max(length, 1));
	return write_placeholder(out, byte);
}

/* Like convert_pg_encoding(), for UTF-16 */
static Size
convert_utf16(TextStream *stream, char *out, Size capacity)
{
	ByteCursor *in = &stream->unconverted;
	ByteCursor converted = {out, capacity};
	Size length;
	uint8 byte;

	utf16_converter_run(stream->utf16, in, &converted);
	if (converted.next > out)
		return converted.next - out;

	/* Skip an unpaired surrogate, or the odd byte of a truncated file. */
	length = Min(in->left, UTF16_UNIT_SIZE);
	byte = in->next[stream->encoding == ENCODING_UTF16LE ? length - 1 : 0];
	byte_cursor_advance(in, length);
	return write_placeholder(out, byte);
}

static Size
read_converted(TextStream *stream, char *out, Size capacity)
{
	ByteCursor *in = &stream->unconverted;

	/* Refill, so that only the end of the file can truncate a character. */
	while (in->left < MAX_CONVERSION_INPUT_LENGTH)
	{
		Size count;

		in->next = memmove(stream->unconverted_buffer, in->next, in->left);
		count =
			read_decompressed(stream, in->next + in->left,
							  sizeof(stream->unconverted_buffer) - in->left);
		if (count == 0)
			break;
		in->left += count;
	}
	if (in->left == 0)
		return 0;
	return is_utf16_encoding(stream->encoding)
			   ? convert_utf16(stream, out, capacity)
			   : convert_pg_encoding(stream, out, capacity);
}

Size
text_stream_read(TextStream *stream, char *out, Size capacity)
{
	Assert(capacity >= TEXT_STREAM_MIN_CAPACITY);
	return stream->encoding == PG_UTF8
			   ? read_decompressed(stream, out, capacity)
			   : read_converted(stream, out, capacity);
}
