/*
 * ingest_call.h
 *	  The working data of one ingest() call, shared by the modules that
 *	  select, check and apply its files.
 */
#ifndef ROWNUM_INGEST_INGEST_CALL_H
#define ROWNUM_INGEST_INGEST_CALL_H

#include "nodes/execnodes.h"

#include "merge/ingest/log_summary.h"
#include "merge/ingest/tombstones.h"

/* Limits on open files, and on bytes that are sorted with no prefilter */
#define MAX_PENDING_FILES 256
#define MAX_PENDING_BYTES ((uint64) 256 * 1024 * 1024)

/* A listed file that has been opened and hashed */
typedef struct InputFile
{
	int index; /* in the listing */
	HashedFile *hashed;
	FileList *members;	 /* if it is a complete zip archive, or NULL */
	FileState *previous; /* its path's stored state, or NULL */
	bool is_known_path;	 /* has "previous", or is in 0.1.0's state */
	bool is_resumed;	 /* reading starts at previous->resume_at */
} InputFile;

typedef struct IngestCall
{
	Relation target;
	Relation batch;
	MergeOptions merge;
	TimestampTz cutoff; /* files modified later are deferred */
	ReturnSetInfo *result;

	/* Derived from the arguments */
	const TableOptions *options;
	Digest definition; /* of the batch */
	MergeRules *rules; /* only describes the call; it gets no rows */
	List *key_attnums; /* the key's columns in the batch */
	bool input_order_decides;
	bool can_coalesce_files;

	IngestState *state;
	FileLog *file_log;
	LogSummary *summary;
	TombstoneStore *tombstones; /* or NULL */
	bool sets_baseline;			/* no header was known before this call */
	bool has_changed_state;

	/* The listing, and the new files that are to be applied together */
	const FileList *files;
	const char *last_new_path; /* of this call, or NULL */
	int pending_count;
	uint64 pending_bytes;
	InputFile *pending[MAX_PENDING_FILES];
	MemoryContext pending_memory;
} IngestCall;

#endif /* ROWNUM_INGEST_INGEST_CALL_H */
