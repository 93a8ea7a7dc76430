/*
 * spill.c
 *	  The engine's temporary files.
 *
 * These are plain Files rather than BufFiles, which move 8kB at a time.  They
 * obey temp_tablespaces and temp_file_limit all the same.
 */
#include "postgres.h"

#include <fcntl.h>

#include "commands/tablespace.h"
#include "miscadmin.h"
#include "utils/wait_event.h"

#include "engine/partition/spill.h"

/* Limits each read, so that interrupts are processed promptly. */
#define MAX_READ_SIZE ((Size) 8 * 1024 * 1024)

void
spill_init(SpillFiles *spill)
{
	*spill = (SpillFiles){.memory = CurrentMemoryContext,
						  .owner = CurrentResourceOwner};
	spill_share(spill, NULL, 1, 0);
}

void
spill_share(SpillFiles *spill, FileSet *fileset, int nprocesses, int self)
{
	Assert(get_spill_size(spill) == 0);
	spill->fileset = fileset;
	spill->nprocesses = nprocesses;
	spill->self = self;
	spill->files =
		MemoryContextAllocZero(spill->memory, nprocesses * sizeof(File));
}

static File
get_file(SpillFiles *spill, int process)
{
	ResourceOwner previous = CurrentResourceOwner;
	char name[16];
	File file = spill->files[process];

	if (file > 0)
		return file;

	/* The current owner may be a portal that closes before the engine does. */
	CurrentResourceOwner = spill->owner;
	snprintf(name, sizeof(name), "%d", process);
	if (spill->fileset == NULL)
	{
		PrepareTempTablespaces();
		file = OpenTemporaryFile(false);
	}
	else if (process == spill->self)
		file = FileSetCreate(spill->fileset, name);
	else
		file = FileSetOpen(spill->fileset, name, O_RDONLY);
	CurrentResourceOwner = previous;

	if (file <= 0)
		ereport(
			ERROR,
			(errcode_for_file_access(),
			 errmsg("could not open another process's temporary file: %m")));
	return spill->files[process] = file;
}

void
spill_flush(SpillFiles *spill)
{
	for (Size done = 0; done < spill->buffered;)
	{
		File file = get_file(spill, spill->self);
		ssize_t length = FileWrite(
			file, spill->buffer + done, (int) (spill->buffered - done),
			(off_t) spill->written, WAIT_EVENT_BUFFILE_WRITE);

		if (length <= 0)
			ereport(ERROR, (errcode_for_file_access(),
							errmsg("could not write to file \"%s\": %m",
								   FilePathName(file))));
		done += length;
		spill->written += length;
	}
	spill->buffered = 0;
}

void
spill_append(SpillFiles *spill, const void *data, Size length)
{
	const char *next = data;

	if (spill->buffer == NULL)
		spill->buffer =
			MemoryContextAlloc(spill->memory, SPILL_BUFFER_SIZE + ROW_PADDING);
	while (length > 0)
	{
		Size part = Min(length, SPILL_BUFFER_SIZE - spill->buffered);

		memcpy(spill->buffer + spill->buffered, next, part);
		spill->buffered += part;
		next += part;
		length -= part;
		if (spill->buffered == SPILL_BUFFER_SIZE)
			spill_flush(spill);
		CHECK_FOR_INTERRUPTS();
	}
}

void
spill_read(SpillFiles *spill, int process, uint64 offset, void *data,
		   Size length)
{
	char *next = data;

	if (process == spill->self && offset + length > spill->written)
		spill_flush(spill);
	while (length > 0)
	{
		File file = get_file(spill, process);
		ssize_t part = FileRead(file, next, (int) Min(length, MAX_READ_SIZE),
								(off_t) offset, WAIT_EVENT_BUFFILE_READ);

		if (part < 0)
			ereport(ERROR, (errcode_for_file_access(),
							errmsg("could not read file \"%s\": %m",
								   FilePathName(file))));
		if (part == 0)
			ereport(ERROR, (errcode(ERRCODE_DATA_CORRUPTED),
							errmsg("unexpected end of temporary file \"%s\"",
								   FilePathName(file))));
		next += part;
		offset += part;
		length -= part;
		CHECK_FOR_INTERRUPTS();
	}
}

void
spill_close(SpillFiles *spill)
{
	for (int i = 0; i < spill->nprocesses; i++)
		if (spill->files[i] > 0)
			FileClose(spill->files[i]);
}
