/*
 * recode.c
 *	  Converts the text in a vector from UTF-8 to the database encoding.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "fmgr.h"
#include "lib/stringinfo.h"

#include "fdw/convert/recode.h"

/* Returns false for NULL and for ASCII, which all server encodings share. */
static bool
has_non_ascii_text(const ColumnVector *vector, int row)
{
	const char *text = DatumGetPointer(vector->values[row]);
	uint8 bits = 0;

	if (vector->nulls[row])
		return false;
	for (uint32 i = 0; i < vector->lengths[row]; i++)
		bits |= (uint8) text[i];
	return IS_HIGHBIT_SET(bits);
}

/* Stores a padded copy of "text" at "row". */
static void
store_text(Batch *batch, ColumnVector *vector, int row, const char *text)
{
	uint32 length = strlen(text);

	vector->values[row] =
		PointerGetDatum(memcpy(batch_alloc(batch, length), text, length));
	vector->lengths[row] = length;
}

void
recode_text(Batch *batch, ColumnVector *vector, int row)
{
	char *recoded;

	if (!has_non_ascii_text(vector, row))
		return;
	recoded = pg_any_to_server(DatumGetPointer(vector->values[row]),
							   (int) vector->lengths[row], PG_UTF8);
	store_text(batch, vector, row, recoded);
	pfree(recoded);
}

/* Returns PostgreSQL's message for the first character of "text". */
static const char *
format_recoding_error(const char *text, int length)
{
	int byte_count = Min(pg_encoding_mblen(PG_UTF8, text), length);
	StringInfoData bytes;

	initStringInfo(&bytes);
	for (int i = 0; i < byte_count; i++)
		appendStringInfo(&bytes, "%s0x%02x", i > 0 ? " " : "",
						 (uint8) text[i]);
	if (pg_encoding_verifymbchar(PG_UTF8, text, length) < 0)
		return psprintf("invalid byte sequence for encoding \"UTF8\": %s",
						bytes.data);
	return psprintf(
		"character with byte sequence %s in encoding \"UTF8\" has no equivalent in encoding \"%s\"",
		bytes.data, GetDatabaseEncodingName());
}

const char *
try_recode_text(Batch *batch, ColumnVector *vector, int row)
{
	char *text = DatumGetPointer(vector->values[row]);
	int length = (int) vector->lengths[row];
	Size capacity = (Size) length * MAX_CONVERSION_GROWTH + 1;
	Oid conversion;
	char *recoded;
	int consumed;

	if (!has_non_ascii_text(vector, row))
		return nullptr;
	conversion = FindDefaultConversionProc(PG_UTF8, GetDatabaseEncoding());
	if (!OidIsValid(conversion))
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
			errmsg(
				"default conversion function for encoding \"UTF8\" to \"%s\" does not exist",
				GetDatabaseEncodingName()));

	/* Converts as much as it can; its last argument is "noError". */
	recoded = palloc_extended(capacity, MCXT_ALLOC_HUGE);
	consumed = DatumGetInt32(OidFunctionCall6(
		conversion, Int32GetDatum(PG_UTF8),
		Int32GetDatum(GetDatabaseEncoding()), CStringGetDatum(text),
		CStringGetDatum(recoded), Int32GetDatum(length), BoolGetDatum(true)));
	if (consumed == length)
		store_text(batch, vector, row, recoded);
	pfree(recoded);
	return consumed == length
			   ? nullptr
			   : format_recoding_error(text + consumed, length - consumed);
}
