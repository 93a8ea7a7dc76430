/*
 * workers.h
 *	  Runs a job on parallel workers, outside a parallel plan.
 */
#ifndef ROWNUM_BASE_WORKERS_H
#define ROWNUM_BASE_WORKERS_H

/* The generic type of a registered function; cast it to its actual type. */
typedef void (*WorkerFunction)(void);

typedef struct WorkerFunctionEntry
{
	const char *name;
	WorkerFunction function;
	struct WorkerFunctionEntry *next;
} WorkerFunctionEntry;

/*
 * Registers a function when the library is loaded, so that workers can find
 * it although its address differs between processes.  Use this at file scope,
 * after the function, which may be static.  Its name must be unique.
 */
#define REGISTER_WORKER_FUNCTION(function)                                    \
	[[gnu::constructor]] static void register_##function(void)                \
	{                                                                         \
		static WorkerFunctionEntry entry = {#function,                        \
											(WorkerFunction) (function)};     \
                                                                              \
		add_worker_function(&entry);                                          \
	}                                                                         \
	static_assert(sizeof(#function) <= NAMEDATALEN)

/* Adds "entry" to the registry.  Only for REGISTER_WORKER_FUNCTION. */
extern void add_worker_function(WorkerFunctionEntry *entry);

/* A reference to a registered function that is valid in every process */
typedef struct WorkerFunctionRef
{
	char name[NAMEDATALEN];
} WorkerFunctionRef;

/* Returns a reference to "function", which must be registered. */
extern WorkerFunctionRef make_worker_function_ref(WorkerFunction function);

/* Returns the address, in this process, of the function that "ref" names. */
extern WorkerFunction resolve_worker_function(const WorkerFunctionRef *ref);

/*
 * Work that the leader and its workers share.  "area" is area_size bytes of
 * shared memory, MAXALIGNed and initially undefined.  All callbacks run in
 * parallel mode, and all but run_worker in the leader.
 */
typedef struct ParallelJob
{
	Size area_size;

	/* Fills "area" before any worker starts. */
	void (*initialize_area)(void *area, void *argument);

	/* Does the leader's part, concurrently with the workers. */
	void (*run_leader)(void *area, void *argument);

	/* Does a worker's part.  Needs REGISTER_WORKER_FUNCTION. */
	void (*run_worker)(void *area);

	/* Reads the results from "area" after all workers finish.  Optional. */
	void (*collect_results)(void *area, void *argument);

	void *argument;
} ParallelJob;

/*
 * Runs "job" in the leader and in up to "worker_count" workers, which
 * ParallelWorkerNumber identifies.  Possibly none starts, so run_leader must
 * be able to do all the work.  On return, the workers have exited, the area
 * is unmapped and parallel mode has ended.
 */
extern void run_parallel_job(const ParallelJob *job, int worker_count);

/* Returns the worker count that a table of "bytes" bytes would get. */
extern int get_worker_count_for_bytes(double bytes);

/*
 * Limits "worker_count" to the online CPU count, less one if
 * "leader_participates", but not below 1.
 */
extern int limit_workers_to_cpus(int worker_count, bool leader_participates);

/*
 * Returns the worker count for a job on "input_bytes" bytes, or 0 if workers
 * cannot be launched now, as in parallel mode.
 */
extern int choose_worker_count(double input_bytes);

#endif /* ROWNUM_BASE_WORKERS_H */
