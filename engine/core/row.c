/*
 * row.c
 *	  Encodes batches as engine rows, and decodes engine rows to Datums.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "base/catalog.h"
#include "engine/core/row.h"

/* The most that a varlena's header and alignment add to its content */
#define VARLENA_OVERHEAD (VARHDRSZ + MAXIMUM_ALIGNOF - 1)

typedef enum RowSection
{
	SECTION_VALUES,
	SECTION_REFERENCES,
	SECTION_KEY_VARLENAS,
	SECTION_OTHER_VARLENAS,
	NUM_SECTIONS
} RowSection;

static RowSection
describe_field(RowField *field, Oid type, bool is_key)
{
	get_typlenbyval(type, &field->length, &field->by_value);
	if (field->by_value)
		return SECTION_VALUES;
	if (field->length > 0)
		return SECTION_REFERENCES;
	if (field->length != -1)
		elog(ERROR, "cannot store values of type %u", type);

	/* Only strings compare without copying a value that has a short header. */
	field->packed = get_typstorage(type) != TYPSTORAGE_PLAIN &&
					(!is_key || is_string_type(type));
	return is_key ? SECTION_KEY_VARLENAS : SECTION_OTHER_VARLENAS;
}

RowLayout *
create_row_layout(const Oid *types, const bool *is_key, int ncolumns)
{
	RowLayout *layout = palloc0(sizeof(RowLayout));
	RowField *described = palloc0(ncolumns * sizeof(RowField));
	RowSection *sections = palloc(ncolumns * sizeof(RowSection));
	RowField *next = layout->fields = palloc(ncolumns * sizeof(RowField));
	int offset = sizeof(PackedRow);

	layout->ncolumns = ncolumns;
	for (int i = 0; i < ncolumns; i++)
	{
		described[i].column = i;
		sections[i] = describe_field(&described[i], types[i], is_key[i]);
	}
	for (RowSection section = 0; section < NUM_SECTIONS; section++)
	{
		if (section == SECTION_REFERENCES)
			layout->first_reference = next;
		if (section == SECTION_KEY_VARLENAS)
			layout->first_varlena = next;
		for (int i = 0; i < ncolumns; i++)
			if (sections[i] == section)
				*next++ = described[i];
	}

	for (RowField *field = layout->fields; field < layout->first_varlena;
		 field++)
	{
		field->offset = offset;
		offset += MAXALIGN(field->length);
	}
	layout->nulls_offset = offset;
	layout->varlenas_offset = offset + (ncolumns + 7) / 8;
	for (RowField *field = layout->fields; field < next; field++)
	{
		field->null_offset = layout->nulls_offset + field->column / 8;
		field->null_mask = 1 << (field->column % 8);
		if (field >= layout->first_varlena)
		{
			field->offset = layout->varlenas_offset;
			field->skip = (int) (field - layout->first_varlena);
		}
	}
	return layout;
}

const RowField *
get_row_field(const RowLayout *layout, int column)
{
	for (int i = 0; i < layout->ncolumns; i++)
		if (layout->fields[i].column == column)
			return &layout->fields[i];
	elog(ERROR, "rows have no column %d", column);
}

Size
get_max_encoded_size(const RowLayout *layout, const Batch *batch,
					 const SelectionVector *selected)
{
	const RowField *end = layout->fields + layout->ncolumns;
	Size fixed = layout->varlenas_offset + MAXIMUM_ALIGNOF +
				 (end - layout->first_varlena) * VARLENA_OVERHEAD;
	Size size = selected->count * fixed + ROW_PADDING;

	for (const RowField *field = layout->first_varlena; field < end; field++)
	{
		const uint32 *lengths = batch->columns[field->column].lengths;
		const uint8 *nulls = (uint8 *) batch->columns[field->column].nulls;

		for (int i = 0; i < selected->count; i++)
			size += lengths[selected->rows[i]] & ~LENGTH_TOASTED &
					((uint32) nulls[selected->rows[i]] - 1);
	}
	return size;
}

static inline char *
encode_varlena(char *at, const RowField *field, const ColumnVector *vector,
			   int row)
{
	Size length;

	if (vector->nulls[row])
	{
		SET_VARSIZE_SHORT(at, VARHDRSZ_SHORT);
		return at + VARHDRSZ_SHORT;
	}
	length = vector->lengths[row];
	if (likely(field->packed && length + VARHDRSZ_SHORT <= VARATT_SHORT_MAX))
	{
		SET_VARSIZE_SHORT(at, length + VARHDRSZ_SHORT);
		at += VARHDRSZ_SHORT;
	}
	else
	{
		memset(at, 0, MAXIMUM_ALIGNOF);
		at = (char *) MAXALIGN(at);
		if (length & LENGTH_TOASTED)
			length &= ~LENGTH_TOASTED;
		else
		{
			SET_VARSIZE(at, length + VARHDRSZ);
			at += VARHDRSZ;
		}
	}
	copy_padded(at, DatumGetPointer(vector->values[row]), length);
	return at + length;
}

/* Fills in a fixed-length column, and any column's bit of the bitmap. */
static void
encode_column(const RowField *field, const ColumnVector *vector,
			  const SelectionVector *selected, PackedRow **rows)
{
	const uint16 *batch_rows = selected->rows;
	int nrows = selected->count;
	const Datum *values = vector->values;
	const bool *nulls = vector->nulls;
	int offset = field->offset;

	if (field->by_value)
	{
		for (int i = 0; i < nrows; i++)
			*(Datum *) ((char *) rows[i] + offset) = values[batch_rows[i]];
	}
	else if (field->length > 0)
	{
		for (int i = 0; i < nrows; i++)
			if (!nulls[batch_rows[i]])
				memcpy((char *) rows[i] + offset,
					   DatumGetPointer(values[batch_rows[i]]), field->length);
	}

	if (nrows > 0 && memchr(nulls, true, batch_rows[nrows - 1] + 1) != NULL)
		for (int i = 0; i < nrows; i++)
			((uint8 *) rows[i])[field->null_offset] |=
				nulls[batch_rows[i]] ? field->null_mask : 0;
}

void
encode_rows(const RowLayout *layout, const Batch *batch,
			const SelectionVector *selected, const uint32 *hashes,
			uint32 flags, char *space, PackedRow **rows)
{
	const RowField *first_varlena = layout->first_varlena;
	const RowField *end = layout->fields + layout->ncolumns;
	const ColumnVector *columns = batch->columns;
	int nulls_offset = layout->nulls_offset;
	int varlenas_offset = layout->varlenas_offset;
	int nrows = selected->count;

	for (int i = 0; i < nrows; i++)
	{
		int batch_row = selected->rows[i];
		PackedRow *row = (PackedRow *) space;
		char *at = space + varlenas_offset;
		Size size;

		for (char *word = space + nulls_offset; word < at; word += 8)
			*(uint64 *) word = 0;
		for (const RowField *field = first_varlena; field < end; field++)
			at = encode_varlena(at, field, &columns[field->column], batch_row);

		size = MAXALIGN(at - space);
		if (unlikely(!AllocSizeIsValid(size)))
			ereport(ERROR,
					(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					 errmsg("row is too big: size %zu, maximum size %zu", size,
							MaxAllocSize)));
		row->size_and_flags = size | flags;
		row->hash = hashes[batch_row];
		row->position = batch->positions[batch_row];
		rows[i] = row;
		space += size;
	}
	for (const RowField *field = layout->fields; field < end; field++)
		encode_column(field, &columns[field->column], selected, rows);
}

void
decode_row(const RowLayout *layout, const PackedRow *row, Datum *values,
		   bool *nulls)
{
	const RowField *field = layout->fields;
	const RowField *end = field + layout->ncolumns;
	const char *at = (const char *) row + layout->varlenas_offset;

	for (; field < layout->first_varlena; field++)
	{
		values[field->column] = get_row_datum(row, field);
		nulls[field->column] = row_is_null(row, field);
	}
	for (; field < end; field++)
	{
		at = skip_varlena_padding(at);
		values[field->column] = PointerGetDatum(at);
		nulls[field->column] = row_is_null(row, field);
		at = get_varlena_end(at);
	}
}
