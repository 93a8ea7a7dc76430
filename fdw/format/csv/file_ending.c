/*
 * file_ending.c
 *	  Inspects the end of a delimited file, which may still be growing.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "fdw/format/csv/file_ending.h"
#include "fdw/format/csv/input_buffer.h"

/* Creates an input buffer in its own memory context. */
static InputBuffer *
create_temporary_input(const TableOptions *options)
{
	MemoryContext memory = AllocSetContextCreate(
		CurrentMemoryContext, "rownum file ending", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	InputBuffer *input = input_create(options);

	MemoryContextSwitchTo(caller);
	return input;
}

static void
destroy_temporary_input(InputBuffer *input)
{
	MemoryContextDelete(GetMemoryChunkContext(input));
}

/*
 * The error for truncated compressed data is caught without a subtransaction.
 * That is safe because fdw/io raises it, and the only resources in use are the
 * memory and the file that destroy_temporary_input() releases.
 */
bool
csv_is_complete(const TableOptions *options, const FileList *files, int file)
{
	MemoryContext caller = CurrentMemoryContext;
	InputBuffer *input = create_temporary_input(options);
	volatile bool has_newline = false;

	MemoryContextSwitchTo(GetMemoryChunkContext(input));
	PG_TRY();
	{
		input_open(input, files, file);
		has_newline = input_ends_with_newline(input);
	}
	PG_CATCH();
	{
		if (!input->is_stream || geterrcode() != ERRCODE_BAD_COPY_FILE_FORMAT)
			PG_RE_THROW();
		MemoryContextSwitchTo(caller);
		FlushErrorState();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(caller);
	destroy_temporary_input(input);
	return has_newline;
}

uint64
csv_find_end_offset(const TableOptions *options, const FileList *files,
					int file, uint64 offset)
{
	InputBuffer *input = create_temporary_input(options);

	input_open(input, files, file);
	while (!input_at_end(input, offset))
		offset++;
	destroy_temporary_input(input);
	return offset;
}

bool
csv_continues_record(const TableOptions *options, const FileList *files,
					 int file, uint64 offset)
{
	InputBuffer *input = create_temporary_input(options);
	char next = '\n';

	input_open(input, files, file);
	if (!input_at_end(input, offset))
		next = *input_read(input, offset, offset + 1);
	destroy_temporary_input(input);
	return next != '\n' && next != '\r';
}
