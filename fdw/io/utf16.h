/*
 * utf16.h
 *	  Converts UTF-16 to UTF-8, from one buffer to another.
 */
#ifndef ROWNUM_IO_UTF16_H
#define ROWNUM_IO_UTF16_H

#include "fdw/io/decompress.h"

#define UTF16_UNIT_SIZE 2

typedef struct Utf16Converter Utf16Converter;

/* Returns a converter that is freed with the current memory context. */
extern Utf16Converter *utf16_converter_create(void);

/* Resets it for a new file.  "encoding" must satisfy is_utf16_encoding(). */
extern void utf16_converter_start(Utf16Converter *converter, int encoding);

/*
 * Advances "in" and "out" until either is exhausted, or "in" is at an invalid
 * or incomplete character.  A byte-order mark is converted like any character.
 */
extern void utf16_converter_run(Utf16Converter *converter, ByteCursor *in,
								ByteCursor *out);

#endif /* ROWNUM_IO_UTF16_H */
