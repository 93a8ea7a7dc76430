/*
 * header_search.c
 *	  Finds the line and delimiter that best match the column names.
 *
 * Lines above the header are skipped as titles.  It is an error if one of them
 * could be a row, or if two lines could be the header.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/names.h"
#include "fdw/format/csv/header_binding.h"
#include "fdw/format/csv/header_line.h"
#include "fdw/format/csv/header_search.h"
#include "fdw/format/csv/repeated_header.h"
#include "fdw/format/csv/titles.h"

/* How far below a title that names a column the header is looked for */
#define LOOKAHEAD_BYTES 4096

/* The same where only blank lines can come between them */
#define SHORT_LOOKAHEAD_BYTES 64

/* A line and a delimiter that are tried as the header */
typedef struct HeaderCandidate
{
	uint64 start;
	uint64 line;
	const char *delimiter;
	int64 rank; /* higher for a better match */
	uint32 field_count;
	int column_count; /* columns with a non-blank name that it binds */
	bool is_title;	  /* it has the required columns, but a title's form */
} HeaderCandidate;

/* The lines that were tried, not counting blank ones */
typedef struct HeaderSearch
{
	HeaderCandidate lines[MAX_HEADER_LINES];
	int line_count;
	const HeaderCandidate *best; /* or nullptr if there is no line */
} HeaderSearch;

/* Ranks of a line.  Between these, a rank grows with the columns bound. */
constexpr int64 RANK_UNFINISHED = -2;
constexpr int64 RANK_MALFORMED = -1;
constexpr int64 RANK_MATCH_UNSPLIT = PG_INT64_MAX - 2;
constexpr int64 RANK_MATCH = PG_INT64_MAX - 1;
constexpr int64 RANK_BLANK = PG_INT64_MAX;

/* Returns the rank of the line at rows_start, and sets *column_count. */
static int64
rank_line(FileLayout *layout, InputBuffer *input, const char *delimiter,
		  int *column_count)
{
	const CsvIndex *index = &input->index;
	ColumnBinding binding;

	if (!tokenize_header(layout, input, delimiter))
		return index->nrecords == 1 &&
					   get_line_length(index) <= MAX_HEADER_BYTES
				   ? RANK_MALFORMED
				   : RANK_UNFINISHED;
	if (csv_is_blank(index, 0))
		return RANK_BLANK;

	/* Unsplit, "id;" would match "id" after normalization. */
	binding = bind_by_name(layout, index);
	*column_count = binding.named_count;
	return (binding.missing < 0 ? RANK_MATCH_UNSPLIT
								: 2 * (int64) binding.bound_count) +
		   (index->nfields > 1);
}

/*
 * Finds the best delimiter for the line at rows_start, and leaves the line
 * tokenized with it.
 */
static HeaderCandidate
evaluate_line(FileLayout *layout, InputBuffer *input,
			  const char *const *delimiters)
{
	HeaderCandidate best = {layout->rows_start, layout->rows_line, nullptr,
							PG_INT64_MIN};

	for (const char *const *at = delimiters;
		 *at != nullptr && best.rank < RANK_MATCH; at++)
	{
		int column_count = 0;
		int64 rank = **at == layout->options->quote
						 ? PG_INT64_MIN
						 : rank_line(layout, input, *at, &column_count);

		if (rank > best.rank)
		{
			best.delimiter = *at;
			best.rank = rank;
			best.field_count = input->index.nfields;
			best.column_count = column_count;
		}
	}
	if (best.rank < RANK_MATCH)
		tokenize_header(layout, input, best.delimiter);
	return best;
}

static bool
has_required_columns(const HeaderCandidate *candidate)
{
	return candidate->rank >= RANK_MATCH_UNSPLIT;
}

/* Adds the columns' non-blank names to "filter", and returns their count. */
static int
add_column_names(const FileLayout *layout, NameFilter *filter)
{
	int column_count = 0;

	for (int i = 0; i < layout->table->natts; i++)
	{
		const char *name = get_layout_label(layout, i);

		if (layout->fields[i] == FIELD_EXTERNAL || is_blank_name(name))
			continue;
		name = pg_server_to_any(name, (int) strlen(name), PG_UTF8);
		name_filter_add(filter, name, strlen(name));
		column_count++;
	}
	return column_count;
}

/* Counts the possible names in a record, split at all of "delimiters". */
static int
count_possible_names(const NameFilter *filter, const CsvIndex *index,
					 uint32 record, const char *const *delimiters)
{
	uint32 start = csv_get_record_start(index, record);
	uint32 end = csv_get_record_start(index, record + 1) - 1;
	bool is_delimiter[UINT8_MAX + 1] = {};
	int count = 0;

	/* A part of a multi-byte delimiter may be in a name: assume the most. */
	if (index->dialect.extra_length > 0)
		return (int) csv_get_field_count(index, record);
	for (; *delimiters != nullptr; delimiters++)
		is_delimiter[(uint8) * *delimiters] = true;
	for (uint32 at = start; at <= end; at++)
	{
		if (at < end && !is_delimiter[(uint8) index->data[at]])
			continue;
		count +=
			name_filter_may_contain(filter, index->data + start, at - start);
		start = at + 1;
	}
	return count;
}

/*
 * "candidate", which is in input->index, has the required columns, but may be
 * a title.  Returns the offset of the last line below it that
 * is_better_header() might prefer, or 0.  For most files, this avoids
 * evaluating each line.
 */
static uint64
find_last_alternative(const FileLayout *layout, InputBuffer *input,
					  const HeaderCandidate *candidate,
					  const char *const *delimiters)
{
	const CsvIndex *index = &input->index;
	CsvDialect dialect = index->dialect;
	NameFilter filter = {};
	bool has_all_columns =
		add_column_names(layout, &filter) == candidate->column_count;
	bool may_tie = candidate->field_count == 1 ||
				   candidate->field_count > (uint32) candidate->column_count;
	uint64 offset = 0;

	if (has_all_columns && !may_tie)
		return 0;
	input_tokenize(input, &dialect, candidate->start,
				   candidate->start + csv_get_record_start(index, 1) +
					   (has_all_columns && !candidate->is_title
							? SHORT_LOOKAHEAD_BYTES
							: LOOKAHEAD_BYTES));
	for (uint32 i = 1; i < Min(index->nrecords, MAX_HEADER_LINES); i++)
	{
		if (csv_is_blank(index, i))
			continue;
		if (count_possible_names(&filter, index, i, delimiters) + may_tie >
			candidate->column_count)
			offset = candidate->start + csv_get_record_start(index, i);
		may_tie = candidate->is_title;
	}
	tokenize_header(layout, input, candidate->delimiter);
	return offset;
}

/* Compares the search's last line with its best one so far. */
static bool
is_better_header(const HeaderCandidate *candidate, const HeaderCandidate *best)
{
	if (best == nullptr)
		return true;

	/* A malformed line is preferred to later ones that name no column. */
	if (!has_required_columns(best))
		return candidate->rank > best->rank &&
			   (best->rank >= 0 || candidate->rank > 1);
	if (!has_required_columns(candidate))
		return false;
	if (candidate->column_count != best->column_count)
		return candidate->column_count > best->column_count;
	if (best->is_title)
		return !candidate->is_title;
	return candidate == best + 1 && best->field_count == 1 &&
		   candidate->field_count > 1;
}

/* Tries the lines from rows_start on, until no later one can be the header. */
static void
search_header(FileLayout *layout, InputBuffer *input,
			  const char *const *delimiters, HeaderSearch *search,
			  MemoryContext scratch)
{
	uint64 last_offset = PG_UINT64_MAX;

	while (search->line_count < MAX_HEADER_LINES &&
		   layout->rows_start <= last_offset &&
		   !input_at_end(input, layout->rows_start))
	{
		HeaderCandidate *candidate = &search->lines[search->line_count];

		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(scratch);
		*candidate = evaluate_line(layout, input, delimiters);
		if (is_at_end_marker(&input->index))
			break;
		if (candidate->rank != RANK_BLANK)
		{
			search->line_count++;
			candidate->is_title = has_required_columns(candidate) &&
								  candidate->field_count > 1 &&
								  is_probable_title(&input->index);
			if (is_better_header(candidate, search->best))
				search->best = candidate;
			if (candidate->rank == RANK_UNFINISHED)
				break;
			if (has_required_columns(candidate) &&
				last_offset == PG_UINT64_MAX)
				last_offset = find_last_alternative(layout, input, candidate,
													delimiters);
		}
		advance_past_line(layout, &input->index);
	}
}

/*
 * Returns true if "line" could be a row under "above", which precedes it and
 * is itself much like a header: files with different columns were
 * concatenated.
 */
static bool
is_row_of_other_header(const FileLayout *layout, InputBuffer *input,
					   const HeaderCandidate *line,
					   const HeaderCandidate *above)
{
	return above->field_count > 1 &&
		   (above->column_count > 1 || has_required_columns(above)) &&
		   tokenize_line(input, layout->options, above->delimiter,
						 line->start) &&
		   input->index.nfields == above->field_count &&
		   !has_title_form(&input->index);
}

/* Raises an error if a line above the bound header could be a row. */
static void
check_titles(FileLayout *layout, InputBuffer *input,
			 const HeaderSearch *search, MemoryContext scratch)
{
	const HeaderCandidate *header = search->best;

	for (const HeaderCandidate *line = search->lines; line < header; line++)
	{
		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(scratch);
		if ((tokenize_line(input, layout->options, header->delimiter,
						   line->start) &&
			 could_be_data_row(layout, input)) ||
			(line > search->lines &&
			 is_row_of_other_header(layout, input, line, line - 1)))
			ereport(
				ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("line above the header could be a row"),
				errdetail("The header is on line %llu.",
						  (unsigned long long) header->line),
				errhint(
					"If no line above the header is data, set the option \"skip_lines\" to '%llu'. Otherwise move the header to the top of the file.",
					(unsigned long long) header->line - 1),
				errcontext_file(input->path, line->line, nullptr));
	}
}

/*
 * Raises an error if the line after the accepted header names as many columns
 * and is not a repeat of it: either one could be the header.  "bound_count" is
 * the number of columns that the header binds.
 */
static void
check_next_line(const FileLayout *layout, InputBuffer *input,
				const HeaderSearch *search, int bound_count)
{
	const HeaderCandidate *header = search->best;
	const HeaderCandidate *next = header + 1;

	if (next == search->lines + search->line_count ||
		header->field_count == 1 || !has_required_columns(next) ||
		next->column_count == 0 || next->column_count != header->column_count)
		return;

	/* A title has a field that no column binds.  pandas' ",0" has none. */
	if (next->field_count == header->field_count &&
		bound_count == (int) header->field_count)
		return;
	if (tokenize_line(input, layout->options, header->delimiter,
					  next->start) &&
		match_repeated_header(layout, &input->index, 0) == HEADER_REPEAT_NONE)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("either line %llu or line %llu could be the header",
				   (unsigned long long) header->line,
				   (unsigned long long) next->line),
			errhint(
				"If the first is a title, set the option \"skip_lines\" to '%llu'. Otherwise declare a column for another of its fields.",
				(unsigned long long) next->line - 1),
			errcontext_file(input->path, header->line, nullptr));
	tokenize_line(input, layout->options, header->delimiter, header->start);
}

/*
 * Binds the columns to the line "header" and returns their count, or raises
 * the error for it.
 */
static int
bind_header(FileLayout *layout, InputBuffer *input,
			const HeaderCandidate *header)
{
	ColumnBinding binding;

	layout->rows_start = header->start;
	layout->rows_line = header->line;
	if (!tokenize_header(layout, input, header->delimiter))
		report_invalid_header(layout, input);
	binding = bind_by_name(layout, &input->index);
	if (binding.missing >= 0 || binding.ambiguous >= 0)
		report_header_mismatch(layout, input, binding);
	return binding.bound_count;
}

void
read_header_by_name(FileLayout *layout, InputBuffer *input,
					const char *const *delimiters)
{
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "rownum header line", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	HeaderSearch search = {};

	search_header(layout, input, delimiters, &search, scratch);
	if (search.best != nullptr)
	{
		int bound_count;

		/* If no line matches, the error describes the closest one. */
		if (!has_required_columns(search.best))
			for (int i = 0; i < search.line_count; i++)
				reject_wide_line(input, layout->options, delimiters,
								 search.lines[i].start, search.lines[i].line);
		bound_count = bind_header(layout, input, search.best);
		if (search.best > search.lines &&
			!layout->options->allow_rows_above_header)
		{
			check_titles(layout, input, &search, scratch);
			tokenize_header(layout, input, search.best->delimiter);
		}
		accept_header(layout, &input->index);
		check_next_line(layout, input, &search, bound_count);
	}
	MemoryContextSwitchTo(caller);
}
