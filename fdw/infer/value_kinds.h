/*
 * value_kinds.h
 *	  Groups value classes by type category, to compare a row with its columns.
 */
#ifndef ROWNUM_INFER_VALUE_KINDS_H
#define ROWNUM_INFER_VALUE_KINDS_H

#include "fdw/infer/column_statistics.h"

typedef enum ValueKind
{
	KIND_NULL, /* also an empty string or a NULL marker */
	KIND_NUMBER,
	KIND_DATE,
	KIND_BOOLEAN,
	KIND_UUID,
	KIND_LSN,
	KIND_TEXT
} ValueKind;

static inline bool
is_typed_kind(ValueKind kind)
{
	return kind != KIND_NULL && kind != KIND_TEXT;
}

extern ValueKind get_class_kind(ValueClass value_class);

/* Classifies a C string, which needs no padding. */
extern ValueClass classify_string(const char *text);

/* Returns the kind of all non-NULL values, or KIND_TEXT if they differ. */
extern ValueKind get_column_kind(const ColumnStatistics *statistics);

/* Returns a copy of a value in a batch of text columns, or "" for NULL. */
extern char *copy_batch_text(const Batch *batch, int column, int row);

/* Returns true if "text" is one of "words", ignoring ASCII case and blanks. */
extern bool matches_any_word(const char *text, uint32 length,
							 const char *const *words, size_t word_count);

#endif /* ROWNUM_INFER_VALUE_KINDS_H */
