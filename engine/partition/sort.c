/*
 * sort.c
 *	  Sorts rows in memory.
 *
 * Rows are radix sorted by one normalized key, a word at a time, and ties
 * proceed to the next word or key.  If the normalized key only
 * approximates the order, as bytes do for collated text, a merge sort with
 * the type's comparator follows.  If the approximation was exact, as is
 * usual for identifiers, that takes one comparison per row instead of log
 * n.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "engine/partition/sort.h"

/* Insertion sort is faster up to these counts. */
#define WORD_INSERTION_LIMIT 24
#define COMPARISON_INSERTION_LIMIT 5

/*
 * Counters fit on the stack, and in the cache, up to these radix widths.
 */
#define STACK_RADIX_BITS 8
#define MAX_RADIX_BITS 15

/* A string's word holds 7 bytes and its remaining length, capped at 8. */
#define BYTES_PER_WORD 7
#define MORE_BYTES 8

/* Strings still tied after this many words are compared instead. */
#define MAX_STRING_WORDS 16

static inline void
insertion_sort_by_word(SortEntry *entries, Size count)
{
	for (Size i = 1; i < count; i++)
	{
		SortEntry entry = entries[i];
		Size to = i;

		for (; to > 0 && entries[to - 1].word > entry.word; to--)
			entries[to] = entries[to - 1];
		entries[to] = entry;
	}
}

/* One stable counting pass on the highest bits that vary, then recursion */
static void
radix_sort(SortEntry *entries, Size count, SortEntry *scratch)
{
	uint32 stack_ends[1 << STACK_RADIX_BITS];
	uint32 *ends = stack_ends;
	uint64 least = entries[0].word;
	uint64 greatest = least;
	bool ordered = true;
	int bits = Min(pg_leftmost_one_pos64(count) + 1, MAX_RADIX_BITS);
	int shift;
	Size nbuckets;
	Size start = 0;

	for (Size i = 1; i < count; i++)
	{
		ordered &= entries[i].word >= greatest;
		least = Min(least, entries[i].word);
		greatest = Max(greatest, entries[i].word);
	}
	if (ordered)
		return;
	shift = Max(pg_leftmost_one_pos64(greatest - least) + 1 - bits, 0);
	nbuckets = ((greatest - least) >> shift) + 1;
	if (nbuckets > lengthof(stack_ends))
		ends = palloc(nbuckets * sizeof(uint32));

	CHECK_FOR_INTERRUPTS();
	memset(ends, 0, nbuckets * sizeof(uint32));
	for (Size i = 0; i < count; i++)
	{
		scratch[i] = entries[i];
		ends[(entries[i].word - least) >> shift]++;
		CHECK_FOR_INTERRUPTS();
	}
	for (Size bucket = 0; bucket < nbuckets; bucket++)
	{
		Size size = ends[bucket];

		ends[bucket] = start;
		start += size;
	}
	for (Size i = 0; i < count; i++)
	{
		entries[ends[(scratch[i].word - least) >> shift]++] = scratch[i];
		CHECK_FOR_INTERRUPTS();
	}

	/* Adjacent small buckets share an insertion sort, to save branches. */
	if (shift > 0)
	{
		Size unsorted = 0;

		start = 0;
		for (Size bucket = 0; bucket < nbuckets; start = ends[bucket++])
		{
			if (ends[bucket] - start <= WORD_INSERTION_LIMIT)
				continue;
			insertion_sort_by_word(entries + unsorted, start - unsorted);
			radix_sort(entries + start, ends[bucket] - start, scratch);
			unsorted = ends[bucket];
		}
		insertion_sort_by_word(entries + unsorted, count - unsorted);
	}
	if (ends != stack_ends)
		pfree(ends);
}

void
sort_by_word(SortEntry *entries, Size count, SortEntry *scratch)
{
	Assert(count <= PG_UINT32_MAX);
	if (count <= WORD_INSERTION_LIMIT)
		insertion_sort_by_word(entries, count);
	else
		radix_sort(entries, count, scratch);
}

static void
merge_sort(SortEntry *entries, Size count, SortEntry *scratch,
		   const SortKeyList *keys)
{
	Size half = count / 2;
	Size left = 0;
	Size right = half;
	SortEntry *next = entries;

	CHECK_FOR_INTERRUPTS();
	if (count <= COMPARISON_INSERTION_LIMIT)
	{
		for (Size i = 1; i < count; i++)
			for (SortEntry *at = &entries[i];
				 at > entries && row_precedes(keys, at->row, at[-1].row); at--)
				swap_sort_entries(at, at - 1);
		return;
	}

	merge_sort(entries, half, scratch, keys);
	merge_sort(entries + half, count - half, scratch, keys);
	if (row_precedes(keys, entries[half - 1].row, entries[half].row))
		return;
	memcpy(scratch, entries, half * sizeof(SortEntry));
	while (left < half && right < count)
	{
		CHECK_FOR_INTERRUPTS();
		if (row_precedes(keys, entries[right].row, scratch[left].row))
			*next++ = entries[right++];
		else
			*next++ = scratch[left++];
	}
	memcpy(next, scratch + left, (half - left) * sizeof(SortEntry));
}

static inline SortKeyList
skip_first_key(SortKeyList keys)
{
	keys.first++;
	return keys;
}

static void
sort_by_position(SortEntry *entries, Size count, SortEntry *scratch,
				 bool later_first)
{
	for (Size i = 0; i < count; i++)
	{
		entries[i].word =
			entries[i].row->position ^ get_direction_mask(later_first);
		CHECK_FOR_INTERRUPTS();
	}
	sort_by_word(entries, count, scratch);
}

/*
 * On entry, each word is the Datum of the first key, which normalizes to a
 * word.
 */
static void
sort_words(SortEntry *entries, Size count, SortEntry *scratch,
		   SortKeyList keys)
{
	const SortKey *key = keys.first;
	uint64 direction = get_direction_mask(key->order->ssup_reverse);
	Size tied;

	for (Size i = 0; i < count; i++)
	{
		entries[i].word = normalize_to_word(key, entries[i].word) ^ direction;
		CHECK_FOR_INTERRUPTS();
	}
	sort_by_word(entries, count, scratch);
	for (Size i = 0; i < count; i += tied)
	{
		tied = count_equal_words(entries + i, count - i);
		if (tied > 1)
			sort_by_keys(entries + i, tied, scratch, skip_first_key(keys));
	}
}

/*
 * On entry, each word is the Datum of the first key, which normalizes to
 * bytes.  The first "depth" bytes are equal, after "nwords" passes.
 */
static void
sort_strings(SortEntry *entries, Size count, SortEntry *scratch,
			 SortKeyList keys, Size depth, int nwords)
{
	const SortKey *key = keys.first;
	uint64 direction = get_direction_mask(key->order->ssup_reverse);
	PaddedBytes first = get_key_bytes(key, entries[0].word);
	Size shared = first.length - depth;
	Size tied;

	for (Size i = 1; i < count && shared > 0; i++)
	{
		PaddedBytes bytes = get_key_bytes(key, entries[i].word);

		shared = count_common_bytes(first.data + depth, bytes.data + depth,
									Min(shared, bytes.length - depth));
		CHECK_FOR_INTERRUPTS();
	}
	depth += shared;
	for (Size i = 0; i < count; i++)
	{
		PaddedBytes bytes = get_key_bytes(key, entries[i].word);
		Size left = Min(bytes.length - depth, MORE_BYTES);

		entries[i].word =
			(load_prefix_word(bytes.data + depth, Min(left, BYTES_PER_WORD)) |
			 left) ^
			direction;
		CHECK_FOR_INTERRUPTS();
	}
	sort_by_word(entries, count, scratch);

	for (SortEntry *ties = entries; ties < entries + count; ties += tied)
	{
		tied = count_equal_words(ties, entries + count - ties);
		if (tied == 1)
			continue;
		if ((uint8) (ties->word ^ direction) != MORE_BYTES)
			sort_by_keys(ties, tied, scratch, skip_first_key(keys));
		else if (nwords == MAX_STRING_WORDS)
			merge_sort(ties, tied, scratch, &keys);
		else
		{
			for (Size i = 0; i < tied; i++)
			{
				ties[i].word = get_row_datum(ties[i].row, &key->field);
				CHECK_FOR_INTERRUPTS();
			}
			sort_strings(ties, tied, scratch, keys, depth + BYTES_PER_WORD,
						 nwords + 1);
		}
	}
}

/* Sorts by the first normalized key, and breaks ties by the later keys. */
static void
sort_by_normalized_key(SortEntry *entries, Size count, SortEntry *scratch,
					   SortKeyList keys)
{
	const SortKey *key = keys.first;
	bool nulls_first = key->order->ssup_nulls_first;
	Size nfirst = 0;
	Size nvalues;
	SortEntry *values;

	for (Size i = 0; i < count; i++)
	{
		entries[i].word = get_row_datum(entries[i].row, &key->field);
		if (row_is_null(entries[i].row, &key->field) == nulls_first)
		{
			if (nfirst < i)
				swap_sort_entries(&entries[nfirst], &entries[i]);
			nfirst++;
		}
		CHECK_FOR_INTERRUPTS();
	}
	values = nulls_first ? entries + nfirst : entries;
	nvalues = nulls_first ? count - nfirst : nfirst;
	if (nvalues < count)
		sort_by_keys(nulls_first ? entries : entries + nvalues,
					 count - nvalues, scratch, skip_first_key(keys));
	if (nvalues < 2)
		return;

	if (key->form == NORMALIZED_BYTES)
		sort_strings(values, nvalues, scratch, keys, 0, 0);
	else
		sort_words(values, nvalues, scratch, keys);
	if (!key->form_preserves_order)
		merge_sort(values, nvalues, scratch, &keys);
}

void
sort_by_keys(SortEntry *entries, Size count, SortEntry *scratch,
			 SortKeyList keys)
{
	if (count < 2)
		return;
	if (keys.first == keys.end)
		sort_by_position(entries, count, scratch, keys.later_first);
	else if (keys.first->form == NORMALIZED_NONE || count == 2)
		merge_sort(entries, count, scratch, &keys);
	else
	{
		check_stack_depth();
		sort_by_normalized_key(entries, count, scratch, keys);
	}
}
