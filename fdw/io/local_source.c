/*
 * local_source.c
 *	  The byte source for the server's file system.
 *
 * Files are read, not mapped: a mapped file that is truncated raises SIGBUS,
 * which restarts the server.
 *
 * A write sets a file's mtime and ctime before it changes any byte, so finding
 * the listed status after a read validates that read.  No system call
 * distinguishes an append from a longer rewrite, so after a change, a read is
 * valid only if:
 *
 * - it matches the block digests that were computed at listing, or
 * - the list is declared append-only, and the file has grown.  As a sanity
 *   check, it must keep its fingerprint: a hash of both ends of the listed
 *   bytes.
 */
#include "postgres.h"

#include "catalog/pg_authid.h"
#include "common/hashfn.h"
#include "datatype/timestamp.h"
#include "miscadmin.h"
#include "storage/latch.h"
#include "utils/acl.h"
#include "utils/wait_event.h"

#include "fdw/io/block_digests.h"
#include "fdw/io/local_listing.h"
#include "fdw/io/local_source.h"
#include "fdw/io/local_version.h"

/* Long reads are split so that they can be canceled. */
#define MAX_READ_SIZE ((uint64) 4 * 1024 * 1024)

#define FINGERPRINT_SPAN 4096 /* at each end */
#define NO_FINGERPRINT 0

/* How long an append may take from setting the time to setting the size */
#define APPEND_WAIT_MS 200

#define LEASE_RETRY_INTERVAL_MS 10

/* The contents of RawFile.state */
typedef struct LocalFile
{
	File file; /* -1 if opening failed */
	uint64 fingerprint;
} LocalFile;

static_assert(sizeof(LocalFile) <= sizeof(((RawFile *) NULL)->state));

static const LocalFile *
get_local_file(const RawFile *raw)
{
	return (const LocalFile *) raw->state;
}

/*
 * A relative path needs no privilege: list_local_files() accepts it only below
 * a server's "directory".
 */
static void
local_check_privileges(const char *option_name, const char *location)
{
	if (is_absolute_path(location) &&
		!has_privs_of_role(GetUserId(), ROLE_PG_READ_SERVER_FILES))
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg(
				"permission denied to set option \"%s\" to an absolute path",
				option_name),
			errdetail(
				"Only roles with privileges of the \"pg_read_server_files\" role may set it."));
}

/* Hashes both ends of the first "size" bytes, or returns NO_FINGERPRINT. */
static uint64
compute_fingerprint(File file, uint64 size)
{
	char bytes[2 * FINGERPRINT_SPAN];
	int head = (int) Min(size, FINGERPRINT_SPAN);
	int tail = (int) Min(size - head, FINGERPRINT_SPAN);

	if (FileRead(file, bytes, head, 0, WAIT_EVENT_COPY_FILE_READ) != head ||
		(tail > 0 && FileRead(file, bytes + head, tail, (off_t) (size - tail),
							  WAIT_EVENT_COPY_FILE_READ) != tail))
		return NO_FINGERPRINT;
	return hash_bytes_extended((unsigned char *) bytes, head + tail, 0) | 1;
}

/*
 * A recently written log may grow before the scan opens it.  Older files get
 * their fingerprints when they are opened, which pruned files never are.
 */
static void
fingerprint_recent_files(FileList *files)
{
	time_t oldest_mtime = time(NULL) - SECS_PER_HOUR;

	for (int i = 0; i < files->nfiles; i++)
	{
		FileEntry *entry = &files->files[i];
		File file;

		CHECK_FOR_INTERRUPTS();
		entry->fingerprint = NO_FINGERPRINT;
		file = entry->mtime.tv_sec > oldest_mtime ? open_listed_file(files, i)
												  : -1;
		if (file >= 0)
		{
			entry->fingerprint = compute_fingerprint(file, entry->size);
			FileClose(file);
		}
	}
}

static FileList *
local_capture_contents(FileList *files)
{
	if (!files->is_verified_by_caller)
		files = add_block_digests(files);
	if (files->is_append_only)
		fingerprint_recent_files(files);
	return files;
}

static void
stat_open_file(const RawFile *raw, struct stat *status)
{
	File file = get_local_file(raw)->file;

	/* FileSize() reopens a virtual file that has lost its descriptor. */
	if (FileSize(file) < 0 || fstat(FileGetRawDesc(file), status) != 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not stat file \"%s\": %m", raw->path));
}

static bool
is_same_time(struct timespec a, struct timespec b)
{
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* Returns true if "status" shows no write since the listing. */
static bool
is_listed_status(const RawFile *raw, const struct stat *status)
{
	const FileEntry *entry = raw->entry;

	/* Removing the open file, or renaming another over it, sets its ctime. */
	return is_listed_file(entry, status) &&
		   (uint64) status->st_size == entry->size &&
		   is_same_time(status->st_mtim, entry->mtime) &&
		   (is_same_time(status->st_ctim, get_entry_ctime(entry)) ||
			status->st_nlink == 0 || raw->files->is_verified_by_caller);
}

static void
report_unproven_append(const RawFile *raw)
{
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("file \"%s\" changed while it was being read", raw->path),
		errdetail("It has grown, which can be an append or a longer rewrite."),
		errhint(
			"Run the statement again when the file is completely written. If the table's files are only ever appended to, set its option \"append_only\" to 'true'."));
}

/*
 * Returns true if the change to a file with no digests counts as an append.
 * Updates "status".  Raises an error for growth without "append_only".
 */
static bool
verify_append(const RawFile *raw, struct stat *status)
{
	const LocalFile *local = get_local_file(raw);
	uint64 listed_size = raw->entry->size;

	for (int waited_ms = 0;
		 (uint64) status->st_size == listed_size && waited_ms < APPEND_WAIT_MS;
		 waited_ms++)
	{
		CHECK_FOR_INTERRUPTS();
		pg_usleep(1000);
		stat_open_file(raw, status);
	}
	if ((uint64) status->st_size <= listed_size)
		return false;
	if (!raw->files->is_append_only)
		report_unproven_append(raw);
	return is_listed_file(raw->entry, status) &&
		   local->fingerprint != NO_FINGERPRINT &&
		   local->fingerprint == compute_fingerprint(local->file, listed_size);
}

/*
 * Returns true if the range [start, end) has its listed bytes, and fills
 * "status".  If that takes reading them again, it stores them in "out", unless
 * that is NULL.
 */
static bool
verify_range(const RawFile *raw, char *out, uint64 start, uint64 end,
			 struct stat *status)
{
	stat_open_file(raw, status);
	if (is_listed_status(raw, status))
		return true;
	if (!is_listed_file(raw->entry, status))
		return false;
	if (raw->entry->digests_offset == 0)
		return verify_append(raw, status);
	return read_verified_blocks(raw->files, raw->entry,
								get_local_file(raw)->file, out, start, end);
}

static bool
local_verify_contents(RawFile *raw, uint64 *current_size)
{
	struct stat status;
	bool is_valid = verify_range(raw, NULL, 0, raw->entry->size, &status);

	*current_size = status.st_size;
	return is_valid;
}

/*
 * Like open_confined_file(), but waits while another process holds a lease. A
 * nonblocking open notifies the holder and fails, and the kernel revokes the
 * lease after fs.lease-break-time.  A blocking open could not be canceled.
 */
static File
open_after_lease_break(const char *path, Size root_length)
{
	for (;;)
	{
		File file = open_confined_file(path, root_length);

		if (file >= 0 || errno != EWOULDBLOCK)
			return file;
		(void) WaitLatch(MyLatch,
						 WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
						 LEASE_RETRY_INTERVAL_MS, PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}
}

/* Unlike a transient file, a virtual file outlives its subtransaction. */
static bool
local_open_file(RawFile *raw, bool is_sample)
{
	LocalFile *local = (LocalFile *) raw->state;
	const char *path = get_source_path(raw->files, raw->entry);

	local->file = -1; /* in case opening raises an error */
	if (is_sample)
	{
		local->file = open_confined_file(path, raw->files->root_length);
		return local->file >= 0;
	}
	local->file = open_after_lease_break(path, raw->files->root_length);
	if (local->file < 0)
		ereport(
			ERROR, errcode_for_file_access(),
			errmsg("could not open file \"%s\" for reading: %m", raw->path));

	local->fingerprint = raw->entry->fingerprint;
	if (raw->files->is_append_only && local->fingerprint == NO_FINGERPRINT)
	{
		uint64 fingerprint =
			compute_fingerprint(local->file, raw->entry->size);
		uint64 current_size;

		/* The fingerprint counts only if it is of the listed version. */
		if (!local_verify_contents(raw, &current_size))
			report_file_change(raw->path);
		if (current_size <= raw->entry->size)
			local->fingerprint = fingerprint;
	}
	return true;
}

static void
local_close_file(RawFile *raw)
{
	if (get_local_file(raw)->file >= 0)
		FileClose(get_local_file(raw)->file);
}

static bool
local_read_range(RawFile *raw, char *out, uint64 start, uint64 end)
{
	struct stat status;

	for (uint64 offset = start; offset < end;)
	{
		ssize_t count;

		CHECK_FOR_INTERRUPTS();
		count = FileRead(get_local_file(raw)->file, out + (offset - start),
						 (int) Min(end - offset, MAX_READ_SIZE),
						 (off_t) offset, WAIT_EVENT_COPY_FILE_READ);
		if (count < 0)
			ereport(ERROR, errcode_for_file_access(),
					errmsg("could not read file \"%s\": %m", raw->path));
		if (count == 0)
			return false;
		offset += count;
	}
	return verify_range(raw, out, start, end, &status);
}

static Size
local_read_unverified(const RawFile *raw, char *out, uint64 offset,
					  Size length)
{
	ssize_t count = FileRead(get_local_file(raw)->file, out,
							 (int) Min(length, MAX_READ_SIZE), (off_t) offset,
							 WAIT_EVENT_COPY_FILE_READ);

	return Max(count, 0);
}

static bool
local_has_listed_revision(const RawFile *raw)
{
	struct stat status;

	stat_open_file(raw, &status);
	return is_same_time(status.st_ctim, get_entry_ctime(raw->entry));
}

const ByteSource local_byte_source = {
	.is_seekable = true,
	.is_repeatable = true,
	.check_privileges = local_check_privileges,
	.list_files = list_local_files,
	.capture_contents = local_capture_contents,
	.open_file = local_open_file,
	.close_file = local_close_file,
	.read_range = local_read_range,
	.read_unverified = local_read_unverified,
	.verify_contents = local_verify_contents,
	.has_listed_revision = local_has_listed_revision,
	.get_change_time = get_entry_ctime,
};
