/*
 * row_roles.c
 *	  Profiles a table's files without the rows that are not data.
 *
 * Each step works from the RowSummary of the first scan, and reads a file
 * again only if that summary indicates a row that is not data.
 */
#include "postgres.h"

#include "fdw/infer/first_row.h"
#include "fdw/infer/option_lists.h"
#include "fdw/infer/row_roles.h"
#include "fdw/infer/second_header.h"
#include "fdw/infer/totals_row.h"
#include "fdw/io/privileges.h"

static void
report_notes(const TableProfile *profile)
{
	const RowSummary *rows = profile->scan.rows;

	if (rows->notes_file < rows->file_count)
		ereport(
			NOTICE,
			errmsg("skipping the notes at the end of \"%s\"",
				   get_file_path(profile->schema->files, rows->notes_file)),
			errdetail_internal("%s", rows->notes));
}

static bool
has_header(const ForeignServer *server, const TableProfile *profile)
{
	return parse_proposed_table_options(server, profile->schema->options)
			   ->header != HEADER_NONE;
}

TableProfile
build_data_profile(const ForeignServer *server, List *overrides, List *options)
{
	TableProfile profile = build_table_profile(server, overrides, options);
	bool is_header_unset = get_option_value(options, "header") == nullptr;

	/* A totals row or a second header would make typed columns text. */
	detect_totals_row(server, &profile);
	if (has_header(server, &profile))
		detect_second_header(server, is_header_unset, &profile);
	if (is_header_unset && (profile.schema->is_header_assumed_absent ||
							has_header(server, &profile)))
		resolve_first_row(server, overrides, &profile);
	report_notes(&profile);
	return profile;
}
