/*
 * archive_reader.h
 *	  Decompresses bzip2, lz4 and the members of zip archives with libarchive.
 */
#ifndef ROWNUM_IO_ARCHIVE_READER_H
#define ROWNUM_IO_ARCHIVE_READER_H

#include "fdw/io/raw_file.h"
#include "fdw/io/signatures.h"

typedef struct ArchiveReader ArchiveReader;

/* Returns true if "compression" needs an ArchiveReader, not a Decompressor. */
static inline bool
needs_archive_reader(Compression compression)
{
	return compression == COMPRESSION_ZIP ||
		   compression == COMPRESSION_BZIP2 || compression == COMPRESSION_LZ4;
}

/* A file in a zip archive */
typedef struct ZipMember
{
	char *name;
	int number; /* see ArchiveMember */
	uint64 data_offset;
	uint64 text_size;
	bool is_skipped; /* it has another format than the members that are read */
} ZipMember;

/*
 * Returns a reader for whichever file is open in "raw".  It is freed with the
 * current memory context.  With "is_sample", reads are unverified.
 */
extern ArchiveReader *archive_reader_create(RawFile *raw, bool is_sample);

/*
 * Returns the data members of the open file, as ZipMembers in stored order.
 * Returns NIL if it is not a complete zip archive.
 */
extern List *archive_reader_list_members(ArchiveReader *reader);

/*
 * Starts or restarts at the first byte of the data.  In a zip archive, that is
 * the member that the file's entry names.  If it names none, raises an error
 * unless there is exactly one data member.
 */
extern void archive_reader_start(ArchiveReader *reader,
								 Compression compression);

/*
 * Reads the start of the data, and returns the count of bytes stored.  Invalid
 * data ends the read without an error.  Sets *total_size to an estimate of the
 * size of all of the data.
 */
extern Size archive_reader_read_sample(ArchiveReader *reader,
									   Compression compression, char *out,
									   Size capacity, double *total_size);

/* Returns the count of bytes stored, which is zero only at the end. */
extern Size archive_reader_read(ArchiveReader *reader, char *out,
								Size capacity);

/* Returns how much of get_entry_bytes() decompression has consumed. */
extern uint64 archive_reader_get_offset(const ArchiveReader *reader);

#endif /* ROWNUM_IO_ARCHIVE_READER_H */
