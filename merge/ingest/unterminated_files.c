/*
 * unterminated_files.c
 *	  Tracks the last row of a file that has no final newline.
 *
 * That row may be truncated inside its key.  The key is stored with the file's
 * state, so that a warning can name it if the row later grows.
 */
#include "postgres.h"

#include "access/relation.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/timestamp.h"

#include "fdw/reader/format_registry.h"
#include "merge/ingest/unterminated_files.h"

FileEnding
read_file_ending(const IngestCall *ingest, const InputFile *file)
{
	if (file->hashed->file->bytes == 0)
		return ENDING_UNKNOWN;
	return hashed_file_is_complete(file->hashed, ingest->options)
			   ? ENDING_NEWLINE
			   : ENDING_UNTERMINATED;
}

/* Formats the first row of "rows" as (name, ...)=(value, ...). */
static char *
format_key(const RelationInput *source, Batch *rows)
{
	StringInfoData names;
	StringInfoData values;

	initStringInfo(&names);
	initStringInfo(&values);
	for (int i = 0; i < source->ncolumns; i++)
	{
		const InputColumn *column = &source->columns[i];
		const char *separator = i > 0 ? ", " : "";
		Oid output;
		bool is_varlena;

		getTypeOutputInfo(column->type, &output, &is_varlena);
		appendStringInfo(
			&names, "%s%s", separator,
			NameStr(relation_input_get_attribute(source, column->attnum)
						->attname));
		appendStringInfo(
			&values, "%s%s", separator,
			rows->columns[column->field].nulls[0]
				? "null"
				: OidOutputFunctionCall(
					  output, batch_get_datum(rows, column->field, 0)));
	}
	return psprintf("(%s)=(%s)", names.data, values.data);
}

char *
read_unterminated_key(const IngestCall *ingest, const InputFile *file,
					  RecordLocation location)
{
	RelationInput *source = relation_input_create(
		relation_open(RelationGetRelid(ingest->batch), NoLock), false);
	FileList *files = make_file_sublist(ingest->files, &file->index, 1);
	char *key = nullptr;
	ListCell *cell;
	Batch *rows;

	files->files[0].resume_at = location;
	source->files = files;
	foreach(cell, ingest->key_attnums)
		relation_input_add_column(source, (AttrNumber) lfirst_int(cell), 0);
	relation_input_open(source);
	rows = reader_next_batch(source->reader);
	if (rows != nullptr)
		key = format_key(source, rows);
	relation_input_close(source);
	return key;
}

uint64
find_text_end(const IngestCall *ingest, const InputFile *file, uint64 offset)
{
	return get_format_routine(ingest->options)
		->find_end_offset(ingest->options, file->hashed->file, 0, offset);
}

void
warn_of_truncated_row(const IngestCall *ingest, const InputFile *file)
{
	const FormatRoutine *format = get_format_routine(ingest->options);
	const FileState *previous = file->previous;
	HashedFile *hashed = file->hashed;

	if (previous == nullptr || previous->unterminated_key == nullptr ||
		hashed->file->bytes <= previous->size ||
		!digests_equal(&previous->content, &hashed->prefix))
		return;

	/* An offset from another encoding cannot show that the row was complete.
	 */
	if (previous->encoding == ingest->options->encoding &&
		!format->continues_record(ingest->options, hashed->file, 0,
								  previous->unterminated_end))
		return;
	ereport(
		WARNING,
		errmsg("file \"%s\" was applied with a truncated row for key %s",
			   hashed->raw.path, previous->unterminated_key),
		errdetail("Line %llu had no trailing newline, and has grown since.",
				  (unsigned long long) previous->resume_at.line),
		errhint(
			"The complete row is applied by this call. If it has another key, correct the target's row for the key that was written."));
}
