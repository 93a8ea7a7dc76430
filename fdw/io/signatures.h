/*
 * signatures.h
 *	  Detects compression, encodings and unsupported formats from magic
 * numbers.
 */
#ifndef ROWNUM_IO_SIGNATURES_H
#define ROWNUM_IO_SIGNATURES_H

#include "mb/pg_wchar.h"

/* How many of a file's first bytes to pass as "head", if it has that many */
#define SIGNATURE_SIZE 512

typedef enum Compression
{
	COMPRESSION_NONE,
	COMPRESSION_GZIP,
	COMPRESSION_ZSTD,
	COMPRESSION_XZ,
	COMPRESSION_BZIP2,
	COMPRESSION_LZ4,
	COMPRESSION_ZIP
} Compression;

/* Encodings that PostgreSQL lacks, numbered after those of pg_enc */
enum
{
	ENCODING_UTF16LE = _PG_LAST_ENCODING_,
	ENCODING_UTF16BE
};

/* Returns true for UTF-16 in either byte order. */
static inline bool
is_utf16_encoding(int encoding)
{
	return encoding == ENCODING_UTF16LE || encoding == ENCODING_UTF16BE;
}

/* Like pg_encoding_to_char(), but also for UTF-16. */
extern const char *get_encoding_name(int encoding);

/* Returns the encoding of the byte-order mark in "head", if it has one. */
extern int detect_encoding(const char *head, Size length,
						   int default_encoding);

/* Returns the compression whose signature "head" starts with. */
extern Compression detect_compression(const char *head, Size length);

/* Returns true if "head" starts with a UTF-8 byte-order mark. */
extern bool has_utf8_bom(const char *head, Size length);

/* Raises the error for a file that is compressed twice. */
extern void reject_nested_compression(const char *path);

/*
 * Raises an error if "head", which was decompressed with "compression", has a
 * non-text signature.
 */
extern void reject_other_formats(const char *path, Compression compression,
								 const char *head, Size length);

#endif /* ROWNUM_IO_SIGNATURES_H */
