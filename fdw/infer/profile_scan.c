/*
 * profile_scan.c
 *	  Reads every row of a candidate schema as text, and collects column
 *	  statistics.
 *
 * It uses the table's own reader, so the table can read whatever this scan
 * can.  Each process has its own statistics, which the leader merges.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "catalog/pg_type.h"

#include "base/workers.h"
#include "fdw/infer/option_lists.h"
#include "fdw/infer/profile_scan.h"
#include "fdw/io/privileges.h"
#include "fdw/reader/header_fields.h"
#include "fdw/reader/reader_pipeline.h"

/*
 * One process's results: the ColumnStatistics of the body, those of the first
 * rows of headerless files, and a RowSummary.  It contains no pointers.
 */
typedef struct Profile Profile;

/* One process's pipeline, which is also its own sink */
typedef struct Profiler
{
	ReaderPipeline pipeline;
	BatchSink sink;
	List *tree; /* see make_table_tree() */
	int column_count;
	int file_count;
	int worker_count;	   /* 0 in a worker */
	bool has_text_null;	   /* the option "null" is \N */
	int64 headerless_line; /* of each file's first row, or 0 */
	List *header_names;	   /* Strings; empty ones are not searched for */
	Profile *profile;
} Profiler;

/* Shared memory has each worker's Profile, and then the tree's text. */
typedef struct SharedProfile
{
	int worker_count;
	Size worker_size; /* of a Profile */
	char data[FLEXIBLE_ARRAY_MEMBER];
} SharedProfile;

/* Returns the table's definition as a node tree, for serialization. */
static List *
make_table_tree(const ForeignServer *server, const CandidateSchema *schema)
{
	List *columns = NIL;
	List *header_names = NIL;
	ListCell *cell;

	foreach(cell, schema->columns)
	{
		const CandidateColumn *column = lfirst(cell);

		columns =
			lappend(columns, list_make2(makeString(pstrdup(column->name)),
										column->options));
		header_names = lappend(header_names,
							   makeString(pstrdup(column->is_hive_partition
													  ? ""
													  : column->header_name)));
	}
	return list_make5(makeString(server->servername), schema->options, columns,
					  header_names,
					  list_make2(makeInteger(schema->files->nfiles),
								 makeInteger(schema->is_header_assumed_absent
												 ? schema->first_line
												 : 0)));
}

/*
 * Returns a tree's options, and sets *descriptor.  The columns are text if
 * "types" is nullptr.
 */
static TableOptions *
parse_table_tree(List *tree, const InferredColumn *types,
				 TupleDesc *descriptor)
{
	TableOptions *options = parse_proposed_table_options(
		GetForeignServerByName(strVal(linitial(tree)), false), lsecond(tree));
	List *columns = lthird(tree);
	int ncolumns = list_length(columns);
	TupleDesc table = CreateTemplateTupleDesc(ncolumns);

	options->columns = palloc(ncolumns * sizeof(ColumnOptions));
	for (int i = 0; i < ncolumns; i++)
	{
		List *column = list_nth(columns, i);
		const char *name = strVal(linitial(column));
		Oid type = types != nullptr ? types[i].type : TEXTOID;

		TupleDescInitEntry(table, (AttrNumber) (i + 1), name, type, -1, 0);
		options->columns[i] =
			parse_column_options(name, type, lsecond(column));

		/* The table may omit it, so it must not affect the header search. */
		if (is_unnamed_column(lsecond(column)))
			options->columns[i].optional = true;
	}
	*descriptor = table;
	return options;
}

static Reader *
create_text_reader(List *tree)
{
	TupleDesc table;
	TableOptions *options = parse_table_tree(tree, nullptr, &table);
	ReaderColumn *columns = palloc0(table->natts * sizeof(ReaderColumn));

	/* That check depends on the types, so check_typed_headers() makes it
	 * later. */
	options->allow_rows_above_header = true;
	for (int i = 0; i < table->natts; i++)
		columns[i].attnum = (AttrNumber) (i + 1);
	return reader_create_from_options(table, options, columns, table->natts);
}

Reader *
create_file_reader(const ForeignServer *server, const CandidateSchema *schema,
				   int file)
{
	CandidateSchema silent = *schema;
	Reader *reader;

	silent.options =
		append_option(remove_option(schema->options, "log_verbosity"),
					  "log_verbosity", "silent");
	reader = create_text_reader(make_table_tree(server, &silent));
	reader_set_files(reader, file_list_copy_subset(schema->files, &file, 1));
	return reader;
}

void
check_typed_headers(const ForeignServer *server, const CandidateSchema *schema,
					const InferredColumn *types)
{
	TupleDesc table;
	const TableOptions *options =
		parse_table_tree(make_table_tree(server, schema), types, &table);

	check_file_headers(table, options, schema->files);
}

static bool
has_backslash(const ColumnVector *texts, int row_count)
{
	for (int i = 0; i < row_count; i++)
		if (!texts->nulls[i] && memchr(DatumGetPointer(texts->values[i]), '\\',
									   texts->lengths[i]) != nullptr)
			return true;
	return false;
}

static Size
get_statistics_size(const Profiler *profiler)
{
	return 2 * sizeof(ColumnStatistics) * profiler->column_count;
}

static Size
get_profile_size(const Profiler *profiler)
{
	return get_statistics_size(profiler) +
		   row_summary_get_size(profiler->file_count);
}

static RowSummary *
get_row_summary(const Profiler *profiler, Profile *profile)
{
	return (RowSummary *) ((char *) profile + get_statistics_size(profiler));
}

static void
init_profile(const Profiler *profiler, Profile *profile)
{
	memset(profile, 0, get_statistics_size(profiler));
	row_summary_init(get_row_summary(profiler, profile), profiler->file_count);
}

/* Adds a column of "batch", whose first "first_count" rows start a file. */
static void
add_column_values(Profiler *profiler, const Batch *batch, int column,
				  int first_count)
{
	ColumnStatistics *body = (ColumnStatistics *) profiler->profile + column;
	ColumnVector texts = batch->columns[column];

	if (profiler->has_text_null && has_backslash(&texts, batch->nrows))
		body->traits |= TRAIT_BACKSLASH;
	if (first_count > 0)
		column_statistics_add(body + profiler->column_count, &texts,
							  batch->positions, first_count);
	texts = slice_vector(texts, first_count);
	column_statistics_add(body, &texts, batch->positions + first_count,
						  batch->nrows - first_count);
}

/* Returns false if no value counted so far can equal "header_name". */
static bool
could_contain_name(const ColumnStatistics *statistics, const char *header_name)
{
	return header_name[0] != '\0' &&
		   (column_statistics_is_text(statistics) ||
			statistics->classes[classify_string(header_name)].count > 0);
}

static void
profiler_consume_batch(BatchSink *sink, const Batch *batch)
{
	Profiler *profiler =
		(Profiler *) ((char *) sink - offsetof(Profiler, sink));
	const ColumnStatistics *body = (ColumnStatistics *) profiler->profile;
	RowSummary *summary = get_row_summary(profiler, profiler->profile);
	int first_count =
		POSITION_LINE(batch->positions[0]) <= profiler->headerless_line;

	Assert(batch->ncolumns == profiler->column_count);
	row_summary_add(summary, batch);
	for (int i = 0; i < batch->ncolumns; i++)
	{
		const char *header_name = strVal(list_nth(profiler->header_names, i));

		add_column_values(profiler, batch, i, first_count);
		if (could_contain_name(&body[i], header_name))
			row_summary_find_recurrence(summary, batch, i, header_name);
	}
}

static const ReaderPipelineMethods profiler_methods;

static Profiler *
profiler_create(List *tree)
{
	Profiler *profiler = palloc(sizeof(Profiler));
	Reader *reader = create_text_reader(tree);
	const char *null = get_option_value(lsecond(tree), "null");
	List *integers = llast(tree);

	*profiler = (Profiler){
		.pipeline = {&profiler_methods, reader, &profiler->sink},
		.sink = {.consume_batch = profiler_consume_batch},
		.tree = tree,
		.column_count = reader_get_columns(reader)->natts,
		.file_count = intVal(linitial(integers)),
		.has_text_null =
			null != nullptr && strcmp(null, TEXT_FORMAT_NULL) == 0,
		.headerless_line = intVal(lsecond(integers)),
		.header_names = lfourth(tree),
	};
	profiler->profile = palloc(get_profile_size(profiler));
	init_profile(profiler, profiler->profile);
	reader_collect_notes(reader);
	return profiler;
}

/* Adds the notes that this process's reader has skipped to its profile. */
static void
store_notes(const Profiler *profiler)
{
	int file;
	const char *notes = reader_get_notes(profiler->pipeline.reader, &file);

	if (notes != nullptr)
		row_summary_add_notes(get_row_summary(profiler, profiler->profile),
							  file, notes);
}

static Profile *
get_worker_profile(SharedProfile *shared, int worker)
{
	Assert(worker >= 0 && worker < shared->worker_count);
	return (Profile *) (shared->data + worker * shared->worker_size);
}

static char *
get_tree_text(SharedProfile *shared)
{
	return shared->data + shared->worker_count * shared->worker_size;
}

static Size
profiler_get_state_size(ReaderPipeline *pipeline)
{
	const Profiler *profiler = (Profiler *) pipeline;

	return offsetof(SharedProfile, data) +
		   profiler->worker_count * get_profile_size(profiler) +
		   strlen(nodeToString(profiler->tree)) + 1;
}

static void
profiler_initialize_state(ReaderPipeline *pipeline, void *state)
{
	const Profiler *profiler = (Profiler *) pipeline;
	const char *tree_text = nodeToString(profiler->tree);
	SharedProfile *shared = state;

	shared->worker_count = profiler->worker_count;
	shared->worker_size = get_profile_size(profiler);

	/* A worker that does not start leaves an empty profile. */
	for (int worker = 0; worker < shared->worker_count; worker++)
		init_profile(profiler, get_worker_profile(shared, worker));
	memcpy(get_tree_text(shared), tree_text, strlen(tree_text) + 1);
}

static ReaderPipeline *
profiler_create_in_worker(void *state, void *consumer)
{
	return &profiler_create(stringToNode(get_tree_text(state)))->pipeline;
}
REGISTER_WORKER_FUNCTION(profiler_create_in_worker);

static void
profiler_end_in_worker(ReaderPipeline *pipeline, void *state)
{
	const Profiler *profiler = (Profiler *) pipeline;

	store_notes(profiler);
	memcpy(get_worker_profile(state, ParallelWorkerNumber), profiler->profile,
		   get_profile_size(profiler));
	reader_end(pipeline->reader);
}

static void
profiler_collect_results(ReaderPipeline *pipeline, void *state)
{
	Profiler *profiler = (Profiler *) pipeline;
	ColumnStatistics *statistics = (ColumnStatistics *) profiler->profile;

	for (int worker = 0; worker < profiler->worker_count; worker++)
	{
		Profile *profile = get_worker_profile(state, worker);

		row_summary_merge(get_row_summary(profiler, profiler->profile),
						  get_row_summary(profiler, profile));
		for (int i = 0; i < 2 * profiler->column_count; i++)
			column_statistics_merge(&statistics[i],
									(ColumnStatistics *) profile + i);
	}
}

static const ReaderPipelineMethods profiler_methods = {
	.get_state_size = profiler_get_state_size,
	.initialize_state = profiler_initialize_state,
	.create_in_worker = profiler_create_in_worker,
	.end_in_worker = profiler_end_in_worker,
	.collect_results = profiler_collect_results,
};

/* Returns the leader's result, whose statistics include the first rows. */
static ProfileScan
make_scan_result(const Profiler *profiler)
{
	int column_count = profiler->column_count;
	ProfileScan scan = {
		.reader = profiler->pipeline.reader,
		.statistics = (ColumnStatistics *) profiler->profile,
		.rows = get_row_summary(profiler, profiler->profile),
		.first_row_kinds = palloc(column_count * sizeof(ValueKind)),
		.body_kinds = palloc(column_count * sizeof(ValueKind)),
	};

	for (int i = 0; i < column_count; i++)
	{
		const ColumnStatistics *first_rows =
			&scan.statistics[column_count + i];

		scan.first_row_kinds[i] = get_column_kind(first_rows);
		scan.body_kinds[i] = get_column_kind(&scan.statistics[i]);
		column_statistics_merge(&scan.statistics[i], first_rows);
	}
	return scan;
}

ProfileScan
run_profile_scan(const ForeignServer *server, const CandidateSchema *schema)
{
	Profiler *profiler = profiler_create(make_table_tree(server, schema));

	reader_set_files(profiler->pipeline.reader, schema->files);
	profiler->worker_count = choose_worker_count(
		(double) reader_estimate_bytes(profiler->pipeline.reader));
	run_reader_pipeline_with_workers(&profiler->pipeline,
									 profiler->worker_count);
	store_notes(profiler);
	return make_scan_result(profiler);
}
