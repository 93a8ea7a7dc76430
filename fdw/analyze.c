/*
 * analyze.c
 *	  The FdwRoutine callbacks for ANALYZE, which sample a table's rows.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "commands/vacuum.h"
#include "utils/rel.h"
#include "utils/sampling.h"

#include "fdw/analyze.h"
#include "fdw/reader/estimate.h"
#include "fdw/reader/scan_plan.h"

typedef struct RowSample
{
	HeapTuple *rows;
	int capacity;
	int row_count;
	double rows_seen;
	double rows_to_skip; /* negative until it is computed */
	ReservoirStateData reservoir;
} RowSample;

/*
 * Returns the index in sample->rows for the next row, or -1 to skip the row,
 * by Vitter's reservoir sampling.  Frees the tuple that the row replaces.
 */
static int
choose_sample_index(RowSample *sample)
{
	int index;

	if (sample->row_count < sample->capacity)
		return sample->row_count++;
	if (sample->rows_to_skip < 0)
		sample->rows_to_skip = reservoir_get_next_S(
			&sample->reservoir, sample->rows_seen, sample->capacity);
	if (sample->rows_to_skip-- > 0)
		return -1;

	index = (int) (sample->capacity *
				   sampler_random_fract(&sample->reservoir.randstate));
	heap_freetuple(sample->rows[index]);
	return index;
}

static HeapTuple
form_sample_tuple(TupleDesc columns, List *attnums, Batch *batch, int row)
{
	Datum values[MaxHeapAttributeNumber];
	bool nulls[MaxHeapAttributeNumber];

	memset(nulls, true, columns->natts * sizeof(bool));
	for (int i = 0; i < batch->ncolumns; i++)
	{
		int index = list_nth_int(attnums, i) - 1;

		nulls[index] = batch->columns[i].nulls[row];
		values[index] = nulls[index] ? 0 : batch_get_datum(batch, i, row);
	}
	return heap_form_tuple(columns, values, nulls);
}

static int
rownumAcquireSampleRows(Relation table, int level, HeapTuple *rows,
						int capacity, double *total_rows, double *dead_rows)
{
	TupleDesc columns = RelationGetDescr(table);
	List *attnums = get_all_attnums(columns);
	Reader *reader = create_attnums_reader(table, attnums);
	RowSample sample = {
		.rows = rows, .capacity = capacity, .rows_to_skip = -1};
	Batch *batch;

	reservoir_init_selection_state(&sample.reservoir, capacity);
	while ((batch = reader_next_batch(reader)) != NULL)
	{
		analyze_delay_point();
		for (int row = 0; row < batch->nrows; row++)
		{
			int index = choose_sample_index(&sample);

			if (index >= 0)
				rows[index] = form_sample_tuple(columns, attnums, batch, row);
			sample.rows_seen++;
		}
	}
	reader_end(reader);

	ereport(level, errmsg("\"%s\": files contain %.0f rows; %d rows in sample",
						  RelationGetRelationName(table), sample.rows_seen,
						  sample.row_count));
	*total_rows = sample.rows_seen;
	*dead_rows = 0;
	return sample.row_count;
}

static bool
rownumAnalyzeForeignTable(Relation table, AcquireSampleRowsFunc *acquire,
						  BlockNumber *page_count)
{
	const TableOptions *options = get_table_options(RelationGetRelid(table));

	*page_count = bytes_to_pages(list_files(options, false)->bytes);
	*acquire = rownumAcquireSampleRows;
	return true;
}

void
add_analyze_callbacks(FdwRoutine *routine)
{
	routine->AnalyzeForeignTable = rownumAnalyzeForeignTable;
}
