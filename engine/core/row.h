/*
 * row.h
 *	  The engine's row format, the same in memory and in temporary files.
 *
 * The header is followed by the fixed-length columns, the NULL bitmap, and
 * the variable-length columns, keys first.  Those are varlenas, padded as
 * in a heap tuple, so a Datum can point into the row.  A NULL occupies as
 * much space as an empty value.
 */
#ifndef ROWNUM_CORE_ROW_H
#define ROWNUM_CORE_ROW_H

#include "base/batch.h"

typedef struct PackedRow
{
	uint32 size_and_flags; /* the size is a multiple of 8 */
	union
	{
		uint32 hash;		/* of the partition keys */
		uint32 group_start; /* while sort_groups() runs */
	};
	uint64 position;
} PackedRow;

#define ROW_UNRANKED 0x1
#define ROW_STARTS_GROUP 0x2 /* set by mark_row_boundaries() */
#define ROW_STARTS_PEERS 0x4 /* likewise */
#define ROW_FLAGS 0x7

/* Every row buffer has this much padding, for fixed-size copies. */
#define ROW_PADDING BATCH_PADDING

/* The location of a column in a row */
typedef struct RowField
{
	int column;
	int offset;		 /* of the value, or of the first varlena */
	int skip;		 /* varlenas before this one */
	int null_offset; /* of its byte of the bitmap */
	uint8 null_mask;
	int16 length; /* -1 for a varlena */
	bool by_value;
	bool packed; /* may take a one-byte header */
} RowField;

typedef struct RowLayout
{
	int ncolumns;
	RowField *fields; /* by value, then by reference, then the varlenas */
	RowField *first_reference;
	RowField *first_varlena;
	int nulls_offset;
	int varlenas_offset;
} RowLayout;

/*
 * Returns the layout for columns of "types", of which "is_key" marks keys.
 */
extern RowLayout *create_row_layout(const Oid *types, const bool *is_key,
									int ncolumns);

/* Returns the field of the zero-based "column". */
extern const RowField *get_row_field(const RowLayout *layout, int column);

/* Returns an upper bound on the space that encode_rows() needs. */
extern Size get_max_encoded_size(const RowLayout *layout, const Batch *batch,
								 const SelectionVector *selected);

/*
 * Encodes the "selected" rows of "batch" into "space" with "flags" set,
 * and stores their addresses in "rows".  "hashes" is indexed by batch row.
 */
extern void encode_rows(const RowLayout *layout, const Batch *batch,
						const SelectionVector *selected, const uint32 *hashes,
						uint32 flags, char *space, PackedRow **rows);

/* Fills "values" and "nulls".  By-reference values point into "row". */
extern void decode_row(const RowLayout *layout, const PackedRow *row,
					   Datum *values, bool *nulls);

static inline Size
get_row_size(const PackedRow *row)
{
	return row->size_and_flags & ~ROW_FLAGS;
}

static inline bool
row_has_flag(const PackedRow *row, uint32 flag)
{
	return (row->size_and_flags & flag) != 0;
}

/* Copies between padded buffers; it may overwrite the target's padding. */
static inline void
copy_padded(char *to, const char *from, Size length)
{
	memcpy(to, from, ROW_PADDING);
	if (length > ROW_PADDING)
		memcpy(to + ROW_PADDING, from + ROW_PADDING, ROW_PADDING);
	if (unlikely(length > 2 * (Size) ROW_PADDING))
		memcpy(to, from, length);
}

static inline bool
row_is_null(const PackedRow *row, const RowField *field)
{
	return (((const uint8 *) row)[field->null_offset] & field->null_mask) != 0;
}

static inline const char *
skip_varlena_padding(const char *at)
{
	return likely(VARATT_NOT_PAD_BYTE(at)) ? at : (const char *) MAXALIGN(at);
}

static inline const char *
get_varlena_end(const char *at)
{
	return at + VARSIZE_ANY(at);
}

static inline Datum
get_row_datum(const PackedRow *row, const RowField *field)
{
	const char *at = (const char *) row + field->offset;

	if (field->by_value)
		return *(const Datum *) at;
	if (field->length < 0)
	{
		at = skip_varlena_padding(at);
		for (int i = 0; i < field->skip; i++)
			at = skip_varlena_padding(get_varlena_end(at));
	}
	return PointerGetDatum(at);
}

#endif /* ROWNUM_CORE_ROW_H */
