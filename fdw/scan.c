/*
 * scan.c
 *	  The FdwRoutine callbacks for execution, which return a reader's batches
 *	  one row at a time.
 *
 * Reading a row takes less time than passing it to the parent node, so as much
 * work as possible is done once for each batch.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "commands/explain.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "fdw/io/listing.h"
#include "fdw/options/options.h"
#include "fdw/reader/file_selection.h"
#include "fdw/reader/scan_plan.h"
#include "fdw/scan.h"

typedef struct FileScan
{
	Reader *reader;
	FileSelection *file_selection;
	Plan *original_plan; /* set by request_shared_memory() */
	int column_count;
	int *slot_indexes; /* the slot index of each of the reader's columns */

	/* The current batch, with all values converted to ordinary Datums */
	const ColumnVector *columns;
	const uint64 *positions;
	int row_count;
	int row_index;

	char *varlenas;
	Size varlenas_size;
} FileScan;

/* The scan's area in the shared memory of a parallel query */
typedef struct SharedFileScan
{
	bool is_replicated;					/* each process reads every row */
	uint64 area[FLEXIBLE_ARRAY_MEMBER]; /* a FileList if so, else the reader's
										   area */
} SharedFileScan;

/* Enlarges scan->varlenas to hold the variable-length values of "batch". */
static void
reserve_varlenas(FileScan *scan, const Batch *batch)
{
	Size size = BATCH_PADDING;

	for (int column = 0; column < batch->ncolumns; column++)
	{
		const ColumnVector *vector = &batch->columns[column];

		if (vector->typlen > 0)
			continue;
		for (int row = 0; row < batch->nrows; row++)
			size += vector->nulls[row]
						? 0
						: DOUBLEALIGN(VARHDRSZ + vector->lengths[row]);
	}

	if (size > scan->varlenas_size)
	{
		if (scan->varlenas != NULL)
			pfree(scan->varlenas);
		scan->varlenas_size = size + size / 4;
		scan->varlenas =
			MemoryContextAllocHuge(CurrentMemoryContext, scan->varlenas_size);
	}
}

/*
 * Copies the values of "vector" to "space" as varlenas, and points the vector
 * at them.  Returns the end of the copies.
 */
static char *
make_varlenas(ColumnVector *vector, int row_count, char *space)
{
	Datum *values = vector->values;
	const uint32 *lengths = vector->lengths;
	const bool *nulls = vector->nulls;

	for (int row = 0; row < row_count; row++)
	{
		Size length = lengths[row];

		if (nulls[row])
			continue;
		if (likely(length <= BATCH_PADDING))
			memcpy(VARDATA(space), DatumGetPointer(values[row]),
				   BATCH_PADDING);
		else
			memcpy(VARDATA(space), DatumGetPointer(values[row]), length);
		SET_VARSIZE(space, VARHDRSZ + length);
		values[row] = PointerGetDatum(space);
		space += DOUBLEALIGN(VARHDRSZ + length);
	}
	return space;
}

/* Makes the next batch current.  Returns false at the end of the input. */
static pg_noinline bool
fetch_next_batch(ForeignScanState *node)
{
	FileScan *scan = node->fdw_state;
	MemoryContext old_context =
		MemoryContextSwitchTo(node->ss.ps.state->es_query_cxt);
	Batch *batch =
		reader_next_batch(file_selection_get_reader(scan->file_selection));

	if (batch != NULL)
	{
		char *space;

		reserve_varlenas(scan, batch);
		space = scan->varlenas;
		for (int i = 0; i < batch->ncolumns; i++)
		{
			if (batch->columns[i].typlen < 0)
				space = make_varlenas(&batch->columns[i], batch->nrows, space);
		}
		scan->columns = batch->columns;
		scan->positions = batch->positions;
		scan->row_count = batch->nrows;
		scan->row_index = 0;
	}
	MemoryContextSwitchTo(old_context);
	return batch != NULL;
}

static pg_attribute_always_inline TupleTableSlot *
fetch_next_row(ForeignScanState *node)
{
	FileScan *scan = node->fdw_state;
	TupleTableSlot *slot = node->ss.ss_ScanTupleSlot;
	Datum *values = slot->tts_values;
	bool *nulls = slot->tts_isnull;
	const int *indexes = scan->slot_indexes;
	int column_count = scan->column_count;
	const ColumnVector *vector;
	int row;

	if (unlikely(scan->row_index == scan->row_count) &&
		!fetch_next_batch(node))
		return ExecClearTuple(slot);

	/*
	 * A nonempty virtual slot that owns no memory can be overwritten in place.
	 * Columns that are not read stay NULL: the only parent that writes to its
	 * input's slot is ModifyTable, which reads every column.
	 */
	if (unlikely(TTS_EMPTY(slot) || TTS_SHOULDFREE(slot)))
	{
		ExecClearTuple(slot);
		memset(nulls, true, slot->tts_tupleDescriptor->natts * sizeof(bool));
		ExecStoreVirtualTuple(slot);
	}

	row = scan->row_index++;
	vector = scan->columns;
	for (int i = 0; i < column_count; i++, vector++)
	{
		values[indexes[i]] = vector->values[row];
		nulls[indexes[i]] = vector->nulls[row];
	}
	return slot;
}

/* The block number of a row's ctid is its file index; see field_origins.c. */
static TupleTableSlot *
rownumIterateForeignScan(ForeignScanState *node)
{
	const FileScan *scan = node->fdw_state;
	TupleTableSlot *slot = fetch_next_row(node);

	if (unlikely(((ForeignScan *) node->ss.ps.plan)->fsSystemCol) &&
		!TTS_EMPTY(slot))
		ItemPointerSet(
			&slot->tts_tid,
			get_listed_file_index(scan->file_selection,
								  scan->positions[scan->row_index - 1]),
			FirstOffsetNumber);
	return slot;
}

/* Replaces ExecForeignScan() in a scan with no qual and no projection. */
static TupleTableSlot *
exec_plain_scan(PlanState *node)
{
	CHECK_FOR_INTERRUPTS();
	return fetch_next_row((ForeignScanState *) node);
}

/*
 * Replaces the scan slot and, where possible, the node's ExecProcNode.
 *
 * ExecInitForeignScan() creates a heap tuple slot.  With a virtual slot,
 * parent nodes neither check for a tuple to deform nor form one for a sort or
 * a tuple queue.  A scan with no qual and no projection also bypasses
 * ExecScan(), which costs more than reading the row.
 *
 * This relies on PostgreSQL's internals, as the FDW interface offers neither:
 * ExecInitNode() must wrap ExecProcNode after BeginForeignScan returns, and
 * parents must look up the result slot type after that.
 * sql/planner_internals.sql tests both.
 */
static void
install_fast_row_path(ForeignScanState *node)
{
	PlanState *state = &node->ss.ps;
	bool is_recheck = state->state->es_epq_active != NULL;

	Assert(state->ExecProcNodeReal == NULL);
	ExecInitScanTupleSlot(state->state, &node->ss,
						  node->ss.ss_ScanTupleSlot->tts_tupleDescriptor,
						  &TTSOpsVirtual);
	if (state->ps_ProjInfo != NULL)
		return;
	state->resultops = &TTSOpsVirtual;
	state->resultopsfixed = !is_recheck;
	if (state->qual == NULL && !is_recheck &&
		!castNode(ForeignScan, state->plan)->fsSystemCol)
		state->ExecProcNode = exec_plain_scan;
}

/*
 * Obtains shared memory for a scan that is not parallel-aware.  On the inner
 * side of a parallel join each process runs the complete scan, and all must
 * use the leader's file list.
 *
 * This relies on PostgreSQL's internals.  execParallel.c calls the DSM
 * callbacks only if planstate->plan->parallel_aware is set, so the node points
 * to a private copy of its plan with that flag until it is shut down.
 * test/t/023_pruning.pl tests that workers get the list.
 */
static void
request_shared_memory(ForeignScanState *node, FileScan *scan)
{
	PlanState *state = &node->ss.ps;

	if (state->plan->parallel_aware ||
		!(IsParallelWorker() ||
		  state->state->es_plannedstmt->parallelModeNeeded))
		return;
	scan->original_plan = state->plan;
	state->plan =
		memcpy(palloc(sizeof(ForeignScan)), state->plan, sizeof(ForeignScan));
	state->plan->parallel_aware = true;
}

static void
rownumBeginForeignScan(ForeignScanState *node, int flags)
{
	ForeignScanData data =
		unpack_foreign_scan_data(castNode(ForeignScan, node->ss.ps.plan));
	FileScan *scan;

	if (flags & EXEC_FLAG_EXPLAIN_ONLY)
		return;

	scan = palloc0(sizeof(FileScan));
	scan->reader =
		create_attnums_reader(node->ss.ss_currentRelation, data.attnums);
	scan->file_selection = file_selection_create(node, scan->reader);
	scan->column_count = list_length(data.attnums);
	scan->slot_indexes = palloc(scan->column_count * sizeof(int));
	for (int i = 0; i < scan->column_count; i++)
		scan->slot_indexes[i] = list_nth_int(data.attnums, i) - 1;
	node->fdw_state = scan;

	request_shared_memory(node, scan);
	install_fast_row_path(node);
}

static void
rownumReScanForeignScan(ForeignScanState *node)
{
	FileScan *scan = node->fdw_state;

	scan->row_count = scan->row_index = 0;
	file_selection_rescan(scan->file_selection);
}

static void
rownumEndForeignScan(ForeignScanState *node)
{
	const FileScan *scan = node->fdw_state;

	if (scan != NULL)
		reader_end(scan->reader);
}

static void
rownumShutdownForeignScan(ForeignScanState *node)
{
	const FileScan *scan = node->fdw_state;

	if (scan != NULL && scan->original_plan != NULL)
		node->ss.ps.plan = scan->original_plan;
}

static Size
rownumEstimateDSMForeignScan(ForeignScanState *node, ParallelContext *context)
{
	const FileScan *scan = node->fdw_state;

	return add_size(
		offsetof(SharedFileScan, area),
		scan->original_plan != NULL
			? file_selection_get_all_files(scan->file_selection)->size
			: file_selection_get_shared_size(scan->file_selection));
}

static void
rownumInitializeDSMForeignScan(ForeignScanState *node,
							   ParallelContext *context, void *area)
{
	const FileScan *scan = node->fdw_state;
	const FileList *files = file_selection_get_all_files(scan->file_selection);
	SharedFileScan *shared = area;

	shared->is_replicated = scan->original_plan != NULL;
	if (shared->is_replicated)
		memcpy(shared->area, files, files->size);
	else
		file_selection_share(scan->file_selection, shared->area);
}

static void
rownumInitializeWorkerForeignScan(ForeignScanState *node, shm_toc *toc,
								  void *area)
{
	const FileScan *scan = node->fdw_state;
	SharedFileScan *shared = area;

	if (shared->is_replicated)
		file_selection_adopt_files(scan->file_selection,
								   (FileList *) shared->area);
	else
		file_selection_attach(scan->file_selection, shared->area);
}

static void
rownumExplainForeignScan(ForeignScanState *node, ExplainState *explain)
{
	const TableOptions *options =
		get_table_options(RelationGetRelid(node->ss.ss_currentRelation));

	ExplainPropertyText("Foreign File", options->filename, explain);
	if (explain->costs)
	{
		FileList *files = list_files(options, true);

		ExplainPropertyInteger("Foreign File Count", NULL, files->nfiles,
							   explain);
		ExplainPropertyUInteger("Foreign File Size", "b", files->bytes,
								explain);
		pfree(files);
	}
}

void
add_scan_callbacks(FdwRoutine *routine)
{
	routine->BeginForeignScan = rownumBeginForeignScan;
	routine->IterateForeignScan = rownumIterateForeignScan;
	routine->ReScanForeignScan = rownumReScanForeignScan;
	routine->EndForeignScan = rownumEndForeignScan;
	routine->ShutdownForeignScan = rownumShutdownForeignScan;
	routine->EstimateDSMForeignScan = rownumEstimateDSMForeignScan;
	routine->InitializeDSMForeignScan = rownumInitializeDSMForeignScan;
	routine->ReInitializeDSMForeignScan = rownumInitializeDSMForeignScan;
	routine->InitializeWorkerForeignScan = rownumInitializeWorkerForeignScan;
	routine->ExplainForeignScan = rownumExplainForeignScan;
}
