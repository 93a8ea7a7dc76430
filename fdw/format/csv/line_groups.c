/*
 * line_groups.c
 *	  Detects a file's delimiter and field count.
 *
 * The delimiter is the one that gives the most lines the same field count.
 */
#include "postgres.h"

#include "fdw/format/csv/line_classes.h"
#include "fdw/format/csv/line_groups.h"
#include "fdw/format/csv/uncommon_delimiters.h"

/* Scores the lines with the same field count as line "first". */
static LineGroup
score_line_group(LineSample *sample, int first)
{
	const SampleLine *lines = sample->lines;
	LineGroup group = {sample, first, lines[first].field_count, 0};
	int count = 0;
	int other_count = 0;

	for (int i = first; i < sample->count; i++)
		other_count += lines[i].field_count != group.field_count &&
					   lines[i].first_byte != COMMENT_PREFIX[0];
	for (int i = first; i >= 0; i = find_next_line(sample, i))
	{
		count++;
		group.score += lines[i].is_well_formed ? 2 : 1;
	}

	/* A few delimiters in the values of a single column do not count. */
	if (first > 0 &&
		(count <= other_count || (count == 1 && !lines[first].follows_blank)))
		group.score = 0;
	return group;
}

static bool
is_first_of_group(const LineSample *sample, int line)
{
	for (int i = 0; i < line; i++)
		if (sample->lines[i].field_count == sample->lines[line].field_count)
			return false;
	return true;
}

/*
 * Returns the best group in "sample", or "best" if that is better.  A tie goes
 * to the group with more fields, as titles are short.  It also goes to any
 * delimiter over the comma, which is tried first: values often contain commas.
 */
static LineGroup
choose_line_group(LineSample *sample, LineGroup best)
{
	for (int i = 0; i < sample->count; i++)
	{
		LineGroup group;

		if (sample->lines[i].field_count == 1 || !is_first_of_group(sample, i))
			continue;
		group = score_line_group(sample, i);
		if (group.score > best.score ||
			(group.score == best.score && group.score > 0 &&
			 (group.field_count >= best.field_count || best.sample != sample)))
			best = group;
	}
	return best;
}

LineGroup
detect_line_group(InputBuffer *input, const TableOptions *options,
				  const char *delimiter)
{
	CsvFileStart start = find_file_start(input, options);
	const char *specified = delimiter[0] != '\0' ? delimiter : start.delimiter;
	LineSample *sample = sample_lines(
		input, options, start,
		specified[0] != '\0' ? specified : candidate_delimiters[0]);
	LineGroup best = choose_line_group(sample, (LineGroup){sample});

	if (specified[0] != '\0')
		return best;
	for (const char *const *other = candidate_delimiters + 1;
		 *other != nullptr; other++)
		if (**other != options->quote)
			best = choose_line_group(
				sample_lines(input, options, start, *other), best);
	return try_uncommon_delimiters(best, start);
}
