/*
 * reader_pipeline.c
 *	  Passes a reader's batches to a BatchSink, serially or with workers.
 *
 * The shared area has one section for each pipeline: a PipelineSection, the
 * state of the pipeline's methods, and the reader's area.
 */
#include "postgres.h"

#include "storage/shmem.h"

#include "base/workers.h"
#include "fdw/reader/reader_pipeline.h"

typedef struct PipelineSection
{
	WorkerFunctionRef create_in_worker;
	Size reader_offset; /* from the start of the section */
	Size size;
	bool is_last;
} PipelineSection;

#define STATE_OFFSET MAXALIGN(sizeof(PipelineSection))

static void *
get_section_state(PipelineSection *section)
{
	return (char *) section + STATE_OFFSET;
}

static void *
get_section_reader_area(PipelineSection *section)
{
	return (char *) section + section->reader_offset;
}

static PipelineSection *
get_next_section(PipelineSection *section)
{
	if (section->is_last)
		return nullptr;
	return (PipelineSection *) ((char *) section + section->size);
}

/* Returns a section header in which only reader_offset and size are set. */
static PipelineSection
compute_section_layout(ReaderPipeline *pipeline)
{
	Size reader_offset = MAXALIGN(
		add_size(STATE_OFFSET, pipeline->methods->get_state_size(pipeline)));
	Size reader_size = reader_get_shared_size(pipeline->reader);

	return (PipelineSection){
		.reader_offset = reader_offset,
		.size = MAXALIGN(add_size(reader_offset, reader_size))};
}

void
run_reader_pipeline(const ReaderPipeline *pipeline)
{
	for (;;)
	{
		const Batch *batch;

		if (pipeline->instrument != nullptr)
			InstrStartNode(pipeline->instrument);
		batch = reader_next_batch(pipeline->reader);
		if (pipeline->instrument != nullptr)
			InstrStopNode(pipeline->instrument, 0);
		if (batch == nullptr)
			return;
		batch_sink_consume(pipeline->sink, batch);
	}
}

Size
get_reader_pipelines_area_size(List *pipelines)
{
	Size size = 0;
	ListCell *cell;

	Assert(pipelines != NIL);
	foreach(cell, pipelines)
		size = add_size(size, compute_section_layout(lfirst(cell)).size);
	return size;
}

void
share_reader_pipelines(void *area, void *pipelines)
{
	PipelineSection *section = area;
	ListCell *cell;

	foreach(cell, (List *) pipelines)
	{
		ReaderPipeline *pipeline = lfirst(cell);

		*section = compute_section_layout(pipeline);
		section->create_in_worker = make_worker_function_ref(
			(WorkerFunction) pipeline->methods->create_in_worker);
		section->is_last = lnext(pipelines, cell) == nullptr;
		pipeline->methods->initialize_state(pipeline,
											get_section_state(section));
		reader_share(pipeline->reader, get_section_reader_area(section));
		section = get_next_section(section);
	}
}

void
run_reader_pipelines_in_worker(void *area, void *consumer)
{
	for (PipelineSection *section = area; section != nullptr;
		 section = get_next_section(section))
	{
		auto create_in_worker = (ReaderPipeline * (*) (void *, void *) )
			resolve_worker_function(&section->create_in_worker);
		void *state = get_section_state(section);
		ReaderPipeline *pipeline = create_in_worker(state, consumer);

		reader_attach(pipeline->reader, get_section_reader_area(section));
		run_reader_pipeline(pipeline);
		pipeline->methods->end_in_worker(pipeline, state);
	}
}

void
collect_reader_pipelines_results(void *area, void *pipelines)
{
	PipelineSection *section = area;
	ListCell *cell;

	foreach(cell, (List *) pipelines)
	{
		ReaderPipeline *pipeline = lfirst(cell);

		pipeline->methods->collect_results(pipeline,
										   get_section_state(section));
		section = get_next_section(section);
	}
}

static void
run_pipeline_job_leader(void *area, void *pipelines)
{
	run_reader_pipeline(linitial((List *) pipelines));
}

static void
run_pipeline_job_worker(void *area)
{
	run_reader_pipelines_in_worker(area, nullptr);
}

REGISTER_WORKER_FUNCTION(run_pipeline_job_worker);

void
run_reader_pipeline_with_workers(ReaderPipeline *pipeline, int worker_count)
{
	List *pipelines = list_make1(pipeline);
	ParallelJob job = {.initialize_area = share_reader_pipelines,
					   .run_leader = run_pipeline_job_leader,
					   .run_worker = run_pipeline_job_worker,
					   .collect_results = collect_reader_pipelines_results,
					   .argument = pipelines};

	if (worker_count == 0)
	{
		run_reader_pipeline(pipeline);
		return;
	}
	job.area_size = get_reader_pipelines_area_size(pipelines);
	run_parallel_job(&job, worker_count);
}
