/*
 * estimate.c
 *	  Estimates the rows in files from a small sample.
 *
 * An invalid or unreadable file raises no error here.  That is left to the
 * scan, which may never run.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "fdw/io/archive_reader.h"
#include "fdw/io/decompress.h"
#include "fdw/io/raw_file.h"
#include "fdw/io/utf16.h"
#include "fdw/reader/estimate.h"
#include "fdw/reader/format_registry.h"

/* The sample is small because it is read whenever a query is planned. */
#define SAMPLE_FILES 4
#define SAMPLE_BYTES 16384

/* Several zstd blocks, as an incomplete block yields no output */
#define COMPRESSED_SAMPLE_BYTES (512 * 1024)

static FileSample
decompress_sample(RawFile *file, uint64 size, Compression compression)
{
	Decompressor *decompressor = decompressor_create();
	char *raw = palloc(SAMPLE_BYTES);
	char *text = palloc0(COMPRESSED_SAMPLE_BYTES + FILE_SAMPLE_PADDING);
	ByteCursor in = {raw, 0};
	ByteCursor out = {text, COMPRESSED_SAMPLE_BYTES};
	uint64 offset = 0;
	uint32 length;

	decompressor_start(decompressor, compression);
	while (out.left > 0 && offset < COMPRESSED_SAMPLE_BYTES)
	{
		Size before;

		if (in.left == 0)
		{
			in = (ByteCursor){raw, raw_file_read_unverified(file, raw, offset,
															SAMPLE_BYTES)};
			offset += in.left;
		}
		before = in.left + out.left;
		if (decompressor_run(decompressor, &in, &out) != NULL ||
			in.left + out.left == before)
			break;
	}
	length = out.next - text;
	return (FileSample){text, length,
						(double) length * (double) size /
							(double) Max(offset - in.left, 1)};
}

static FileSample
read_archive_sample(RawFile *file, Compression compression)
{
	/* A zip archive declares the size, so a small sample is enough. */
	Size capacity = compression == COMPRESSION_ZIP ? SAMPLE_BYTES
												   : COMPRESSED_SAMPLE_BYTES;
	FileSample sample = {palloc0(capacity + FILE_SAMPLE_PADDING)};

	sample.length = archive_reader_read_sample(
		archive_reader_create(file, true), compression, sample.data, capacity,
		&sample.total_size);
	return sample;
}

/* Returns "sample" in UTF-8, up to its first invalid character. */
static FileSample
convert_utf16_sample(FileSample sample, int encoding)
{
	Utf16Converter *converter = utf16_converter_create();
	char *text = palloc0(sample.length + FILE_SAMPLE_PADDING);
	ByteCursor in = {sample.data, sample.length};
	ByteCursor out = {text, sample.length};
	uint32 length;

	utf16_converter_start(converter, encoding);
	utf16_converter_run(converter, &in, &out);
	length = out.next - text;
	return (FileSample){text, length,
						sample.total_size * length /
							(double) Max(sample.length - in.left, 1)};
}

/* Returns an empty sample if the file cannot be read. */
static FileSample
read_sample(const FileList *files, int file)
{
	uint64 size = files->files[file].size;
	FileSample sample = {palloc0(SAMPLE_BYTES + FILE_SAMPLE_PADDING), 0,
						 (double) size};
	RawFile *raw = raw_file_create();
	Compression compression;
	int encoding;

	if (!raw_file_open_sample(raw, files, file))
		return sample;
	sample.length =
		raw_file_read_unverified(raw, sample.data, 0, SAMPLE_BYTES);
	compression = detect_compression(sample.data, sample.length);
	if (needs_archive_reader(compression))
		sample = read_archive_sample(raw, compression);
	else if (compression != COMPRESSION_NONE)
		sample = decompress_sample(raw, size, compression);
	raw_file_close(raw);
	encoding = detect_encoding(sample.data, sample.length, PG_UTF8);
	return is_utf16_encoding(encoding) ? convert_utf16_sample(sample, encoding)
									   : sample;
}

ContentEstimate
estimate_contents(const FileList *files, const TableOptions *options)
{
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "rownum sample", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	uint64 cumulative_bytes = 0;
	double sampled_bytes = 0;
	ContentEstimate contents = {0, 0};
	int sample_count = 0;

	/* Samples are evenly spaced in bytes, to weight files by size. */
	for (int i = 0; i < files->nfiles; i++)
	{
		uint64 size = get_entry_bytes(&files->files[i]);
		FileSample sample;

		cumulative_bytes += size;
		if (cumulative_bytes * SAMPLE_FILES <= sample_count * files->bytes)
			continue;
		sampled_bytes += (double) size;
		sample = read_sample(files, i);
		if (options != NULL)
			contents.rows +=
				get_format_routine(options)->estimate_rows(&sample, options);
		contents.bytes += sample.total_size;
		MemoryContextReset(scratch);
		while (cumulative_bytes * SAMPLE_FILES > sample_count * files->bytes)
			sample_count++;
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	if (sample_count > 0)
	{
		contents.rows *= (double) files->bytes / sampled_bytes;
		contents.bytes *= (double) files->bytes / sampled_bytes;
	}
	return contents;
}
