/*
 * header_detection.c
 *	  Detects a file's delimiter and header without a table definition.
 *
 * The header is the first line with the rows' field count that is not a title.
 * The tests for a title are conservative, because a row that is used as the
 * header is lost.
 */
#include "postgres.h"

#include "common/string.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/memutils.h"

#include "fdw/format/csv/header_detection.h"
#include "fdw/format/csv/line_classes.h"
#include "fdw/format/csv/line_groups.h"
#include "fdw/format/csv/row_names.h"

typedef struct CsvDetector
{
	SchemaDetector base;
	const char *delimiter; /* or empty to detect it */
	InputBuffer *input;

	/* The last result, which is reused for files with the same header */
	MemoryContext schema_context;
	DetectedSchema schema;
	char *header_bytes;	  /* including the newline */
	uint32 header_length; /* 0 unless the header is on line 1 */
} CsvDetector;

/*
 * Returns true if the line is in a run of lines like "Account:,12" that a
 * blank line separates from a header.
 */
static bool
is_labeled_note(LineSample *sample, int line)
{
	for (int i = line; i + 1 < sample->count; i++)
	{
		if (!pg_str_endswith(linitial(get_sample_fields(sample, i)), ":"))
			break;
		if (sample->lines[i + 1].follows_blank)
			return is_clear_header(sample, i + 1);
	}
	return false;
}

/* Tests a line that has the same field count as the rows. */
static bool
is_title(LineSample *sample, int line)
{
	const SampleLine *lines = sample->lines;
	const char *first_field = linitial(get_sample_fields(sample, line));
	int nonblank_count = count_matching_fields(sample, line, is_nonblank);
	int next = find_next_line(sample, line);

	if (next < 0)
		return false;
	if (is_labeled_note(sample, line))
		return true;

	/* A sentence with a comma, a comment, or a note before a blank line */
	if (((lines[line].spaced && !lines[next].spaced) ||
		 first_field[0] == '#' ||
		 (next == line + 1 && lines[next].follows_blank)) &&
		is_clear_header(sample, next))
		return true;

	/* Data frames leave the column of row labels without a name. */
	if (nonblank_count + !is_nonblank(first_field) == lines[line].field_count)
		return false;

	/* A spreadsheet pads its titles with delimiters. */
	for (; next >= 0; next = find_next_line(sample, next))
	{
		int next_nonblank_count =
			count_matching_fields(sample, next, is_nonblank);

		if (next_nonblank_count > nonblank_count &&
			!looks_like_data(sample, next))
			return next_nonblank_count >= 2 * nonblank_count ||
				   is_clear_header(sample, next);
		if (next_nonblank_count == lines[line].field_count)
			break;
	}
	return false;
}

/*
 * Names directly above the rows are their header even if the field counts
 * differ.  The scan then reports that, whereas skipping them would lose a row.
 */
static bool
is_mismatched_header(LineSample *sample, int line)
{
	const SampleLine *above = &sample->lines[line];
	const SampleLine *below = above + 1;

	if (below->follows_blank || (above->spaced && !below->spaced) ||
		count_matching_fields(sample, line, is_nonblank) < 2 ||
		count_matching_fields(sample, line, is_value) > 0 ||
		is_clear_header(sample, line + 1))
		return false;
	return above->field_count >= below->field_count - 1 ||
		   looks_like_data(sample, line + 1);
}

/* Above a single column, only a blank line identifies titles. */
static int
find_single_column_header(LineSample *sample)
{
	for (int i = 1; i < sample->count; i++)
	{
		if (sample->lines[i].follows_blank)
			return is_clear_header(sample, i) ? i : 0;
		if (count_matching_fields(sample, i, is_value) > 0)
			break;
	}
	return 0;
}

static int
find_header(LineGroup group)
{
	int line = group.first;

	if (group.score == 0)
		return find_single_column_header(group.sample);
	while (is_title(group.sample, line))
		line = find_next_line(group.sample, line);
	if (line == group.first && line > 0 &&
		is_mismatched_header(group.sample, line - 1))
		line--;
	return line;
}

/*
 * Returns the header of a file with row names, or -1.  A lone row does not
 * outscore its header, so the group may start at either.
 */
static int
find_row_names_header(LineGroup group)
{
	LineSample *sample = group.sample;

	for (int line = Max(group.first - 1, 0); line <= group.first; line++)
		if (has_row_names(sample, line) ||
			(sample->options->row_names &&
			 sample->lines[line].field_count == group.field_count - 1 &&
			 !is_clear_header(sample, line + 1)))
			return line;
	return -1;
}

/* Returns true if a delimiter ends the header, but not the row below it. */
static bool
has_trailing_delimiter(LineSample *sample, int header)
{
	int field_count = sample->lines[header].field_count;

	return header + 1 < sample->count && find_next_line(sample, header) < 0 &&
		   sample->lines[header + 1].field_count == field_count - 1 &&
		   get_sample_field(sample, header, field_count - 1)[0] == '\0';
}

static List *
get_column_names(LineSample *sample, int header)
{
	const TableOptions *options = sample->options;
	List *names = NIL;
	ListCell *cell;

	foreach(cell, get_sample_fields(sample, header))
	{
		const char *name = lfirst(cell);

		names = lappend(names,
						pg_any_to_server(name, (int) strlen(name), PG_UTF8));
	}
	if (options->row_names && get_sample_field(sample, header, 0)[0] != '\0')
		return lcons(pstrdup(""), names);
	if (options->header != HEADER_NONE &&
		has_trailing_delimiter(sample, header))
		return list_delete_last(names);
	return names;
}

static char *
list_titles(const LineSample *sample, int header)
{
	StringInfoData titles;

	initStringInfo(&titles);
	for (int i = 0; i < header; i++)
	{
		check_sample_line(sample, i, false);
		appendStringInfo(&titles, "%sLine " UINT64_FORMAT ": %s",
						 i > 0 ? "\n" : "", sample->lines[i].number,
						 get_sample_excerpt(sample, i));
	}
	return header > 0 ? titles.data : NULL;
}

/* Sets detector->schema, which is zeroed, from the open file. */
static void
detect_header(CsvDetector *detector)
{
	const TableOptions *options = detector->base.options;
	LineGroup group =
		detect_line_group(detector->input, options, detector->delimiter);
	LineSample *sample = group.sample;
	DetectedSchema *schema = &detector->schema;
	bool by_name = options->header == HEADER_MATCH;
	int line;

	schema->delimiter = sample->delimiter;
	schema->has_uncommon_delimiter = group.is_uncommon;
	if (sample->count == 0)
		return;
	line = by_name ? find_row_names_header(group) : 0;
	schema->has_row_names = by_name && line >= 0;
	if (line < 0)
		line = find_header(group);
	schema->titles = list_titles(sample, line);
	if (sample->lines[line].field_count == 1 && detector->delimiter[0] == '\0')
		reject_wide_line(detector->input, options, candidate_delimiters,
						 sample->lines[line].start,
						 sample->lines[line].number);
	check_sample_line(sample, line, true);
	schema->line = sample->lines[line].number;
	schema->looks_like_data =
		by_name && !schema->has_row_names && looks_like_data(sample, line);
	schema->names = get_column_names(sample, line);

	/* A header without rows does not show the dialect. */
	if (schema->line == 1 && sample->count > 1)
	{
		uint32 length = sample->lines[line].end;

		detector->header_bytes =
			pnstrdup(input_read(detector->input, 0, length), length);
		detector->header_length = length;
	}
}

/* Returns true if detector->schema also describes the open file. */
static bool
can_reuse_schema(const CsvDetector *detector)
{
	const char *header = detector->header_bytes;
	uint32 length = detector->header_length;

	if (detector->base.options->header != HEADER_MATCH)
		return detector->schema.names != NIL;

	/* A header without a newline may be the prefix of a longer one. */
	return length > 0 && strchr("\r\n", header[length - 1]) != nullptr &&
		   !input_at_end(detector->input, length - 1) &&
		   memcmp(input_read(detector->input, 0, length), header, length) == 0;
}

SchemaDetector *
csv_create_detector(const TableOptions *options, const char *delimiter)
{
	CsvDetector *detector = palloc0(sizeof(CsvDetector));

	detector->base.options = options;
	detector->delimiter =
		options->format == FORMAT_TEXT ? options->delimiter : delimiter;
	detector->input = input_create(options);
	detector->schema_context =
		AllocSetContextCreate(CurrentMemoryContext, "rownum detected schema",
							  ALLOCSET_DEFAULT_SIZES);
	return &detector->base;
}

const DetectedSchema *
csv_detect_schema(SchemaDetector *base, const FileList *files, int file)
{
	CsvDetector *detector = (CsvDetector *) base;

	input_open(detector->input, files, file);
	if (!can_reuse_schema(detector))
	{
		MemoryContext caller = MemoryContextSwitchTo(detector->schema_context);

		MemoryContextReset(detector->schema_context);
		detector->schema = (DetectedSchema){};
		detector->header_length = 0;
		detect_header(detector);
		MemoryContextSwitchTo(caller);
	}
	input_close(detector->input);
	return &detector->schema;
}
