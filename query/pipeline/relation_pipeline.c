/*
 * relation_pipeline.c
 *	  The pipeline from a RelationInput to an engine.
 *
 * The stages for a rownum foreign table are: reader, virtual column stage if
 * needed, column stage, engine.  For any other relation, a SELECT in the
 * leader replaces the first two.
 */
#include "postgres.h"

#include "access/relation.h"
#include "utils/rel.h"

#include "base/workers.h"
#include "fdw/fdw.h"
#include "fdw/reader/file_selection.h"
#include "query/pipeline/column_stage.h"
#include "query/pipeline/relation_pipeline.h"
#include "query/pipeline/select.h"

typedef struct RelationPipeline
{
	ReaderPipeline base;
	RelationInput *input;
	TupleDesc layout;
} RelationPipeline;

/*
 * The pipeline's state in shared memory.  The type OIDs of the engine's
 * columns follow "columns".
 */
typedef struct SharedRelationPipeline
{
	Oid relid;
	bool is_unranked;
	int engine_column_count;
	int column_count;
	InputColumn columns[FLEXIBLE_ARRAY_MEMBER];
} SharedRelationPipeline;

static const ReaderPipelineMethods relation_pipeline_methods;

TupleDesc
make_engine_layout(List *types)
{
	TupleDesc layout = CreateTemplateTupleDesc(list_length(types));
	ListCell *cell;

	foreach(cell, types)
		TupleDescInitEntry(layout,
						   (AttrNumber) (foreach_current_index(cell) + 1),
						   NULL, lfirst_oid(cell), -1, 0);
	return layout;
}

static ColumnStage *
create_engine_stage(const RelationInput *input, TupleDesc layout,
					Engine *engine)
{
	return create_column_stage(input, layout, engine_get_sink(engine),
							   engine_get_unranked_sink(engine));
}

ReaderPipeline *
create_relation_pipeline(RelationInput *input, TupleDesc layout,
						 Engine *engine)
{
	RelationPipeline *pipeline = palloc(sizeof(RelationPipeline));
	BatchSink *sink = &create_engine_stage(input, layout, engine)->sink;

	Assert(input->reader != NULL);
	if (input->virtuals != NULL)
		sink = create_virtual_column_stage(input, sink);
	*pipeline =
		(RelationPipeline){.base = {.methods = &relation_pipeline_methods,
									.reader = input->reader,
									.sink = sink},
						   .input = input,
						   .layout = layout};
	return &pipeline->base;
}

static void
collect_file_results(ReaderPipeline *base, void *state)
{
	const RelationInput *input = ((RelationPipeline *) base)->input;

	if (input->file_results != NULL)
		reader_get_file_results(input->reader, input->file_results);
}

/*
 * Returns the OIDs of the rownum tables in the query of "input", starting with
 * those of its COLUMN_FILE_INDEX columns.
 */
static List *
find_file_tables(const RelationInput *input)
{
	List *relids = NIL;
	ListCell *cell;

	for (int i = 0; i < input->ncolumns; i++)
		if (input->columns[i].flags & COLUMN_FILE_INDEX)
			relids = list_append_unique_oid(
				relids,
				get_column_metadata(input->relation, input->columns[i].attnum)
					.relid);
	foreach(cell, input->plan->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);

		if (entry->rtekind == RTE_RELATION && is_rownum_table(entry->relid))
			relids = list_append_unique_oid(relids, entry->relid);
	}
	return relids;
}

/*
 * Checks the file order of the query's tables, and sets stage->file_indexes.
 */
static void
prepare_query_file_order(ColumnStage *stage, EState *estate)
{
	List *listings = NIL;
	ListCell *cell;

	if (!stage->input->depends_on_file_order)
		return;
	foreach(cell, find_file_tables(stage->input))
	{
		const TableOptions *options = get_table_options(lfirst_oid(cell));
		const FileList *files = get_statement_file_list(estate, options);

		require_unambiguous_file_order(options, files, NIL);
		listings = lappend(listings, unconstify(FileList *, files));
	}
	stage->file_indexes = create_file_index_map(listings);
}

/* The QueryStartCallback of an input that is a query */
static void
prepare_query_stage(EState *estate, void *argument)
{
	ColumnStage *stage = argument;

	prepare_query_file_order(stage, estate);
	stage->origin_resolver = create_origin_resolver(estate);
}

void
run_relation_pipeline(RelationInput *input, TupleDesc layout, Engine *engine)
{
	if (input->reader != NULL)
	{
		ReaderPipeline *pipeline =
			create_relation_pipeline(input, layout, engine);

		run_reader_pipeline(pipeline);
		collect_file_results(pipeline, NULL);
	}
	else
	{
		ColumnStage *stage = create_engine_stage(input, layout, engine);

		select_execute(input->plan, prepare_query_stage, stage, &stage->sink);
	}
}

bool
can_workers_read_input(const RelationInput *input)
{
	if (input->reader == NULL || RelationUsesLocalBuffers(input->relation) ||
		!reader_is_parallel_safe(input->reader))
		return false;
	for (int i = 0; i < input->ncolumns; i++)
		if (input->columns[i].cast != NULL &&
			!cast_is_parallel_safe(input->columns[i].cast))
			return false;
	return true;
}

static Oid *
get_engine_column_types(SharedRelationPipeline *shared)
{
	return (Oid *) (shared->columns + shared->column_count);
}

static Size
get_relation_state_size(ReaderPipeline *base)
{
	const RelationPipeline *pipeline = (RelationPipeline *) base;

	return offsetof(SharedRelationPipeline, columns) +
		   pipeline->input->ncolumns * sizeof(InputColumn) +
		   pipeline->layout->natts * sizeof(Oid);
}

static void
initialize_relation_state(ReaderPipeline *base, void *state)
{
	const RelationPipeline *pipeline = (RelationPipeline *) base;
	const RelationInput *input = pipeline->input;
	SharedRelationPipeline *shared = state;

	shared->relid = RelationGetRelid(input->relation);
	shared->is_unranked = input->unranked;
	shared->engine_column_count = pipeline->layout->natts;
	shared->column_count = input->ncolumns;
	memcpy(shared->columns, input->columns,
		   input->ncolumns * sizeof(InputColumn));
	for (int i = 0; i < shared->engine_column_count; i++)
		get_engine_column_types(shared)[i] =
			TupleDescAttr(pipeline->layout, i)->atttypid;
}

/*
 * The leader has checked the privileges.  relation_input_begin() replaces the
 * leader's Cast pointers in the copied columns.
 */
static ReaderPipeline *
create_relation_pipeline_in_worker(void *state, void *engine)
{
	SharedRelationPipeline *shared = state;
	RelationInput *input = relation_input_create(
		relation_open(shared->relid, AccessShareLock), shared->is_unranked);
	List *types = NIL;

	input->ncolumns = shared->column_count;
	memcpy(input->columns, shared->columns,
		   shared->column_count * sizeof(InputColumn));
	for (int i = 0; i < shared->engine_column_count; i++)
		types = lappend_oid(types, get_engine_column_types(shared)[i]);
	relation_input_begin(input);
	return create_relation_pipeline(input, make_engine_layout(types), engine);
}

REGISTER_WORKER_FUNCTION(create_relation_pipeline_in_worker);

static void
end_relation_pipeline_in_worker(ReaderPipeline *base, void *state)
{
	relation_input_close(((RelationPipeline *) base)->input);
}

static const ReaderPipelineMethods relation_pipeline_methods = {
	.get_state_size = get_relation_state_size,
	.initialize_state = initialize_relation_state,
	.create_in_worker = create_relation_pipeline_in_worker,
	.end_in_worker = end_relation_pipeline_in_worker,
	.collect_results = collect_file_results,
};
