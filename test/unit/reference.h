/*
 * reference.h
 *	  Transcribes a text with a naive reference parser, or with a kernel.
 *
 * A transcript has "LINE:" for each record, then <text> or {quoted text}
 * for each field, or (text) for a comment, then a space.  It stops at the
 * first error, with
 * "!KIND@LINE" instead of that record.  Lines count from 1.
 */
#ifndef ROWNUM_TEST_REFERENCE_H
#define ROWNUM_TEST_REFERENCE_H

#include "fdw/format/csv/tokenizer/tokenizer.h"

typedef struct TestInput
{
	CsvDialect dialect;
	const char *data;
	uint32_t length;
} TestInput;

/* These return a transcript, which the caller frees. */
extern char *transcribe_naively(const TestInput *input);
extern char *transcribe(const TestInput *input, const CsvKernel *kernel,
						uint32_t chunk_size, uint32_t overhang);

/* An index of a copy of a text, in exactly the documented memory size */
typedef struct Tokenized
{
	CsvIndex index;
	char *copy;
	void *memory;
} Tokenized;

extern Tokenized tokenize_copy(const CsvKernel *kernel,
							   const CsvDialect *dialect, CsvText text);
extern void free_tokenized(Tokenized *tokenized);

#endif /* ROWNUM_TEST_REFERENCE_H */
