/*
 * archive_reader.c
 *	  Decompresses bzip2, lz4 and the members of zip archives with libarchive.
 *
 * No error may unwind the library's frames.  The read callback therefore saves
 * its error, and rethrow_read_error() follows every call that can read.
 */
#include "postgres.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#include "miscadmin.h"

#include "fdw/io/archive_reader.h"
#include "fdw/io/file_names.h"

#define INPUT_BUFFER_SIZE (128 * 1024)

/* Reads start small after a seek, which may be for a member's header only. */
#define FIRST_READ_SIZE 1024

#define ZIP_SIGNATURE_SIZE 4

/* The fixed part of a local header, which a name and extra fields follow */
#define LOCAL_HEADER_SIGNATURE "PK\3\4"
#define LOCAL_HEADER_SIZE 30
#define LOCAL_HEADER_FLAGS 6
#define LOCAL_HEADER_METHOD 8
#define LOCAL_HEADER_NAME_LENGTH 26
#define LOCAL_HEADER_EXTRA_LENGTH 28
#define ZIP_FLAG_DATA_DESCRIPTOR 0x08
#define ZIP_METHOD_DEFLATE 8

/* How far before a member's data its local header is searched for */
#define LOCAL_HEADER_WINDOW_SIZE 1024

/* The same limit as decompress.c sets for zstd and xz */
#define MAX_DICTIONARY_SIZE ((uint64) 128 * 1024 * 1024)

/* An LZMA member's dictionary size follows a version, a length and a mode. */
#define LZMA_DICTIONARY_OFFSET 5

/* The limit exceeds the text of one block of lz4, or of typical bzip2. */
#define SAMPLE_STEP_SIZE (64 * 1024)
#define MAX_SAMPLE_TEXT_SIZE (8 * 1024 * 1024)

struct ArchiveReader
{
	RawFile *raw;
	bool is_sample;
	Compression compression;
	struct archive *archive; /* or NULL */
	locale_t utf8_locale;	 /* or 0 */
	ErrorData *read_error;	 /* saved by the read callback, or NULL */
	uint64 start_offset;	 /* of the first byte that "archive" read */
	bool has_reached_eof;	 /* "archive" has tried to read past the end */
	uint64 offset;			 /* of the next read from the file */
	Size read_size;			 /* of that read */

	/* The current member of a zip archive */
	FileEntry zip_entry; /* the file that "archive" was opened for */
	int member_number;	 /* 0 if "archive" cannot advance to another */
	uint64 text_size;	 /* as declared */
	uint64 text_offset;
	uint64 text_limit; /* see get_text_limit() */

	MemoryContextCallback reset_callback;
	char buffer[INPUT_BUFFER_SIZE];
};

static void
free_library_state(void *argument)
{
	ArchiveReader *reader = argument;

	archive_read_free(reader->archive);
	if (reader->utf8_locale != (locale_t) 0)
		freelocale(reader->utf8_locale);
}

ArchiveReader *
archive_reader_create(RawFile *raw, bool is_sample)
{
	ArchiveReader *reader = palloc(sizeof(ArchiveReader));

	memset(reader, 0, offsetof(ArchiveReader, buffer));
	reader->raw = raw;
	reader->is_sample = is_sample;
	reader->reset_callback =
		(MemoryContextCallback){.func = free_library_state, .arg = reader};
	MemoryContextRegisterResetCallback(CurrentMemoryContext,
									   &reader->reset_callback);
	return reader;
}

/* Reads a range of the listed bytes.  Only a sample can return false. */
static bool
read_bytes(const ArchiveReader *reader, char *out, uint64 offset, Size count)
{
	if (reader->is_sample)
		return raw_file_read_unverified(reader->raw, out, offset, count) ==
			   count;
	raw_file_read(reader->raw, out, offset, offset + count);
	return true;
}

static la_ssize_t
read_file_block(struct archive *archive, void *argument, const void **block)
{
	MemoryContext caller = CurrentMemoryContext;
	ArchiveReader *reader = argument;
	Size count =
		Min(reader->raw->entry->size - reader->offset, reader->read_size);
	volatile bool is_read = false;

	if (reader->read_error != NULL)
		return ARCHIVE_FATAL;
	PG_TRY();
	{
		CHECK_FOR_INTERRUPTS();
		is_read = read_bytes(reader, reader->buffer, reader->offset, count);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		reader->read_error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	if (!is_read)
		return ARCHIVE_FATAL;

	reader->offset += count;
	reader->read_size = Min(2 * reader->read_size, sizeof(reader->buffer));
	reader->has_reached_eof = count == 0;
	*block = reader->buffer;
	return (la_ssize_t) count;
}

/* Raises the error that the read callback has saved, if there is one. */
static void
rethrow_read_error(ArchiveReader *reader)
{
	ErrorData *error = reader->read_error;

	if (error == NULL)
		return;
	reader->read_error = NULL;
	reader->member_number = 0;
	ReThrowError(error);
}

static la_int64_t
seek_file(struct archive *archive, void *argument, la_int64_t offset,
		  int whence)
{
	ArchiveReader *reader = argument;
	uint64 size = reader->raw->entry->size;
	uint64 origin = whence == SEEK_SET	 ? 0
					: whence == SEEK_END ? size
										 : reader->offset;

	if (origin + offset > size)
		return ARCHIVE_FATAL;
	reader->offset = origin + offset;
	reader->read_size = FIRST_READ_SIZE;
	return (la_int64_t) reader->offset;
}

/* Returns the count of bytes skipped.  The library reads the others. */
static la_int64_t
skip_bytes(struct archive *archive, void *argument, la_int64_t count)
{
	return seek_file(archive, argument, count, SEEK_CUR) < 0 ? 0 : count;
}

static void
report_invalid_data(const ArchiveReader *reader, const char *message)
{
	ereport(
		ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
		errmsg("could not decompress file \"%s\": %s", reader->raw->path,
			   message),
		reader->compression == COMPRESSION_ZIP
			? errhint(
				  "Check that this zip archive or .xlsx workbook was completely written and copied, and is not encrypted.")
			: errhint(
				  "Check that the file was completely written and copied."));
}

static void
report_archive_error(ArchiveReader *reader)
{
	const char *message = archive_error_string(reader->archive);

	rethrow_read_error(reader);
	reader->member_number = 0;
	report_invalid_data(
		reader, message != NULL ? message : "compressed data is damaged");
}

/* Replaces the archive with a new one that will read from "offset". */
static void
reset_archive(ArchiveReader *reader, uint64 offset)
{
	archive_read_free(reader->archive);
	reader->start_offset = reader->offset = offset;
	reader->read_size = FIRST_READ_SIZE;
	reader->member_number = 0;
	reader->has_reached_eof = false;
	reader->archive = archive_read_new();
	if (reader->archive == NULL)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY),
				errmsg("out of memory"));
}

/*
 * Returns false if the file is not a zip archive.  Its central directory is
 * required, so that a truncated archive is not one.
 */
static bool
open_zip(ArchiveReader *reader)
{
	bool is_open;

	Assert(reader->raw->source->is_seekable);
	reset_archive(reader, 0);
	reader->zip_entry = *reader->raw->entry;
	is_open =
		archive_read_support_format_zip_seekable(reader->archive) ==
			ARCHIVE_OK &&
		archive_read_set_seek_callback(reader->archive, seek_file) ==
			ARCHIVE_OK &&
		archive_read_open2(reader->archive, reader, NULL, read_file_block,
						   skip_bytes, NULL) == ARCHIVE_OK;
	rethrow_read_error(reader);
	return is_open;
}

/*
 * Advances to the next member, and returns the library's status.  The library
 * converts names to the locale's encoding, so the locale must be UTF-8.
 */
static int
read_member_header(ArchiveReader *reader, struct archive_entry **entry)
{
	locale_t previous;
	int status;

	CHECK_FOR_INTERRUPTS();
	if (reader->utf8_locale == (locale_t) 0)
		reader->utf8_locale =
			newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t) 0);
	if (reader->utf8_locale == (locale_t) 0)
		ereport(ERROR,
				errmsg("could not create locale \"%s\": %m", "C.UTF-8"));
	previous = uselocale(reader->utf8_locale);
	status = archive_read_next_header(reader->archive, entry);
	uselocale(previous);
	reader->member_number++;
	rethrow_read_error(reader);
	return status;
}

/* Returns the file offset of the member whose header has just been read. */
static uint64
get_data_offset(const ArchiveReader *reader)
{
	return reader->start_offset + archive_filter_bytes(reader->archive, 0);
}

/* Returns the name of a member, without a leading "/" or "./". */
static char *
copy_member_name(const ArchiveReader *reader, struct archive_entry *entry)
{
	const char *name = archive_entry_pathname(entry);

	/* The name is NULL if it is declared as UTF-8, and is invalid. */
	if (name == NULL)
		return psprintf("member-%d", reader->member_number);
	while (name[0] == '/' || (name[0] == '.' && name[1] == '/'))
		name++;
	return pstrdup(name);
}

/* As in a directory, hidden files and those such as README.md are not data. */
static FileNameKind
classify_member_name(const char *name)
{
	const char *slash;

	while (!is_hidden_name(name) && (slash = strchr(name, '/')) != NULL)
		name = slash + 1;
	return is_hidden_name(name) || is_json_name(name)
			   ? FILE_NAME_NOT_DATA
			   : classify_file_name(name);
}

/*
 * Sets *members to the data members, or returns false if the archive is
 * invalid.  Names such as a.dat are read only if none is like a.csv.
 */
static bool
read_data_members(ArchiveReader *reader, List **members)
{
	struct archive_entry *entry;
	bool has_delimited_name = false;
	ListCell *cell;
	int status;

	*members = NIL;
	if (!open_zip(reader))
		return false;
	while ((status = read_member_header(reader, &entry)) != ARCHIVE_EOF)
	{
		ZipMember *member;
		FileNameKind kind;
		char *name;

		if (status < ARCHIVE_WARN)
			return false;
		name = copy_member_name(reader, entry);
		kind = classify_member_name(name);
		if (archive_entry_filetype(entry) != AE_IFREG ||
			kind == FILE_NAME_NOT_DATA)
			continue;
		member = palloc(sizeof(ZipMember));
		*member = (ZipMember){.name = name,
							  .number = reader->member_number,
							  .data_offset = get_data_offset(reader),
							  .text_size = Max(archive_entry_size(entry), 0),
							  .is_skipped = kind != FILE_NAME_DELIMITED};
		has_delimited_name |= kind == FILE_NAME_DELIMITED;
		*members = lappend(*members, member);
	}
	foreach(cell, *members)
		((ZipMember *) lfirst(cell))->is_skipped &= has_delimited_name;
	return true;
}

List *
archive_reader_list_members(ArchiveReader *reader)
{
	char head[ZIP_SIGNATURE_SIZE];
	List *members;

	/* The library also accepts a prefix, which a scan would read as text. */
	if (reader->raw->entry->size < sizeof(head) ||
		!read_bytes(reader, head, 0, sizeof(head)) ||
		detect_compression(head, sizeof(head)) != COMPRESSION_ZIP)
		return NIL;
	return read_data_members(reader, &members) ? members : NIL;
}

/* Returns the number of the data member of an archive that was not expanded.
 */
static int
find_only_member(ArchiveReader *reader)
{
	List *members;

	if (!read_data_members(reader, &members))
		report_archive_error(reader);
	if (members == NIL)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg(
				"file \"%s\" is an .xlsx workbook or another zip archive with no delimited file",
				reader->raw->path),
			errhint("Save it as plain CSV in UTF-8."));
	if (list_length(members) > 1)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("zip archive \"%s\" has more than one data file",
					   reader->raw->path),
				errhint("Give it a name that ends in .zip."));
	return ((ZipMember *) linitial(members))->number;
}

/* Returns true if the last zip archive that was opened is the current file. */
static bool
is_same_archive(const ArchiveReader *reader)
{
	const FileEntry *entry = reader->raw->entry;

	return reader->zip_entry.size == entry->size &&
		   memcmp(&reader->zip_entry.version, &entry->version,
				  sizeof(FileVersion)) == 0;
}

/* Returns true if "archive" is open on the current file, before a member. */
static bool
can_advance_to_member(const ArchiveReader *reader, int number)
{
	return reader->member_number > 0 && reader->member_number < number &&
		   is_same_archive(reader);
}

static uint32
load_uint16_le(const char *bytes)
{
	return (uint8) bytes[0] | (uint8) bytes[1] << 8;
}

/*
 * Sets *offset to that of the local header of "member", which the library does
 * not report.  Returns false if the header is unusually long, or if only the
 * central directory tells reliably where the data ends.
 */
static bool
find_local_header(const ArchiveReader *reader, const ArchiveMember *member,
				  uint64 *offset)
{
	char window[LOCAL_HEADER_WINDOW_SIZE];
	Size count = Min(member->data_offset, sizeof(window));

	if (!read_bytes(reader, window, member->data_offset - count, count))
		return false;
	for (Size length = LOCAL_HEADER_SIZE; length <= count; length++)
	{
		const char *header = window + count - length;

		if (memcmp(header, LOCAL_HEADER_SIGNATURE, ZIP_SIGNATURE_SIZE) != 0 ||
			length != LOCAL_HEADER_SIZE +
						  load_uint16_le(header + LOCAL_HEADER_NAME_LENGTH) +
						  load_uint16_le(header + LOCAL_HEADER_EXTRA_LENGTH))
			continue;
		*offset = member->data_offset - length;

		/* Writers disagree on the data descriptor of a Zip64 member. */
		return !(header[LOCAL_HEADER_FLAGS] & ZIP_FLAG_DATA_DESCRIPTOR) ||
			   (load_uint16_le(header + LOCAL_HEADER_METHOD) ==
					ZIP_METHOD_DEFLATE &&
				member->text_size <= PG_INT32_MAX);
	}
	return false;
}

/*
 * Opens the listed member at its local header, in constant time.  Returns
 * false if it needs the central directory.
 */
static bool
open_member_at_offset(ArchiveReader *reader)
{
	const ArchiveMember *member = &reader->raw->entry->member;
	struct archive_entry *entry;
	uint64 offset;
	bool is_open;

	if (!find_local_header(reader, member, &offset))
		return false;
	reset_archive(reader, offset);
	is_open = archive_read_support_format_zip_streamable(reader->archive) ==
				  ARCHIVE_OK &&
			  archive_read_open(reader->archive, reader, NULL, read_file_block,
								NULL) == ARCHIVE_OK &&
			  read_member_header(reader, &entry) == ARCHIVE_OK;
	rethrow_read_error(reader);
	reader->member_number = 0;
	reader->text_size = member->text_size;
	return is_open &&
		   (!archive_entry_size_is_set(entry) ||
			(uint64) archive_entry_size(entry) == member->text_size);
}

/*
 * Returns how much text the current member may yield.  The library sets no
 * limit on a dictionary, but one fills only as text is produced.  Each block
 * of xz declares its own dictionary, so none can be checked in advance.
 */
static uint64
get_text_limit(const ArchiveReader *reader)
{
	const char *format = archive_format_name(reader->archive);
	uint64 offset = get_data_offset(reader) + LZMA_DICTIONARY_OFFSET;
	uint8 size[4];

	if (strstr(format, "(xz)") != NULL)
		return MAX_DICTIONARY_SIZE;
	if (strstr(format, "(lzma)") != NULL &&
		(offset + sizeof(size) > reader->raw->entry->size ||
		 !read_bytes(reader, (char *) size, offset, sizeof(size)) ||
		 (size[0] | size[1] << 8 | size[2] << 16 | (uint64) size[3] << 24) >
			 MAX_DICTIONARY_SIZE))
		return MAX_DICTIONARY_SIZE;
	return PG_UINT64_MAX;
}

/* The declared size fails early; the actual one is what limits memory. */
static void
check_text_limit(const ArchiveReader *reader)
{
	if (Max(reader->text_size, reader->text_offset) > reader->text_limit)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg(
				"could not decompress file \"%s\": its dictionary may be larger than 128MB",
				reader->raw->path),
			errdetail(
				"A zip member of over 128MB cannot use xz, or LZMA with a larger dictionary."),
			errhint("Compress it again with zip's default method, deflate."));
}

/* Opens a member by reading the header of each one that precedes it. */
static void
advance_to_member(ArchiveReader *reader, int number)
{
	struct archive_entry *entry;

	if (!can_advance_to_member(reader, number) && !open_zip(reader))
		report_archive_error(reader);
	do
	{
		int status = read_member_header(reader, &entry);

		if (status == ARCHIVE_EOF)
			raw_file_report_change(reader->raw);
		if (status < ARCHIVE_WARN)
			report_archive_error(reader);
	} while (reader->member_number < number);
	reader->text_size = Max(archive_entry_size(entry), 0);
}

/*
 * The library can only advance through the central directory.  Reopening it
 * for each backward step would take quadratic time in an unsorted archive.
 */
static void
open_member(ArchiveReader *reader)
{
	int number = reader->raw->entry->member.number;

	if (number == 0)
		advance_to_member(reader, find_only_member(reader));
	else if (!is_same_archive(reader) ||
			 can_advance_to_member(reader, number) ||
			 !open_member_at_offset(reader))
		advance_to_member(reader, number);
	reader->text_limit = get_text_limit(reader);
	check_text_limit(reader);
}

/* Opens the bzip2 streams or lz4 frames that start at "offset". */
static void
open_frames(ArchiveReader *reader, uint64 offset)
{
	struct archive_entry *entry;
	int status;

	reset_archive(reader, offset);

	/* ARCHIVE_WARN means that libarchive would run an external program. */
	status = reader->compression == COMPRESSION_BZIP2
				 ? archive_read_support_filter_bzip2(reader->archive)
				 : archive_read_support_filter_lz4(reader->archive);
	if (status != ARCHIVE_OK)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"libarchive was built without support for the compression of file \"%s\"",
				reader->raw->path));
	if (archive_read_support_format_raw(reader->archive) != ARCHIVE_OK ||
		archive_read_support_format_empty(reader->archive) != ARCHIVE_OK ||
		archive_read_open(reader->archive, reader, NULL, read_file_block,
						  NULL) != ARCHIVE_OK ||
		archive_read_next_header(reader->archive, &entry) < ARCHIVE_OK)
		report_archive_error(reader);
	rethrow_read_error(reader);

	/* The count includes the filter that reads the file. */
	if (archive_filter_count(reader->archive) < 2)
		report_invalid_data(reader, "compressed data is truncated or damaged");
	if (archive_filter_count(reader->archive) > 2)
		reject_nested_compression(reader->raw->path);
}

/* Returns true if the bytes before "offset" can end an empty lz4 frame. */
static bool
follows_empty_lz4_frame(const ArchiveReader *reader, uint64 offset)
{
	char tail[4];

	/* The frame ends in an end mark, or in the checksum of no data. */
	return read_bytes(reader, tail, offset - sizeof(tail), sizeof(tail)) &&
		   (memcmp(tail, "\0\0\0\0", sizeof(tail)) == 0 ||
			memcmp(tail, "\x05\x5D\xCC\x02", sizeof(tail)) == 0);
}

/* Returns the count of bytes of bzip2 or lz4 data that have been consumed. */
static uint64
get_consumed_size(const ArchiveReader *reader)
{
	return reader->start_offset + archive_filter_bytes(reader->archive, -1);
}

/*
 * Called when libarchive reports the end of bzip2 or lz4 data, which it also
 * does at unrecognized bytes and after an empty lz4 frame.  Raises an error
 * for the former.  Returns true if it has opened further frames.
 */
static bool
open_remaining_frames(ArchiveReader *reader)
{
	uint64 size = reader->raw->entry->size;
	uint64 offset = get_consumed_size(reader);

	if (offset == size && reader->has_reached_eof)
		return false;
	if (reader->compression != COMPRESSION_LZ4 ||
		offset == reader->start_offset ||
		!follows_empty_lz4_frame(reader, offset))
		report_invalid_data(reader, "other data follows the compressed data");
	if (offset == size)
		return false;
	open_frames(reader, offset);
	return true;
}

void
archive_reader_start(ArchiveReader *reader, Compression compression)
{
	Assert(needs_archive_reader(compression));
	reader->compression = compression;
	reader->text_size = reader->text_offset = 0;
	reader->text_limit = PG_UINT64_MAX;
	if (compression == COMPRESSION_ZIP)
		open_member(reader);
	else
		open_frames(reader, 0);
}

Size
archive_reader_read(ArchiveReader *reader, char *out, Size capacity)
{
	la_ssize_t count;

	do
	{
		CHECK_FOR_INTERRUPTS();
		count = archive_format(reader->archive) == ARCHIVE_FORMAT_EMPTY
					? 0
					: archive_read_data(reader->archive, out, capacity);
		rethrow_read_error(reader);
	} while (count == 0 && reader->compression != COMPRESSION_ZIP &&
			 open_remaining_frames(reader));

	/* A checksum mismatch has the status of a warning, which is negative. */
	if (count < 0)
		report_archive_error(reader);
	reader->text_offset += count;
	check_text_limit(reader);
	return count;
}

/*
 * Returns the ratio of text to compressed bytes.  The library consumes a block
 * at a time, so the ratio is exact only where it moves to the next block. This
 * reads on to there.
 */
static double
estimate_expansion(ArchiveReader *reader)
{
	char *discarded = palloc(SAMPLE_STEP_SIZE);
	uint64 first_consumed = get_consumed_size(reader);
	uint64 consumed;
	uint64 text_size;

	do
	{
		consumed = get_consumed_size(reader);
		text_size = reader->text_offset;
	} while (text_size < MAX_SAMPLE_TEXT_SIZE &&
			 archive_reader_read(reader, discarded, SAMPLE_STEP_SIZE) > 0 &&
			 get_consumed_size(reader) == first_consumed);
	pfree(discarded);

	/* An lz4 block counts as consumed only once its text has been read. */
	if (reader->compression == COMPRESSION_LZ4 ||
		reader->text_offset == text_size)
		consumed = get_consumed_size(reader);
	return (double) text_size / (double) Max(consumed, 1);
}

/*
 * Catching this file's errors needs no subtransaction, as only the reader's
 * memory is in use.
 */
Size
archive_reader_read_sample(ArchiveReader *reader, Compression compression,
						   char *out, Size capacity, double *total_size)
{
	MemoryContext caller = CurrentMemoryContext;
	double file_size = (double) reader->raw->entry->size;
	volatile Size length = 0;

	Assert(reader->is_sample);
	*total_size = 0;
	PG_TRY();
	{
		Size count;

		archive_reader_start(reader, compression);
		while (length < capacity &&
			   (count = archive_reader_read(reader, out + length,
											capacity - length)) > 0)
			length += count;
		if (length < capacity)
			*total_size = (double) length;
		else if (compression == COMPRESSION_ZIP)
			*total_size = (double) Max(reader->text_size, length);
		else
			*total_size = estimate_expansion(reader) * file_size;
	}
	PG_CATCH();
	{
		int code = geterrcode();

		if (code != ERRCODE_BAD_COPY_FILE_FORMAT &&
			code != ERRCODE_FEATURE_NOT_SUPPORTED &&
			code != ERRCODE_PROGRAM_LIMIT_EXCEEDED &&
			code != ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE)
			PG_RE_THROW();
		MemoryContextSwitchTo(caller);
		FlushErrorState();
	}
	PG_END_TRY();
	*total_size = Max(*total_size, (double) length);
	return length;
}

uint64
archive_reader_get_offset(const ArchiveReader *reader)
{
	uint64 bytes = get_entry_bytes(reader->raw->entry);

	if (reader->compression != COMPRESSION_ZIP)
		return reader->offset;
	if (reader->text_offset >= reader->text_size)
		return bytes;
	return (uint64) ((double) bytes * (double) reader->text_offset /
					 (double) reader->text_size);
}
