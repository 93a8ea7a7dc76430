/*
 * record_checks.c
 *	  Tests a tokenized record for size limits, quoting and encoding.
 */
#include "postgres.h"

#include "fdw/format/csv/record_checks.h"

bool
has_too_many_fields(const CsvIndex *index, uint32 record)
{
	if (record == index->nrecords)
		return index->nfields - index->records[record].first_field >=
			   CSV_MAX_FIELDS;
	return csv_get_field_count(index, record) > CSV_MAX_FIELDS;
}

bool
is_record_within_limits(const InputBuffer *input, uint32 record)
{
	return !input_is_record_too_long(input, record) &&
		   !has_too_many_fields(&input->index, record);
}

/*
 * An index stores only its first error of each kind, so a record after that
 * one is tokenized again on its own.
 */
uint32
find_syntax_error(const InputBuffer *input, uint32 record,
				  bool *is_invalid_byte)
{
	CsvIndex index = input->index;
	uint32 start = csv_get_record_start(&index, record);
	uint32 end = csv_get_record_start(&index, record + 1);
	uint32 error_offset = csv_get_first_error(&index);

	if (csv_is_comment(&index, record))
		return CSV_NO_OFFSET;
	if (error_offset < start)
	{
		CsvText text = {index.data + start, Min(end, index.length) - start, 1,
						true};
		void *memory = palloc(csv_get_index_size(&text));

		csv_tokenize(input->kernel, &input->index.dialect, &text, memory,
					 &index);
		pfree(memory);
		if (csv_get_first_error(&index) == CSV_NO_OFFSET)
			return CSV_NO_OFFSET;
		error_offset = start + csv_get_first_error(&index);
	}
	*is_invalid_byte = index.invalid_byte <= index.text_after_quote;
	return error_offset < end ? error_offset : CSV_NO_OFFSET;
}

bool
is_record_well_formed(const InputBuffer *input, uint32 record)
{
	bool is_invalid_byte;

	return is_record_within_limits(input, record) &&
		   find_syntax_error(input, record, &is_invalid_byte) == CSV_NO_OFFSET;
}
