/*
 * file_checks.c
 *	  Rejects a new file that ingest() cannot apply without losing data.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/rel.h"

#include "base/catalog.h"
#include "base/file_order.h"
#include "base/names.h"
#include "fdw/reader/header_fields.h"
#include "merge/ingest/file_checks.h"

bool
depends_on_file_order(const IngestCall *ingest)
{
	return ingest->input_order_decides ||
		   merge_rules_orders_by_file(ingest->rules);
}

void
report_late_file(const IngestCall *ingest, const char *late_path,
				 const char *applied_path)
{
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("new or changed file \"%s\" sorts before applied file \"%s\"",
			   late_path, applied_path),
		errdetail(
			"Input order decides which row of a key is the latest, so its rows would overwrite later ones."),
		errhint(
			"If all applied files are still present, run SELECT rownum.forget(%s) to apply them again in order. Otherwise remove the file, or %s so that it sorts last and its rows are the latest.",
			quote_literal_cstr(
				format_relation_sql(RelationGetRelid(ingest->target))),
			ingest->options->file_order == FILE_ORDER_MODIFIED
				? "set its modification time"
				: "rename it"));
}

void
check_new_file_order(const IngestCall *ingest, const InputFile *file)
{
	const RawFile *raw = &file->hashed->raw;
	FileOrder order = ingest->options->file_order;
	const char *later_path;

	/*
	 * Applied files may have been removed.  Both orders agree on those, so it
	 * is enough to compare a new path with its neighbors among them.  Where
	 * input order decides, the only neighbor of a call's later files is
	 * listed.
	 */
	if (order == FILE_ORDER_UNSET && depends_on_file_order(ingest) &&
		!file->is_known_path &&
		!(ingest->input_order_decides && ingest->last_new_path != nullptr))
		require_unambiguous_path_order(
			lappend(file_log_find_adjacent_paths(ingest->file_log, raw->path),
					pstrdup(raw->path)));

	if (!ingest->input_order_decides)
		return;
	later_path = log_summary_find_later_path(ingest->summary, order, raw->path,
											 &raw->entry->mtime);
	if (later_path != nullptr)
		report_late_file(ingest, raw->path, later_path);
}

/* Raises an error if the target has a column that "field" should fill. */
static void
check_unread_field(const IngestCall *ingest, const char *path,
				   const char *field)
{
	AttrNumber attnum = merge_rules_find_unfilled_column(ingest->rules, field);
	Form_pg_attribute column;

	if (attnum == InvalidAttrNumber)
		return;
	column = get_relation_attribute(ingest->target, attnum);
	ereport(
		ERROR, errcode(ERRCODE_FDW_INCONSISTENT_DESCRIPTOR_INFORMATION),
		errmsg(
			"file \"%s\" has new field \"%s\", which foreign table \"%s\" does not read",
			path, field, RelationGetRelationName(ingest->batch)),
		errdetail("The field matches column \"%s\" of the target.",
				  NameStr(column->attname)),
		errhint(
			"Run ALTER FOREIGN TABLE %s ADD COLUMN %s %s OPTIONS (optional 'true').",
			format_relation_sql(RelationGetRelid(ingest->batch)),
			quote_identifier(NameStr(column->attname)),
			format_type_with_typemod(column->atttypid, column->atttypmod)));
}

static void
add_fields(IngestCall *ingest, const FileList *files, int file,
		   bool is_baseline)
{
	List *fields = read_header_fields(ingest->batch, files, file);
	ListCell *cell;

	foreach(cell, fields)
	{
		const HeaderField *field = lfirst(cell);

		if (!is_blank_name(field->name) &&
			log_summary_add_field(ingest->summary, field->name) &&
			!field->is_read && !is_baseline)
			check_unread_field(ingest, get_file_path(files, file),
							   field->name);
	}
}

void
check_new_fields(IngestCall *ingest, const InputFile *file)
{
	const FileList *files =
		file->members != nullptr ? file->members : file->hashed->file;

	for (int i = 0; i < files->nfiles; i++)
		add_fields(ingest, files, i, ingest->sets_baseline);
}

/*
 * The foreign table may have changed since, so that the header does not fit.
 * Catching that error is safe, as only memory and a file are held.
 */
void
add_legacy_fields(IngestCall *ingest, const InputFile *file)
{
	MemoryContext caller = CurrentMemoryContext;

	PG_TRY();
	{
		add_fields(ingest, file->hashed->file, 0, true);
	}
	PG_CATCH();
	{
		int code = geterrcode();

		if (code != ERRCODE_FDW_COLUMN_NAME_NOT_FOUND &&
			code != ERRCODE_AMBIGUOUS_COLUMN &&
			ERRCODE_TO_CATEGORY(code) != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		MemoryContextSwitchTo(caller);
		FlushErrorState();
	}
	PG_END_TRY();
}
