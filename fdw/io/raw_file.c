/*
 * raw_file.c
 *	  Reads the bytes that a file had when it was listed, from any source.
 */
#include "postgres.h"

#include "fdw/io/raw_file.h"
#include "fdw/io/source_registry.h"

static void
close_on_reset(void *raw)
{
	raw_file_close(raw);
}

void
raw_file_close_with_context(RawFile *raw)
{
	MemoryContextCallback *callback = palloc(sizeof(MemoryContextCallback));

	*callback = (MemoryContextCallback){.func = close_on_reset, .arg = raw};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, callback);
}

RawFile *
raw_file_create(void)
{
	RawFile *raw = palloc0(sizeof(RawFile));

	raw_file_close_with_context(raw);
	return raw;
}

static bool
open_file(RawFile *raw, const FileList *files, int file, bool is_sample)
{
	Assert(!raw_file_is_open(raw));
	*raw = (RawFile){.source = get_byte_source(files->source_id),
					 .path = get_file_path(files, file),
					 .files = files,
					 .entry = &files->files[file]};
	return raw->source->open_file(raw, is_sample);
}

void
raw_file_open(RawFile *raw, const FileList *files, int file)
{
	open_file(raw, files, file, false);
}

bool
raw_file_open_sample(RawFile *raw, const FileList *files, int file)
{
	*raw = (RawFile){};
	if (get_byte_source(files->source_id)->is_repeatable &&
		open_file(raw, files, file, true))
		return true;
	raw_file_close(raw);
	return false;
}

void
raw_file_close(RawFile *raw)
{
	const ByteSource *source = raw->source;

	raw->source = NULL;
	if (source != NULL)
		source->close_file(raw);
}

void
raw_file_read(RawFile *raw, char *out, uint64 start, uint64 end)
{
	Assert(raw_file_is_open(raw));
	if (!raw->source->read_range(raw, out, start, end))
		raw_file_report_change(raw);
}

Size
raw_file_read_unverified(const RawFile *raw, char *out, uint64 offset,
						 Size length)
{
	Assert(raw_file_is_open(raw));
	return raw->source->read_unverified(raw, out, offset, length);
}

bool
raw_file_has_grown(RawFile *raw)
{
	uint64 current_size;

	Assert(raw_file_is_open(raw));
	if (!raw->source->verify_contents(raw, &current_size))
		raw_file_report_change(raw);
	return current_size > raw->entry->size;
}

bool
raw_file_continues_with_newline(const RawFile *raw)
{
	char next;

	return raw_file_read_unverified(raw, &next, raw->entry->size, 1) == 1 &&
		   (next == '\n' || next == '\r');
}

bool
raw_file_has_listed_revision(const RawFile *raw)
{
	Assert(raw_file_is_open(raw));
	return raw->source->has_listed_revision(raw);
}

void
raw_file_report_change(const RawFile *raw)
{
	report_file_change(raw->path);
}
