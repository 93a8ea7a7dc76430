/*
 * trailing_delimiter.c
 *	  Detects a delimiter that ends only the header, or only the rows.
 *
 * An unquoted delimiter in a value also gives a row an extra field, which may
 * be empty.  So the sampled rows must all agree, and every row of the file
 * must then have their field count.
 */
#include "postgres.h"

#include "fdw/format/csv/header_line.h"
#include "fdw/format/csv/record_checks.h"
#include "fdw/format/csv/repeated_header.h"
#include "fdw/format/csv/skipped_lines.h"
#include "fdw/format/csv/trailer.h"
#include "fdw/format/csv/trailing_delimiter.h"

/* The rows that start within this many bytes after the header are sampled. */
constexpr uint32 ROW_SAMPLE_BYTES = 64 * 1024;

typedef enum SampleResult
{
	SAMPLE_NO_ROWS,
	SAMPLE_MATCH,
	SAMPLE_MISMATCH
} SampleResult;

uint32
get_alternative_field_count(const FileLayout *layout, const CsvIndex *header)
{
	const TableOptions *options = layout->options;

	if (options->format == FORMAT_TEXT || layout->generated_count > 0 ||
		header->nfields != layout->nfields)
		return 0;
	if (ends_with_empty_field(header) &&
		get_bound_column_name(layout, layout->nfields - 1) == nullptr)
		return options->fill_missing_fields ? 0 : layout->nfields - 1;
	return layout->nfields + 1;
}

static bool
is_sampled_row(const FileLayout *layout, const InputBuffer *input,
			   uint32 record)
{
	const CsvIndex *index = &input->index;

	return is_record_well_formed(input, record) &&
		   !csv_is_blank(index, record) &&
		   match_repeated_header(layout, index, record) ==
			   HEADER_REPEAT_NONE &&
		   !is_skipped_line(layout, index, record) &&
		   !matches_footer(layout->options, index, record);
}

/*
 * Tests whether the rows in the first "byte_count" bytes have "field_count"
 * fields.  Ignores those that are invalid with either count.
 */
static SampleResult
sample_rows(const FileLayout *layout, InputBuffer *input, uint32 field_count,
			uint32 byte_count)
{
	const CsvIndex *index = &input->index;
	SampleResult result = SAMPLE_NO_ROWS;

	/* Starting at the header keeps it in the buffer of a stream. */
	input_tokenize(input, &layout->dialect, layout->header_start,
				   layout->rows_start + byte_count);
	for (uint32 record = 1; record < index->nrecords; record++)
	{
		uint32 count = csv_get_field_count(index, record);
		CsvSpan last = get_record_field(index, record, count - 1);

		if ((count != field_count && count != layout->nfields) ||
			!is_sampled_row(layout, input, record))
			continue;
		if (count == layout->nfields ||
			(count > layout->nfields && last.start < last.end))
			return SAMPLE_MISMATCH;
		result = SAMPLE_MATCH;
	}
	return result;
}

bool
detect_trailing_delimiter(FileLayout *layout, InputBuffer *input,
						  uint32 field_count)
{
	/* In most files, the first row decides. */
	if (field_count == 0 ||
		sample_rows(layout, input, field_count, 1) == SAMPLE_MISMATCH ||
		sample_rows(layout, input, field_count, ROW_SAMPLE_BYTES) !=
			SAMPLE_MATCH)
		return false;
	layout->has_trailing_delimiter = field_count > layout->nfields;
	layout->nfields = field_count;
	return true;
}
