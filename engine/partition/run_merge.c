/*
 * run_merge.c
 *	  Merges sorted runs from temporary files.
 *
 * This serves a hash partition that exceeds memory, whose groups span
 * runs, and sorted output, where each run is a hash partition and only the
 * first rows of groups are compared.  A loser tree needs half the
 * comparisons of a heap, which matters when each calls a collation.
 *
 * As in sort.c, we speculate that text sorts in byte order.  A returned
 * row cannot be retracted, so a validation pass first checks that order
 * with one collation comparison per row.  It usually detects a mismatch
 * within a few rows.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "engine/partition/group_sort.h"
#include "engine/partition/run_merge.h"

#define MIN_BUFFER_SIZE ((Size) 4096)
#define MAX_BUFFER_SIZE ((Size) 65536)

/* With fewer runs, validation costs as many comparisons as it saves. */
#define MIN_RUNS_TO_SPECULATE 4

typedef struct MergeInput
{
	PackedRow *row; /* NULL at the end */
	uint64 word;	/* see compute_merge_word() */
	SortedRun unread;
	char *buffer;
	Size buffer_size;
	char *next;
	char *end;
} MergeInput;

struct RunMerge
{
	MemoryContext memory;
	const WindowKeys *window;
	WindowKeys comparison; /* "window", or its byte-order approximation */
	SpillFiles *spill;
	bool disjoint;
	int ninputs;
	MergeInput *inputs;

	/*
	 * Input i is leaf ninputs + i.  Node 0 holds the input with the least row,
	 * and each other node the greater input of its comparison.
	 */
	int *tree;
	bool started;

	PackedRow *previous; /* a copy of the row last returned */
	int64 numbers[NUM_RANKINGS];
};

static void
refill_input(SpillFiles *spill, MergeInput *input)
{
	Size kept = input->end - input->next;
	Size length = Min(input->buffer_size - kept,
					  input->unread.end - input->unread.start);

	memmove(input->buffer, input->next, kept);
	spill_read(spill, input->unread.process, input->unread.start,
			   input->buffer + kept, length);
	input->unread.start += length;
	input->next = input->buffer;
	input->end = input->buffer + kept + length;
}

/*
 * Returns a word that decides the order of two rows if their words differ
 * and are not 0.  If groups span runs, a row that starts no group in its
 * run belongs to the current group, so only its order keys matter.
 */
static inline uint64
compute_merge_word(const RunMerge *merge, const PackedRow *row)
{
	const SortKeyList *keys = merge->disjoint ? &merge->comparison.partition
											  : &merge->comparison.order;
	const SortKey *key = keys->first;

	if (merge->disjoint ? !merge->comparison.sorted
						: row_has_flag(row, ROW_STARTS_GROUP | ROW_UNRANKED))
		return 0;
	if (key == keys->end)
		return row->position ^ get_direction_mask(keys->later_first);
	if (!key_has_prefix(key) || row_is_null(row, &key->field))
		return 0;
	return get_key_prefix(key, get_row_datum(row, &key->field)) ^
		   get_direction_mask(key->order->ssup_reverse);
}

static inline void
advance_input(SpillFiles *spill, MergeInput *input)
{
	Size left = input->end - input->next;

	if (unlikely(left < sizeof(PackedRow) ||
				 left < get_row_size((PackedRow *) input->next)))
	{
		refill_input(spill, input);
		if (input->next == input->end)
		{
			input->row = NULL;
			return;
		}
	}
	input->row = (PackedRow *) input->next;
	input->next += get_row_size(input->row);
}

static inline int
compare_groups(const WindowKeys *window, const PackedRow *a,
			   const PackedRow *b)
{
	if (!window->sorted && a->hash != b->hash)
		return compare_key_words(a->hash, b->hash);
	return compare_rows_by_keys(&window->partition, a, b);
}

static inline bool
sorts_before(const WindowKeys *window, const PackedRow *a, const PackedRow *b)
{
	int result = compare_groups(window, a, b);

	if (result != 0)
		return result < 0;
	if (row_has_flag(a, ROW_UNRANKED))
		return row_has_flag(b, ROW_UNRANKED) && a->position < b->position;
	return row_has_flag(b, ROW_UNRANKED) || row_precedes(&window->order, a, b);
}

static pg_noinline bool
input_row_precedes(const RunMerge *merge, const PackedRow *a,
				   const PackedRow *b)
{
	if (a == NULL || b == NULL)
		return a != NULL;
	return sorts_before(&merge->comparison, a, b);
}

static inline bool
input_precedes(const RunMerge *merge, int first, int second)
{
	const MergeInput *a = &merge->inputs[first];
	const MergeInput *b = &merge->inputs[second];

	if (unlikely((a->word == b->word) | (a->word == 0) | (b->word == 0)))
		return input_row_precedes(merge, a->row, b->row);
	return a->word < b->word;
}

/* Initializes the subtree at "node", and returns its least input. */
static int
build_tree(RunMerge *merge, int node)
{
	int left;
	int right;

	if (node >= merge->ninputs)
		return node - merge->ninputs;
	left = build_tree(merge, 2 * node);
	right = build_tree(merge, 2 * node + 1);
	merge->tree[node] = input_precedes(merge, left, right) ? right : left;
	return merge->tree[node] == left ? right : left;
}

static PackedRow *
fetch_least_row(RunMerge *merge)
{
	int least = merge->tree[0];
	MergeInput *input = &merge->inputs[least];

	if (unlikely(!merge->started || input->row == NULL))
	{
		merge->started = true;
		return input->row;
	}
	advance_input(merge->spill, input);
	if (merge->ninputs == 1 || (merge->disjoint && input->row != NULL &&
								!row_has_flag(input->row, ROW_STARTS_GROUP)))
		return input->row;

	/* The comparison is unpredictable, so the swap is branch-free. */
	input->word =
		input->row == NULL ? 0 : compute_merge_word(merge, input->row);
	for (int node = (merge->ninputs + least) / 2; node > 0; node /= 2)
	{
		int other = merge->tree[node];
		int swap =
			(other ^ least) & -(int) input_precedes(merge, other, least);

		merge->tree[node] = other ^ swap;
		least ^= swap;
	}
	merge->tree[0] = least;
	return merge->inputs[least].row;
}

PackedRow *
run_merge_next(RunMerge *merge)
{
	const WindowKeys *window = merge->window;

	for (;;)
	{
		bool continues = merge->started;
		PackedRow *row = fetch_least_row(merge);

		if (row == NULL || merge->disjoint)
			return row;

		/* Boundary flags are relative to one run, so recompute them. */
		CHECK_FOR_INTERRUPTS();
		continues = continues && (!row_has_flag(row, ROW_STARTS_GROUP) ||
								  rows_equal_by_keys(&window->partition,
													 merge->previous, row));
		mark_row_boundaries(window, row, continues ? merge->previous : NULL);
		copy_padded((char *) merge->previous, (char *) row, get_row_size(row));
		if (advance_row_numbers(window, merge->numbers, row))
			return row;
	}
}

static Size
get_max_row_size(const SortedRun *runs, int nruns)
{
	Size widest = 0;

	for (int i = 0; i < nruns; i++)
		widest = Max(widest, runs[i].max_row_size);
	return widest;
}

static void
start_inputs(RunMerge *merge, const SortedRun *runs)
{
	for (int i = 0; i < merge->ninputs; i++)
	{
		MergeInput *input = &merge->inputs[i];

		input->unread = runs[i];
		input->word = 0;
		input->next = input->end = input->buffer;
		advance_input(merge->spill, input);
	}
	merge->tree[0] = build_tree(merge, 1);
	merge->started = false;
}

/*
 * Replaces "keys" with a copy that assumes byte order.  Returns true if
 * that changes any key.
 */
static bool
assume_byte_order(SortKeyList *keys, MemoryContext memory)
{
	Size count = keys->end - keys->first;
	SortKey *copy = MemoryContextAlloc(memory, count * sizeof(SortKey));
	bool differs = false;

	for (Size i = 0; i < count; i++)
	{
		copy[i] = keys->first[i];
		if (copy[i].form == NORMALIZED_BYTES && !copy[i].form_preserves_order)
			differs = copy[i].form_preserves_order = true;
	}
	keys->first = copy;
	keys->end = copy + count;
	return differs;
}

/* Returns true if merging by merge->comparison gives the correct order. */
static bool
validate_byte_order(RunMerge *merge, const SortedRun *runs)
{
	PackedRow *row;

	start_inputs(merge, runs);
	for (bool first = true; (row = fetch_least_row(merge)) != NULL;
		 first = false)
	{
		CHECK_FOR_INTERRUPTS();
		if (merge->disjoint && !row_has_flag(row, ROW_STARTS_GROUP))
			continue;
		if (!first && !sorts_before(merge->window, merge->previous, row))
			return false;
		copy_padded((char *) merge->previous, (char *) row, get_row_size(row));
	}
	return true;
}

static void
choose_comparison(RunMerge *merge, const SortedRun *runs)
{
	WindowKeys *comparison = &merge->comparison;
	bool is_speculative = false;

	if (merge->ninputs < MIN_RUNS_TO_SPECULATE)
		return;
	if (comparison->sorted)
		is_speculative |=
			assume_byte_order(&comparison->partition, merge->memory);
	if (!merge->disjoint)
		is_speculative |= assume_byte_order(&comparison->order, merge->memory);
	if (is_speculative && !validate_byte_order(merge, runs))
		*comparison = *merge->window;
}

static RunMerge *
open_runs(const WindowKeys *window, SpillFiles *spill, const SortedRun *runs,
		  int nruns, bool disjoint, Size memory)
{
	MemoryContext context = AllocSetContextCreate(
		spill->memory, "rownum merge", ALLOCSET_SMALL_SIZES);
	RunMerge *merge = MemoryContextAlloc(context, sizeof(RunMerge));
	Size bytes_per_run = Min(memory / nruns, MAX_BUFFER_SIZE);

	*merge = (RunMerge){
		.memory = context,
		.window = window,
		.comparison = *window,
		.spill = spill,
		.disjoint = disjoint,
		.ninputs = nruns,
		.inputs = MemoryContextAlloc(context, nruns * sizeof(MergeInput)),
		.tree = MemoryContextAlloc(context, nruns * sizeof(int)),
		.previous = MemoryContextAllocHuge(
			context, get_max_row_size(runs, nruns) + ROW_PADDING),
	};
	for (int i = 0; i < nruns; i++)
	{
		MergeInput *input = &merge->inputs[i];

		input->buffer_size = Max(bytes_per_run, runs[i].max_row_size);
		input->buffer =
			MemoryContextAllocHuge(context, input->buffer_size + ROW_PADDING);
	}
	choose_comparison(merge, runs);
	start_inputs(merge, runs);
	return merge;
}

RunMerge *
run_merge_begin(const WindowKeys *window, SpillFiles *spill, SortedRun *runs,
				int nruns, bool disjoint, Size memory)
{
	Size buffer_size = Max(MIN_BUFFER_SIZE, get_max_row_size(runs, nruns));
	int max_fan_in = (int) Max(Min(memory / buffer_size, (Size) nruns), 2);
	int next = 0;

	/* Merge runs into longer ones until there is a buffer for each. */
	while (nruns > max_fan_in)
	{
		int count = Min(max_fan_in, nruns - max_fan_in + 1);
		SortedRun merged = begin_sorted_run(spill);
		RunMerge *merge;
		PackedRow *row;

		if (next + count > nruns)
			next = 0;
		merge = open_runs(window, spill, runs + next, count, disjoint, memory);
		while ((row = run_merge_next(merge)) != NULL)
		{
			append_to_sorted_run(spill, &merged, row);
			CHECK_FOR_INTERRUPTS();
		}
		run_merge_end(merge);

		runs[next++] = merged;
		nruns -= count - 1;
		memmove(runs + next, runs + next + count - 1,
				(nruns - next) * sizeof(SortedRun));
	}
	return open_runs(window, spill, runs, nruns, disjoint, memory);
}

void
run_merge_end(RunMerge *merge)
{
	MemoryContextDelete(merge->memory);
}
