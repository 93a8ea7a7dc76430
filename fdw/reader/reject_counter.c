/*
 * reject_counter.c
 *	  Counts the rows that a scan rejects, and enforces "reject_limit".
 */
#include "postgres.h"

#include "port/atomics.h"

#include "fdw/reader/reject_counter.h"

#define errhint_rejects()                                                     \
	errhint("The table's owner can list them with rownum.rejects().")

struct RejectCounter
{
	pg_atomic_uint64 total_count;
	pg_atomic_uint32 attached_count;
	pg_atomic_flag is_reported;
	pg_atomic_uint64 file_counts[FLEXIBLE_ARRAY_MEMBER];
};

Size
reject_counter_get_size(int file_count)
{
	return offsetof(RejectCounter, file_counts) +
		   file_count * sizeof(pg_atomic_uint64);
}

void
reject_counter_init(RejectCounter *counter, int file_count, bool is_reported)
{
	pg_atomic_init_u64(&counter->total_count, 0);
	pg_atomic_init_u32(&counter->attached_count, 0);
	pg_atomic_init_flag(&counter->is_reported);
	if (is_reported)
		pg_atomic_test_set_flag(&counter->is_reported);
	for (int i = 0; i < file_count; i++)
		pg_atomic_init_u64(&counter->file_counts[i], 0);
}

void
reject_counter_attach(RejectCounter *counter)
{
	pg_atomic_fetch_add_u32(&counter->attached_count, 1);
}

/* The queue is empty by now, so a process that attaches later adds nothing. */
void
reject_counter_detach(RejectCounter *counter)
{
	if (pg_atomic_sub_fetch_u32(&counter->attached_count, 1) == 0 &&
		pg_atomic_test_set_flag(&counter->is_reported))
		report_rejected_rows(pg_atomic_read_u64(&counter->total_count));
}

void
reject_counter_add(RejectCounter *counter, int file, const RejectedRow *reject,
				   int64 limit)
{
	uint64 total_count = pg_atomic_add_fetch_u64(&counter->total_count, 1);

	pg_atomic_fetch_add_u64(&counter->file_counts[file], 1);
	if (limit >= 0 && total_count > (uint64) limit)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg(
				"number of rejected rows exceeds option \"reject_limit\" (%lld)",
				(long long) limit),
			errhint_rejects(),
			errcontext_file(reject->path, reject->line, reject->column));
}

uint64
reject_counter_get_file_count(RejectCounter *counter, int file)
{
	return pg_atomic_read_u64(&counter->file_counts[file]);
}

/* The location is in the message, as psql omits the context of a notice. */
void
report_rejected_row(const RejectedRow *reject)
{
	unsigned long long line = reject->line;

	ereport(
		NOTICE,
		reject->column != nullptr
			? errmsg("skipping row in file \"%s\", line %llu, column \"%s\"",
					 reject->path, line, reject->column)
			: errmsg("skipping row in file \"%s\", line %llu", reject->path,
					 line),
		reject->is_hidden
			? errdetail(
				  "The cause is shown only to roles that may select the column.")
			: errdetail("%s", reject->message));
}

void
report_rejected_rows(uint64 row_count)
{
	if (row_count > 0)
		ereport(NOTICE,
				errmsg_plural("%llu row was skipped", "%llu rows were skipped",
							  row_count, (unsigned long long) row_count),
				errhint_rejects());
}
