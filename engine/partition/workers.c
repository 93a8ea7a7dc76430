/*
 * workers.c
 *	  Runs an engine on its own workers, for callers outside a parallel
 *	  plan.
 *
 * Parallel mode forbids writes, so it must end before the first row is
 * returned.  The workers therefore write sorted hash partitions to their
 * files, and the leader reads those afterwards.  That works under INSERT,
 * in cursors and in PL/pgSQL, where PostgreSQL uses no parallel plan.
 */
#include "postgres.h"

#include "storage/shmem.h"

#include "engine/partition/input.h"
#include "engine/partition/output.h"
#include "engine/partition/shared.h"
#include "engine/partition/workers.h"

/* The leader's argument for the ParallelJob callbacks */
typedef struct EngineJob
{
	Engine *engine;
	const EngineParallelInput *input; /* nullptr if the input has ended */
} EngineJob;

/* The start of the job's shared area; the input's area follows. */
typedef struct EngineJobHeader
{
	dsm_handle engine_handle;
	bool has_input;
	WorkerFunctionRef append_in_worker;
} EngineJobHeader;

#define INPUT_AREA_OFFSET BUFFERALIGN(sizeof(EngineJobHeader))

static void *
get_input_area(void *area)
{
	return (char *) area + INPUT_AREA_OFFSET;
}

/*
 * Returns true if sorting in parallel is worth writing the rows again.
 * Otherwise the leader sorts each hash partition as it returns the rows.
 */
static bool
should_sort_in_parallel(const Engine *engine)
{
	return engine->partitions.count > 1 &&
		   (engine->window.sorted || !engine->is_prefiltered);
}

static void
initialize_job_area(void *area, void *argument)
{
	const EngineJob *job = argument;
	const EngineParallelInput *input = job->input;
	EngineJobHeader *header = area;

	*header = (EngineJobHeader){.engine_handle =
									dsm_segment_handle(job->engine->segment),
								.has_input = input != nullptr};
	if (input == nullptr)
		return;
	header->append_in_worker =
		make_worker_function_ref((WorkerFunction) input->append_in_worker);
	input->initialize_area(get_input_area(area), input->argument);
}

static void
run_engine_leader(void *area, void *argument)
{
	const EngineJob *job = argument;

	if (job->input != nullptr)
	{
		job->input->append_in_leader(job->engine, job->input->argument);
		engine_end_input(job->engine);
	}
	engine_share_results(job->engine);
	if (should_sort_in_parallel(job->engine))
		engine_write_results(job->engine);
}

static void
run_engine_worker(void *area)
{
	const EngineJobHeader *header = area;
	Engine *engine = engine_attach(header->engine_handle);

	if (engine_begin_input(engine))
	{
		auto append_in_worker =
			(void (*)(Engine *, void *)) resolve_worker_function(
				&header->append_in_worker);

		append_in_worker(engine, get_input_area(area));
		engine_end_input(engine);
	}
	engine_share_results(engine);
	if (!header->has_input || should_sort_in_parallel(engine))
		engine_write_results(engine);
	engine_destroy(engine);
}

REGISTER_WORKER_FUNCTION(run_engine_worker);

static void
collect_job_results(void *area, void *argument)
{
	const EngineParallelInput *input = ((const EngineJob *) argument)->input;

	if (input != nullptr && input->collect_results != nullptr)
		input->collect_results(get_input_area(area), input->argument);
}

/* "input" is nullptr if the input has ended. */
static void
launch_workers(Engine *engine, const EngineParallelInput *input,
			   int worker_count)
{
	ParallelJob job = {.area_size =
						   add_size(INPUT_AREA_OFFSET,
									input != nullptr ? input->area_size : 0),
					   .initialize_area = initialize_job_area,
					   .run_leader = run_engine_leader,
					   .run_worker = run_engine_worker,
					   .collect_results = collect_job_results,
					   .argument = &(EngineJob){engine, input}};

	run_parallel_job(&job, worker_count);
}

void
engine_run_workers(Engine *engine, const EngineParallelInput *input)
{
	/* Attach first, so that the workers cannot end the input alone. */
	engine_begin_input(engine);
	if (input == NULL)
		engine_end_input(engine);
	if (input != NULL || should_sort_in_parallel(engine))
		launch_workers(engine, input, engine->shared->nprocesses - 1);
}

static void
share_deferred(void *argument)
{
	Engine *engine = argument;

	engine_share(engine, engine->deferred_workers);
	engine_begin_input(engine);
}

void
engine_defer_workers(Engine *engine, int max_workers)
{
	Assert(engine->stats.rows == 0);
	engine->deferred_workers = max_workers;
	if (max_workers == 0)
		return;

	/* Rows that spill must go to a file that workers can open. */
	engine->partitions.before_spill = share_deferred;
	engine->partitions.before_spill_argument = engine;
}

/* Returns the number of workers that the rows in the engine justify. */
static int
count_needed_workers(const Engine *engine)
{
	uint64 allocated =
		get_spill_size(&engine->spill) + engine->partitions.used;
	int count = get_worker_count_for_bytes(
		(double) Min(allocated, engine->encoded_bytes));

	/* A toasted key may point into a temporary table. */
	if (engine->toasted_keys != 0 || !should_sort_in_parallel(engine))
		return 0;
	return Min(count, engine->deferred_workers);
}

void
engine_end_deferred_input(Engine *engine)
{
	int worker_count;

	engine_flush_input(engine);
	worker_count = count_needed_workers(engine);
	if (worker_count > 0 && engine->shared == NULL)
		share_deferred(engine);
	engine_end_input(engine);
	if (worker_count > 0)
		launch_workers(engine, NULL, worker_count);
}
