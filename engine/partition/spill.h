/*
 * spill.h
 *	  The engine's temporary files.  Each process appends to its own file
 *	  and can read all of them.
 */
#ifndef ROWNUM_PARTITION_SPILL_H
#define ROWNUM_PARTITION_SPILL_H

#include "storage/fileset.h"
#include "utils/resowner.h"

#include "engine/core/row.h"

/* On Linux, writes of this size are three times as fast as 8kB writes. */
#define SPILL_BUFFER_SIZE ((Size) 128 * 1024)

typedef struct SpillFiles
{
	FileSet *fileset; /* NULL in serial operation */
	int nprocesses;
	int self;
	File *files; /* by process; 0 until opened */
	MemoryContext memory;
	ResourceOwner owner;

	uint64 written; /* bytes in this process's file */
	char *buffer;	/* the bytes that follow those */
	Size buffered;
} SpillFiles;

/* Consecutive rows in a process's file */
typedef struct SortedRun
{
	int process;
	uint32 max_row_size;
	uint64 start;
	uint64 end;
} SortedRun;

/*
 * Initializes "spill" for one process, with the current memory context and
 * resource owner.
 */
extern void spill_init(SpillFiles *spill);

/* Makes the empty "spill" process "self" of "nprocesses" in "fileset". */
extern void spill_share(SpillFiles *spill, FileSet *fileset, int nprocesses,
						int self);

/* Appends "length" bytes to this process's file, through its buffer. */
extern void spill_append(SpillFiles *spill, const void *data, Size length);

/* Makes all appended bytes readable by other processes. */
extern void spill_flush(SpillFiles *spill);

/* Reads exactly "length" bytes at "offset" in the file of "process". */
extern void spill_read(SpillFiles *spill, int process, uint64 offset,
					   void *data, Size length);

/* Closes the files that this process has opened. */
extern void spill_close(SpillFiles *spill);

static inline uint64
get_spill_size(const SpillFiles *spill)
{
	return spill->written + spill->buffered;
}

/* Nothing else may be appended to the file while a run grows. */
static inline SortedRun
begin_sorted_run(const SpillFiles *spill)
{
	return (SortedRun) {spill->self, 0, get_spill_size(spill),
						get_spill_size(spill)};
}

static inline void
append_to_sorted_run(SpillFiles *spill, SortedRun *run, const PackedRow *row)
{
	Size size = get_row_size(row);

	if (likely(spill->buffer != NULL &&
			   spill->buffered + size < SPILL_BUFFER_SIZE))
	{
		copy_padded(spill->buffer + spill->buffered, (const char *) row, size);
		spill->buffered += size;
	}
	else
		spill_append(spill, row, size);
	run->max_row_size = Max(run->max_row_size, size);
	run->end += size;
}

#endif /* ROWNUM_PARTITION_SPILL_H */
