/*
 * workers.c
 *	  Runs a job on parallel workers, outside a parallel plan.
 *
 * No other file creates a ParallelContext.  Every worker starts in
 * rownum_worker_main() and looks up its job's function in a registry, so the
 * library exports one worker entry point.
 */
#include "postgres.h"

#include <unistd.h>

#include "access/parallel.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/paths.h"
#include "utils/snapmgr.h"

#include "base/workers.h"

#define PARALLEL_KEY_FUNCTION UINT64CONST(1)
#define PARALLEL_KEY_AREA UINT64CONST(2)

PGDLLEXPORT void rownum_worker_main(dsm_segment *segment, shm_toc *toc);

static WorkerFunctionEntry *worker_functions;

void
add_worker_function(WorkerFunctionEntry *entry)
{
	entry->next = worker_functions;
	worker_functions = entry;
}

WorkerFunctionRef
make_worker_function_ref(WorkerFunction function)
{
	for (auto entry = worker_functions; entry != nullptr; entry = entry->next)
		if (entry->function == function)
		{
			WorkerFunctionRef ref = {};

			strlcpy(ref.name, entry->name, sizeof(ref.name));
			Assert(resolve_worker_function(&ref) == function);
			return ref;
		}
	elog(ERROR, "worker function is not registered");
}

WorkerFunction
resolve_worker_function(const WorkerFunctionRef *ref)
{
	for (auto entry = worker_functions; entry != nullptr; entry = entry->next)
		if (strcmp(entry->name, ref->name) == 0)
			return entry->function;
	elog(ERROR, "worker function \"%s\" is not registered", ref->name);
}

/* The entry point of every worker that run_parallel_job() launches */
void
rownum_worker_main(dsm_segment *segment, shm_toc *toc)
{
	auto run_worker = (void (*)(void *)) resolve_worker_function(
		shm_toc_lookup(toc, PARALLEL_KEY_FUNCTION, false));

	run_worker(shm_toc_lookup(toc, PARALLEL_KEY_AREA, false));
}

static void *
add_toc_entry(ParallelContext *context, uint64 key, Size size)
{
	void *chunk = shm_toc_allocate(context->toc, size);

	shm_toc_insert(context->toc, key, chunk);
	return chunk;
}

void
run_parallel_job(const ParallelJob *job, int worker_count)
{
	ParallelContext *context;
	WorkerFunctionRef *function;
	void *area;

	EnterParallelMode();
	context = CreateParallelContext("$libdir/rownum", "rownum_worker_main",
									worker_count);
	shm_toc_estimate_chunk(&context->estimator, sizeof(WorkerFunctionRef));
	shm_toc_estimate_chunk(&context->estimator, job->area_size);
	shm_toc_estimate_keys(&context->estimator, 2);
	InitializeParallelDSM(context);

	function = add_toc_entry(context, PARALLEL_KEY_FUNCTION,
							 sizeof(WorkerFunctionRef));
	*function = make_worker_function_ref((WorkerFunction) job->run_worker);
	area = add_toc_entry(context, PARALLEL_KEY_AREA, job->area_size);
	job->initialize_area(area, job->argument);

	LaunchParallelWorkers(context);
	job->run_leader(area, job->argument);
	WaitForParallelWorkersToFinish(context);
	if (job->collect_results != nullptr)
		job->collect_results(area, job->argument);
	DestroyParallelContext(context);
	ExitParallelMode();
}

/* As in compute_parallel_worker(), each tripling of the size adds a worker. */
int
get_worker_count_for_bytes(double bytes)
{
	double threshold = (double) min_parallel_table_scan_size * BLCKSZ;
	int worker_count = 0;

	while (worker_count < max_parallel_workers_per_gather &&
		   bytes >= threshold)
	{
		worker_count++;
		threshold *= 3;
	}
	return worker_count;
}

/*
 * The jobs are CPU-bound, so a process without its own CPU only delays the
 * others.  Users set min_parallel_table_scan_size to 0 to force parallelism,
 * so that value disables the limit.
 */
int
limit_workers_to_cpus(int worker_count, bool leader_participates)
{
	int cpu_count;

	if (worker_count <= 1 || min_parallel_table_scan_size == 0)
		return worker_count;
	cpu_count = (int) sysconf(_SC_NPROCESSORS_ONLN) - leader_participates;
	return Min(worker_count, Max(cpu_count, 1));
}

int
choose_worker_count(double input_bytes)
{
	if (!IsUnderPostmaster || IsInParallelMode() || !ActiveSnapshotSet())
		return 0;
	return limit_workers_to_cpus(get_worker_count_for_bytes(input_bytes),
								 true);
}
