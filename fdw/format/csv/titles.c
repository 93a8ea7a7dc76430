/*
 * titles.c
 *	  Distinguishes title lines above a header from rows.
 */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "base/names.h"
#include "fdw/convert/dates.h"
#include "fdw/convert/field_options.h"
#include "fdw/convert/soft_converter.h"
#include "fdw/format/csv/fields.h"
#include "fdw/format/csv/header_line.h"
#include "fdw/format/csv/titles.h"

/* "Account:" and "Period: May" do; "10:30" and "https://host" do not. */
static bool
starts_with_label(const char *text)
{
	const char *colon = strchr(text, ':');

	return (IS_HIGHBIT_SET(text[0]) || isalpha((unsigned char) text[0])) &&
		   colon != nullptr && (colon[1] == '\0' || colon[1] == ' ');
}

bool
has_title_form(const CsvIndex *index)
{
	uint32 nonempty_count = 0;

	for (uint32 i = 0; i < index->nfields; i++)
		nonempty_count += !is_blank_name(get_line_field_text(index, i));
	return (index->nfields > 1 && nonempty_count <= 1) ||
		   starts_with_label(get_line_field_text(index, 0));
}

bool
is_probable_title(const CsvIndex *index)
{
	return has_title_form(index) &&
		   !is_blank_name(get_line_field_text(index, 0)) &&
		   (index->nfields == 1 ||
			!starts_with_label(get_line_field_text(index, 1)));
}

/*
 * Returns false if a column's type rejects its field.  Domain constraints and
 * input functions that need a subtransaction are not run, and count as passed.
 */
static bool
is_valid_for_column(FileLayout *layout, InputBuffer *input, int attribute)
{
	TupleDesc descriptor = CreateTemplateTupleDesc(1);
	Form_pg_attribute column = TupleDescAttr(layout->table, attribute);
	FormData_pg_attribute base = {};
	const CsvTextRules *rules = create_text_rules(layout->options, attribute);
	const uint32 first_field = 0;
	const char *error = nullptr;
	Batch *batch;

	memcpy(&base, column, ATTRIBUTE_FIXED_PART_SIZE);
	base.atttypid = getBaseTypeAndTypmod(column->atttypid, &base.atttypmod);
	if (!has_recoverable_input(base.atttypid))
		return true;

	/* A date that only lacks "date_order" or "epoch" is no sign of a title. */
	if (is_datetime_type(base.atttypid) &&
		isdigit((unsigned char) *get_line_field_text(
			&input->index, layout->fields[attribute])))
		return true;

	TupleDescCopyEntry(descriptor, 1, layout->table, column->attnum);
	batch = batch_create(descriptor);
	batch->nrows = 1;
	gather_texts(&input->index, &first_field, 1, layout->fields[attribute],
				 (uint32) layout->fields[attribute] ==
					 input->index.nfields - 1,
				 rules, batch, &batch->columns[0]);
	apply_field_options(&layout->options->columns[attribute], batch,
						&batch->columns[0]);
	soft_convert_column(soft_converter_create(&base, layout->options), batch,
						0, &error);
	return error == nullptr;
}

bool
could_be_data_row(FileLayout *layout, InputBuffer *input)
{
	uint32 field_count = input->index.nfields;
	bool is_short_row = layout->options->fill_missing_fields &&
						field_count > 1 && field_count < layout->nfields;

	if ((field_count != layout->nfields && !is_short_row) ||
		has_title_form(&input->index))
		return false;
	for (int i = 0; i < layout->table->natts; i++)
		if (layout->fields[i] >= 0 && layout->fields[i] < (int) field_count &&
			!is_valid_for_column(layout, input, i))
			return false;
	return true;
}
