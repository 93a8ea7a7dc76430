/*
 * signatures.c
 *	  Detects compression, encodings and unsupported formats from magic
 * numbers.
 */
#include "postgres.h"

#include "common/string.h"

#include "fdw/io/signatures.h"

typedef struct Signature
{
	Size offset;
	const char *bytes;
	Size length;
} Signature;

#define SIGNATURE_AT(offset, bytes) {offset, bytes, sizeof(bytes) - 1}

#define SAVE_AS_CSV_HINT "Save it as plain CSV in UTF-8."
#define UNPACK_HINT                                                           \
	"Unpack it. Only one layer of gzip, zstd, xz, bzip2, zip or the lz4 frame format can be read."

static const struct
{
	Signature signature;
	Compression compression;
} compressions[] = {
	{SIGNATURE_AT(0, "\x1F\x8B"), COMPRESSION_GZIP},
	{SIGNATURE_AT(0, "\x28\xB5\x2F\xFD"), COMPRESSION_ZSTD},
	{SIGNATURE_AT(0, "\xFD\x37zXZ\0"), COMPRESSION_XZ},
	{SIGNATURE_AT(0, "\x04\x22\x4D\x18"), COMPRESSION_LZ4},
	{SIGNATURE_AT(0, "PK\x03\x04"), COMPRESSION_ZIP},
	{SIGNATURE_AT(0, "PK\x05\x06"), COMPRESSION_ZIP}, /* with no member */
};

/* Formats that are commonly mistaken for CSV */
static const struct
{
	Signature signature;
	const char *description;
	const char *hint;
} other_formats[] = {
	{SIGNATURE_AT(0, "\xFF\xFE\0\0"), "UTF-32 text", SAVE_AS_CSV_HINT},
	{SIGNATURE_AT(0, "\0\0\xFE\xFF"), "UTF-32 text", SAVE_AS_CSV_HINT},
	{SIGNATURE_AT(0, "\xD0\xCF\x11\xE0"), "an .xls workbook",
	 SAVE_AS_CSV_HINT},
	{SIGNATURE_AT(0, "PAR1\x15"), "a Parquet file", SAVE_AS_CSV_HINT},
	{SIGNATURE_AT(257, "ustar\0"), "a tar archive", UNPACK_HINT},
	{SIGNATURE_AT(257, "ustar  \0"), "a tar archive", UNPACK_HINT},
};

/* Hadoop's formats have no signature. */
static const char *const hadoop_suffixes[] = {".snappy", ".lz4", ".deflate"};

static bool
matches_signature(const char *head, Size length, Signature signature)
{
	return length >= signature.offset + signature.length &&
		   memcmp(head + signature.offset, signature.bytes,
				  signature.length) == 0;
}

Compression
detect_compression(const char *head, Size length)
{
	for (size_t i = 0; i < lengthof(compressions); i++)
		if (matches_signature(head, length, compressions[i].signature))
			return compressions[i].compression;

	/* A block or the end marker follows the block size, which is one digit. */
	if (matches_signature(head, length, (Signature) SIGNATURE_AT(0, "BZh")) &&
		(matches_signature(head, length,
						   (Signature) SIGNATURE_AT(4, "1AY&SY")) ||
		 matches_signature(
			 head, length,
			 (Signature) SIGNATURE_AT(4, "\x17\x72\x45\x38\x50\x90"))))
		return COMPRESSION_BZIP2;

	/* pzstd writes a skippable frame first. */
	if (matches_signature(head, length,
						  (Signature) SIGNATURE_AT(1, "\x2A\x4D\x18")) &&
		(head[0] & 0xF0) == 0x50)
		return COMPRESSION_ZSTD;
	return COMPRESSION_NONE;
}

bool
has_utf8_bom(const char *head, Size length)
{
	return matches_signature(head, length,
							 (Signature) SIGNATURE_AT(0, "\xEF\xBB\xBF"));
}

int
detect_encoding(const char *head, Size length, int default_encoding)
{
	if (matches_signature(head, length,
						  (Signature) SIGNATURE_AT(0, "\xFF\xFE")))
		return ENCODING_UTF16LE;
	if (matches_signature(head, length,
						  (Signature) SIGNATURE_AT(0, "\xFE\xFF")))
		return ENCODING_UTF16BE;
	return has_utf8_bom(head, length) ? PG_UTF8 : default_encoding;
}

const char *
get_encoding_name(int encoding)
{
	if (is_utf16_encoding(encoding))
		return encoding == ENCODING_UTF16LE ? "UTF-16LE" : "UTF-16BE";
	return pg_encoding_to_char(encoding);
}

/* Detects UTF-16 with no byte-order mark by its alternating zero bytes. */
static bool
looks_like_utf16(const char *head, Size length)
{
	return length >= 4 && !head[0] != !head[1] && !head[0] == !head[2] &&
		   !head[1] == !head[3];
}

static void
reject_format(const char *path, const char *description, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("file \"%s\" is %s", path, description),
			errhint("%s", hint));
}

void
reject_nested_compression(const char *path)
{
	reject_format(path, "compressed twice", UNPACK_HINT);
}

void
reject_other_formats(const char *path, Compression compression,
					 const char *head, Size length)
{
	for (size_t i = 0; i < lengthof(other_formats); i++)
		if (matches_signature(head, length, other_formats[i].signature))
			reject_format(path, other_formats[i].description,
						  other_formats[i].hint);
	for (size_t i = 0; i < lengthof(hadoop_suffixes); i++)
		if (compression == COMPRESSION_NONE &&
			pg_str_endswith(path, hadoop_suffixes[i]))
			reject_format(
				path, psprintf("compressed with %s", hadoop_suffixes[i] + 1),
				UNPACK_HINT);
	if (looks_like_utf16(head, length))
		reject_format(path, "UTF-16 text with no byte-order mark",
					  "Save it with a byte-order mark, or in UTF-8.");
	if (detect_compression(head, length) != COMPRESSION_NONE)
		reject_nested_compression(path);
}
