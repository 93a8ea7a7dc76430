/*
 * field_options.c
 *	  Applies the column options "unwrap_formulas" and "null_zero_dates".
 */
#include "postgres.h"

#include "fdw/convert/fast_dates.h"
#include "fdw/convert/field_options.h"
#include "fdw/convert/normalize.h"

/* Returns true for a midnight such as 00:00 or 00:00:00.000+00. */
static bool
is_zero_time(const char *text, uint32 length)
{
	if (length < strlen("00:00") ||
		memcmp(text, "00:00", strlen("00:00")) != 0)
		return false;
	for (uint32 i = 0; i < length; i++)
		if (strchr("0:.+Z", text[i]) == nullptr)
			return false;
	return true;
}

bool
is_zero_date(const char *text, uint32 length)
{
	static const char *const dates[] = {"0000-00-00", "0000/00/00",
										"0000.00.00", "00-00-0000",
										"00/00/0000", "00.00.0000"};

	if (length < ISO_DATE_LENGTH || text[0] != '0' || text[1] != '0')
		return false;
	if (length > ISO_DATE_LENGTH &&
		((text[ISO_DATE_LENGTH] != ' ' && text[ISO_DATE_LENGTH] != 'T') ||
		 !is_zero_time(text + ISO_DATE_LENGTH + 1,
					   length - ISO_DATE_LENGTH - 1)))
		return false;
	for (size_t i = 0; i < lengthof(dates); i++)
		if (memcmp(text, dates[i], ISO_DATE_LENGTH) == 0)
			return true;
	return false;
}

bool
is_string_formula(const char *text, uint32 length)
{
	if (length < strlen("=\"\"") || text[0] != '=' || text[1] != '"' ||
		text[length - 1] != '"')
		return false;

	/* A quote that is not doubled ends the literal, as in ="a"&"b". */
	for (uint32 i = 2; i < length - 1; i += text[i] == '"' ? 2 : 1)
		if (text[i] == '"' && (i + 1 == length - 1 || text[i + 1] != '"'))
			return false;
	return true;
}

/* Replaces the text of "row" with its literal, if it is a string formula. */
static void
unwrap_formula(Batch *batch, ColumnVector *vector, int row)
{
	const char *text = DatumGetPointer(vector->values[row]);
	uint32 length = vector->lengths[row];
	uint32 literal_length = 0;
	char *literal;

	if (!is_string_formula(text, length))
		return;
	literal = batch_alloc(batch, length);
	for (uint32 i = 2; i < length - 1; i += text[i] == '"' ? 2 : 1)
		literal[literal_length++] = text[i];
	vector->values[row] = PointerGetDatum(literal);
	vector->lengths[row] = literal_length;
}

static void
replace_zero_date(ColumnVector *vector, int row)
{
	const char *text = DatumGetPointer(vector->values[row]);
	uint32 length = vector->lengths[row];

	trim_blanks(&text, &length);
	if (!is_zero_date(text, length))
		return;
	vector->nulls[row] = true;
	vector->lengths[row] = 0;
}

void
apply_field_options(const ColumnOptions *options, Batch *batch,
					ColumnVector *vector)
{
	for (int row = 0; row < batch->nrows; row++)
	{
		if (vector->nulls[row])
			continue;
		if (options->unwrap_formulas)
			unwrap_formula(batch, vector, row);
		if (options->null_zero_dates)
			replace_zero_date(vector, row);
	}
}
