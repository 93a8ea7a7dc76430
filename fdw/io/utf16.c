/*
 * utf16.c
 *	  Converts UTF-16 to UTF-8, from one buffer to another.
 *
 * PostgreSQL has no conversion for UTF-16, so this uses iconv.
 */
#include "postgres.h"

#include <iconv.h>

#include "fdw/io/utf16.h"

struct Utf16Converter
{
	iconv_t descriptor; /* or NULL */
	MemoryContextCallback reset_callback;
};

static void
close_descriptor(void *argument)
{
	Utf16Converter *converter = argument;

	if (converter->descriptor != NULL)
		iconv_close(converter->descriptor);
	converter->descriptor = NULL;
}

Utf16Converter *
utf16_converter_create(void)
{
	Utf16Converter *converter = palloc0(sizeof(Utf16Converter));

	converter->reset_callback.func = close_descriptor;
	converter->reset_callback.arg = converter;
	MemoryContextRegisterResetCallback(CurrentMemoryContext,
									   &converter->reset_callback);
	return converter;
}

void
utf16_converter_start(Utf16Converter *converter, int encoding)
{
	const char *name = get_encoding_name(encoding);
	iconv_t descriptor;

	Assert(is_utf16_encoding(encoding));
	close_descriptor(converter);
	descriptor = iconv_open("UTF-8", name);
	if ((intptr_t) descriptor == -1)
		ereport(ERROR, errcode(ERRCODE_SYSTEM_ERROR),
				errmsg("could not open conversion from encoding \"%s\": %m",
					   name));
	converter->descriptor = descriptor;
}

void
utf16_converter_run(Utf16Converter *converter, ByteCursor *in, ByteCursor *out)
{
	/* The cursors show where it stopped, so the status is redundant. */
	(void) iconv(converter->descriptor, &in->next, &in->left, &out->next,
				 &out->left);
}
