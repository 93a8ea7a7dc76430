/*
 * header_binding.c
 *	  Binds a table's columns to the names in a header line.
 */
#include "postgres.h"

#include "base/names.h"
#include "fdw/format/csv/header_binding.h"
#include "fdw/format/csv/header_line.h"

/* The maximum length of a header in an error detail */
constexpr int MAX_HEADER_EXCERPT_BYTES = 1000;

ColumnBinding
bind_by_name(FileLayout *layout, const CsvIndex *index)
{
	int natts = layout->table->natts;
	const char **columns = palloc0(natts * sizeof(char *));
	const char **fields = palloc((index->nfields + 1) * sizeof(char *));
	bool *is_explicit = palloc0(natts * sizeof(bool));
	ColumnBinding binding = {.missing = -1, .ambiguous = -1};
	int absent = -1;

	layout->has_row_names =
		layout->options->row_names && get_line_field_text(index, 0)[0] != '\0';
	layout->has_trailing_delimiter = false;
	layout->nfields = 0;
	if (layout->has_row_names)
		fields[layout->nfields++] = "";
	for (uint32 i = 0; i < index->nfields; i++)
		fields[layout->nfields++] = get_line_field_text(index, i);
	for (int i = 0; i < natts; i++)
	{
		if (layout->fields[i] == FIELD_EXTERNAL)
			continue;
		layout->fields[i] = FIELD_MISSING;
		columns[i] = get_layout_label(layout, i);
		is_explicit[i] = layout->options->columns[i].column_name != nullptr;
	}
	binding.ambiguous =
		pair_header_names(columns, is_explicit, natts, fields,
						  (int) layout->nfields, layout->fields);

	for (int i = natts - 1; i >= 0; i--)
	{
		/* Every line has the implied name of the row names. */
		binding.bound_count += layout->fields[i] >= layout->has_row_names;
		binding.named_count += layout->fields[i] >= 0 &&
							   !is_blank_name(get_layout_label(layout, i));
		if (layout->fields[i] != FIELD_MISSING)
			continue;
		absent = i;
		if (!layout->options->columns[i].optional)
			binding.missing = i;
	}

	/* Otherwise any line would match if all columns are optional. */
	if (binding.bound_count == 0 && binding.missing < 0)
		binding.missing = absent;
	return binding;
}

static int
errhint_mismatch(const CsvIndex *index, ColumnBinding binding)
{
	if (binding.ambiguous >= 0)
		return errhint(
			"Set the column's option \"column_name\" to the exact name, or declare a column for each occurrence.");
	if (index->nfields == 1 && binding.bound_count == 0)
		return errhint(
			"Check the option \"delimiter\", and that the header is in the first %d lines.",
			MAX_HEADER_LINES);
	if (binding.bound_count == 0)
		return errhint(
			"To bind columns by position, set the option \"header\" to 'skip', or to 'false' if the file has no header.");
	return errhint(
		"Set the column's option \"column_name\" if the file calls it something else, or \"optional\" if some files lack it.");
}

void
report_header_mismatch(const FileLayout *layout, const InputBuffer *input,
					   ColumnBinding binding)
{
	int column = binding.ambiguous >= 0 ? binding.ambiguous : binding.missing;
	const char *name = NameStr(TupleDescAttr(layout->table, column)->attname);

	ereport(
		ERROR,
		binding.ambiguous >= 0 ? errcode(ERRCODE_AMBIGUOUS_COLUMN)
							   : errcode(ERRCODE_FDW_COLUMN_NAME_NOT_FOUND),
		binding.ambiguous >= 0
			? errmsg("column \"%s\" matches more than one name in the header",
					 name)
			: errmsg("column \"%s\" is missing from the header", name),
		layout->options->show_raw
			? errdetail(
				  "The header is: %s",
				  get_line_excerpt(&input->index, MAX_HEADER_EXCERPT_BYTES))
			: 0,
		errhint_mismatch(&input->index, binding),
		errcontext_file(input->path, layout->rows_line, NULL));
}
