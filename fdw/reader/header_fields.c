/*
 * header_fields.c
 *	  Reads the headers of files without reading their rows.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "base/names.h"
#include "fdw/reader/format_registry.h"
#include "fdw/reader/header_fields.h"

/*
 * Sets to nullptr each of "names" that a column is bound to, or would be if a
 * Hive directory did not take precedence.
 */
static void
clear_bound_names(const FormatScan *scan, const char **names, int name_count)
{
	int natts = scan->table->natts;
	const char **labels = palloc0(natts * sizeof(char *));

	for (int i = 0; i < natts; i++)
	{
		if (scan->column_fields[i] >= 0)
			names[scan->column_fields[i]] = nullptr;
		else if (scan->column_fields[i] == FIELD_EXTERNAL &&
				 !TupleDescAttr(scan->table, i)->attisdropped &&
				 scan->options->columns[i].metadata == METADATA_NONE)
			labels[i] = get_column_label(scan->table, scan->options, i);
	}
	pair_names(labels, natts, names, name_count, palloc(natts * sizeof(int)));
}

/* Returns a HeaderField for each of "names", in "result_context". */
static List *
build_header_fields(const FormatScan *scan, const List *names,
					MemoryContext result_context)
{
	int name_count = list_length(names);
	const char **unbound_names = palloc(name_count * sizeof(char *));
	List *fields = NIL;
	MemoryContext caller;

	for (int i = 0; i < name_count; i++)
		unbound_names[i] = list_nth(names, i);
	clear_bound_names(scan, unbound_names, name_count);

	caller = MemoryContextSwitchTo(result_context);
	for (int i = 0; i < name_count; i++)
	{
		HeaderField *field = palloc(sizeof(HeaderField));

		*field = (HeaderField){pstrdup(list_nth(names, i)),
							   unbound_names[i] == nullptr};
		fields = lappend(fields, field);
	}
	MemoryContextSwitchTo(caller);
	return fields;
}

List *
read_header_fields(Relation table, const FileList *files, int file)
{
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "rownum header fields", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	const TableOptions *options = get_table_options(RelationGetRelid(table));
	List *fields = NIL;

	if (options->header == HEADER_MATCH)
	{
		const FormatRoutine *format = get_format_routine(options);
		FormatScan *scan =
			format->create_scan(RelationGetDescr(table), options, InvalidOid);
		List *names = NIL;

		scan->files = files;
		format->bind_columns(scan, file, &names);
		if (names != NIL)
			fields = build_header_fields(scan, names, caller);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return fields;
}

void
check_file_headers(TupleDesc table, const TableOptions *options,
				   const FileList *files)
{
	const FormatRoutine *format = get_format_routine(options);
	FormatScan *scan;

	if (options->header != HEADER_MATCH)
		return;
	scan = format->create_scan(table, options, InvalidOid);
	scan->files = files;
	for (int i = 0; i < files->nfiles; i++)
	{
		CHECK_FOR_INTERRUPTS();
		format->bind_columns(scan, i, nullptr);
	}
}
