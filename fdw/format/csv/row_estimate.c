/*
 * row_estimate.c
 *	  Estimates the row count of a delimited file from its first bytes.
 */
#include "postgres.h"

#include "fdw/format/csv/header_line.h"
#include "fdw/format/csv/row_estimate.h"

static_assert(FILE_SAMPLE_PADDING >= CSV_PADDING);

/* The row size to assume if the sample has no complete row */
constexpr int LONG_ROW_BYTES = 16384;

/* A wrong guess matters only if quoted text contains newlines. */
static const char *
guess_delimiter(const char *text, const TableOptions *options)
{
	if (options->delimiter[0] != '\0')
		return options->delimiter;
	for (; *text != '\0'; text++)
		for (const char *const *at = candidate_delimiters; *at != nullptr;
			 at++)
			if (*text == **at && *text != options->quote)
				return *at;
	return options->quote == ',' ? ";" : ",";
}

double
csv_estimate_rows(const FileSample *sample, const TableOptions *options)
{
	const char *buffer = sample->data;
	double size = sample->total_size;
	CsvText text = {buffer, sample->length, Max(sample->length, 1),
					sample->length >= size};
	CsvDialect dialect =
		csv_make_dialect(guess_delimiter(buffer, options), options->quote,
						 options->escape, options->comment);
	void *memory = palloc(csv_get_index_size(&text));
	uint32 first = options->header == HEADER_NONE ? 0 : 1;
	double rows = text.is_final ? 0 : size / LONG_ROW_BYTES;
	CsvIndex index;

	csv_tokenize(csv_select_kernel(), &dialect, &text, memory, &index);
	if (index.nrecords > first)
	{
		uint32 start = csv_get_record_start(&index, first);
		uint32 end = csv_get_record_start(&index, index.nrecords);

		rows = index.nrecords - first;
		if (!text.is_final)
			rows *= (size - start) / (end - start);
	}
	return rows;
}
