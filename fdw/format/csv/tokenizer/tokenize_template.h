/*
 * tokenize_template.h
 *	  The tokenizer, compiled once for each instruction set.
 *
 * Each step turns 64 bytes into masks, a bit a byte, and works on those.  If
 * every quote opens or closes a field, the prefix XOR of the quotes marks the
 * quoted bytes.  That is so when each quote that it takes for an opening one
 * follows a separator or, doubled, a closing one.  A block that fails this
 * test, or holds an escape character, has its quotes resolved one by one.
 *
 * COPY's text format has no quotes.  There, the byte after each backslash that
 * is not itself escaped counts as quoted.
 *
 * Multi-byte delimiters and comments make a dialect "extended".  The steps
 * for them are compiled out of the loops for other dialects.
 *
 * A kernel defines these, includes this file, and gets tokenize():
 *
 *	KERNEL_TARGET		attributes for its functions
 *	Block				64 bytes
 *	block_load()
 *	block_equal()		the mask of the bytes that equal a character
 *	block_below()		the mask of those that are less, as signed bytes
 *	prefix_xor()
 *
 * It may also define KERNEL_WRITES_INDEX, write_offsets() and write_records().
 */

#include "fdw/format/csv/tokenizer/utf8_template.h"

/* The state carried from the previous block.  Flags are in the low bit. */
typedef struct QuoteState
{
	uint64_t inside; /* all ones or all zeros */
	uint64_t after_close;
	uint64_t after_escape;
} QuoteState;

/* The tokenizer's progress, which should stay in registers */
typedef struct KernelScan
{
	size_t base;	  /* the offset of the next block */
	uint64_t nfields; /* before it */
	uint64_t nlines;
	uint32_t *edges;	/* where the ends of all fields go */
	CsvRecord *records; /* where the next record goes */
	uint64_t *escapes;
	uint64_t all_escapes;
	bool has_quotes;
	QuoteState quoting;
	uint64_t after_edge;
	uint64_t after_delimiter;
	uint64_t after_space;

	/* For an extended dialect */
	uint64_t delimiter_tail; /* the bytes of an unfinished delimiter */
	uint64_t delimiter_end;	 /* the last of them */
	uint64_t after_record;
	uint64_t after_comment;
} KernelScan;

/* The masks of the block at "bytes" */
typedef struct BlockMasks
{
	const char *bytes;
	uint32_t available;	 /* bytes from there to the end of the text */
	uint64_t delimiters; /* the last byte of each */
	uint64_t quotes;
	uint64_t newlines;
	uint64_t field_starts;
	uint64_t field_ends; /* the first byte after each field */
	uint64_t inside;	 /* quoted or escaped bytes */
	uint64_t escapes;
} BlockMasks;

/* Returns true if a delimiter, a newline or the end of the text is at "at". */
static __attribute__((cold, noinline)) bool
is_field_end(const CsvIndex *index, uint32_t at)
{
	const char *delimiter = index->dialect.delimiter;

	if (at == index->length || index->data[at] == '\n' ||
		index->data[at] == '\r')
		return true;
	while (*delimiter != '\0' && at < index->length &&
		   index->data[at] == *delimiter)
	{
		at++;
		delimiter++;
	}
	return *delimiter == '\0';
}

/*
 * "offsets" marks the bytes that follow a closing quote and do not end the
 * field.  Each is an error, unless only spaces remain in its field.
 */
KERNEL_INLINE void
check_text_after_quotes(CsvIndex *index, const char *bytes, uint64_t offsets)
{
	for (; __builtin_expect_with_probability(offsets != 0, 0, 0.9999);
		 offsets &= offsets - 1)
	{
		uint32_t start = bytes - index->data + csv_find_lowest_bit(offsets);
		uint32_t at = start;

		while (!is_field_end(index, at) && index->data[at] == ' ')
			at++;
		if (is_field_end(index, at))
			index->has_spaces_after_quotes = true;
		else if (index->text_after_quote == CSV_NO_OFFSET)
			index->text_after_quote = start;
	}
}

/*
 * The slow path: returns the quotes that open or close a field, and adds
 * the effective escape characters to *escapes.  "marks" has both
 * characters.
 */
KERNEL_INLINE uint64_t
resolve_quotes(const CsvDialect *dialect, const char *bytes,
			   uint32_t available, uint64_t marks, uint64_t field_starts,
			   QuoteState *state, uint64_t *escapes)
{
	bool doubling = dialect->escape == dialect->quote;
	bool inside = state->inside != 0;
	uint64_t may_open = field_starts | (doubling ? state->after_close : 0);
	uint64_t toggles = 0;

	marks &= ~state->after_escape;
	state->after_escape = 0;
	for (; marks != 0; marks &= marks - 1)
	{
		uint32_t at = csv_find_lowest_bit(marks);
		uint64_t bit = UINT64_C(1) << at;

		if (bytes[at] == dialect->quote)
		{
			if (!inside && (may_open & bit) == 0)
				continue;
			toggles |= bit;
			inside = !inside;
			if (doubling)
				may_open |= bit << 1;
		}
		else if (inside && at + 1 < available &&
				 (bytes[at + 1] == dialect->quote ||
				  bytes[at + 1] == dialect->escape))
		{
			*escapes |= bit;
			marks &= ~(bit << 1);
			state->after_escape = bit >> 63;
		}
	}
	return toggles;
}

#ifndef KERNEL_WRITES_INDEX
/*
 * Writes the offsets of the set "bits", followed by unused entries: a loop
 * that stopped at the last bit would be mispredicted in most blocks.
 */
KERNEL_INLINE void
write_offsets(uint32_t *out, uint32_t base, uint64_t bits)
{
	do
	{
#pragma GCC unroll 8
		for (int i = 0; i < 8; i++)
		{
			out[i] = base + csv_find_lowest_bit(bits);
			bits &= bits - 1;
			/* Packing these into a vector is slower than eight stores. */
			__asm__("" : "+r"(out));
		}
		out += 8;
	} while (bits != 0);
}

/* Likewise writes the records that follow the record ends in "ends". */
KERNEL_INLINE void
write_records(CsvRecord *out, CsvRecord base, uint64_t ends,
			  uint64_t separators, uint64_t newlines)
{
	do
	{
#pragma GCC unroll 2
		for (int i = 0; i < 2; i++)
		{
			uint64_t through_end = ends ^ (ends - 1);

			out->first_field = base.first_field +
							   __builtin_popcountll(separators & through_end);
			__asm__("" : "+r"(out));
			out->line =
				base.line + __builtin_popcountll(newlines & through_end);
			out++;
			ends &= ends - 1;
		}
	} while (ends != 0);
}
#endif

/* Marks the LFs, and the CRs that no LF follows. */
KERNEL_INLINE uint64_t
add_bare_returns(uint64_t line_feeds, uint64_t returns, const char *bytes,
				 uint32_t available)
{
	uint64_t is_line_feed_next =
		available > CSV_BLOCK_SIZE && bytes[CSV_BLOCK_SIZE] == '\n';

	return line_feeds |
		   (returns & ~(line_feeds >> 1 | is_line_feed_next << 63));
}

/*
 * Sets masks->inside and masks->escapes, and advances *state.  Returns the
 * bytes that follow a closing quote and do not end the field.
 */
KERNEL_INLINE uint64_t
find_quoted(QuoteState *state, const CsvDialect *dialect, BlockMasks *masks)
{
	const bool doubling = dialect->escape == dialect->quote;
	const uint64_t present = csv_get_present_mask(masks->available);
	uint64_t marks =
		doubling
			? 0
			: block_equal(block_load(masks->bytes), dialect->escape) & present;
	uint64_t quotes = masks->quotes;
	uint64_t inside = prefix_xor(quotes) ^ state->inside;
	uint64_t after_close = (quotes & ~inside) << 1 | state->after_close;
	uint64_t doubled = doubling ? quotes & after_close : 0;

	if (__builtin_expect(((quotes & inside & ~masks->field_starts & ~doubled) |
						  marks | (doubling ? 0 : state->after_escape)) != 0,
						 0))
	{
		quotes = resolve_quotes(dialect, masks->bytes, masks->available,
								quotes | marks, masks->field_starts, state,
								&masks->escapes);
		inside = prefix_xor(quotes) ^ state->inside;
		after_close = (quotes & ~inside) << 1 | state->after_close;
		doubled = doubling ? quotes & after_close : 0;
	}
	state->inside = -(inside >> 63);
	state->after_close = (quotes & ~inside) >> 63;
	masks->inside = inside;
	masks->escapes |= doubled;
	return after_close & ~masks->field_ends & ~doubled & present;
}

/* Marks the escaped bytes of a block in text format, and sets *escapes. */
KERNEL_INLINE uint64_t
find_escaped(KernelScan *scan, uint64_t backslashes, uint64_t *escapes)
{
	const uint64_t even_bits = UINT64_C(0x5555555555555555);
	uint64_t runs = backslashes & ~scan->quoting.after_escape;

	/* Adding a run's first bit clears the run: here, those at even offsets. */
	uint64_t even_runs = runs & ~(runs + (runs & ~(runs << 1) & even_bits));

	/* In a run, every other backslash escapes, starting with the first. */
	*escapes = (even_runs & even_bits) | (runs & ~even_runs & ~even_bits);
	return csv_shift_mask(*escapes, &scan->quoting.after_escape);
}

/* Marks the first byte of each match of "token", which may leave the block. */
KERNEL_INLINE uint64_t
match_token(const BlockMasks *masks, const char *token, uint32_t length)
{
	uint64_t matches;

	/* This also keeps the loads within CSV_PADDING. */
	if (masks->available < length)
		return 0;
	matches = csv_get_present_mask(masks->available - length + 1);
	for (uint32_t i = 0; i < length; i++)
		matches &= block_equal(block_load(masks->bytes + i), token[i]);
	return matches;
}

/* Keeps the leftmost of overlapping matches, as in "|||" for "||". */
KERNEL_INLINE uint64_t
remove_overlaps(uint64_t matches, uint32_t length)
{
	const uint64_t token_mask = (UINT64_C(1) << length) - 1;
	uint64_t kept = 0;

	while (matches != 0)
	{
		uint64_t first = matches & -matches;

		kept |= first;
		matches &= ~(first * token_mask);
	}
	return kept;
}

/*
 * Sets masks->delimiters for a multi-byte delimiter, and returns the first
 * byte of each.  None starts at an escaped byte, which masks->inside marks.
 */
KERNEL_INLINE uint64_t
find_multibyte_delimiters(KernelScan *scan, const CsvDialect *dialect,
						  BlockMasks *masks)
{
	const uint32_t extra = dialect->extra_length;
	uint64_t starts = match_token(masks, dialect->delimiter, extra + 1) &
					  ~masks->inside & ~scan->delimiter_tail;
	uint64_t tails = 0;

	for (uint32_t i = 1; i <= extra; i++)
		tails |= starts << i;
	if ((starts & tails) != 0)
		starts = remove_overlaps(starts, extra + 1);
	masks->delimiters = starts << extra | scan->delimiter_end;
	scan->delimiter_end = starts >> (CSV_BLOCK_SIZE - extra);
	scan->delimiter_tail =
		2 * scan->delimiter_end - (scan->delimiter_end != 0);
	return starts;
}

/* Marks the bytes from the one bit of "start" to before the next newline. */
KERNEL_INLINE uint64_t
mark_rest_of_line(uint64_t start, uint64_t newlines)
{
	uint64_t later = newlines & -start;

	return (later & -later) - start;
}

/* Returns the quoted or escaped bytes, given the earlier "comments". */
KERNEL_INLINE uint64_t
preview_inside(const KernelScan *scan, const CsvDialect *dialect,
			   BlockMasks masks, uint64_t comments)
{
	QuoteState state = scan->quoting;

	if (dialect->quote == '\0')
		return masks.inside & ~(comments << 1);
	masks.quotes &= ~comments;
	find_quoted(&state, dialect, &masks);
	return masks.inside;
}

/*
 * Removes the bytes of comment lines from the masks.  Whether a line starts a
 * record depends on the comments before it, so they are resolved in order.
 */
KERNEL_INLINE void
mask_comments(KernelScan *scan, const CsvDialect *dialect, BlockMasks *masks)
{
	uint64_t comments =
		mark_rest_of_line(scan->after_comment, masks->newlines);
	uint64_t starts =
		(masks->newlines << 1 | scan->after_record) &
		match_token(masks, dialect->comment, dialect->comment_length);

	for (; starts != 0; starts &= starts - 1)
	{
		uint64_t start = starts & -starts;

		if ((preview_inside(scan, dialect, *masks, comments) & start >> 1) ==
			0)
			comments |= mark_rest_of_line(start, masks->newlines);
	}
	masks->delimiters &= ~comments;
	masks->quotes &= ~comments;
	masks->escapes &= ~comments;
	masks->inside &= ~(comments << 1);
	scan->after_comment = comments >> 63;
	scan->quoting.after_escape &= ~scan->after_comment;
}

/*
 * Returns the masks of the next block, with no quote resolved yet.  See
 * scan_block() for the flags.
 */
KERNEL_INLINE BlockMasks
classify_block(KernelScan *scan, const CsvText *text,
			   const CsvDialect *dialect, bool is_inner, bool is_unquoted,
			   bool is_extended)
{
	const char *bytes = text->data + scan->base;
	const uint32_t available =
		is_inner ? UINT32_MAX : text->length - scan->base;
	const uint64_t present = csv_get_present_mask(available);
	const Block block = block_load(bytes);
	BlockMasks masks = {
		.bytes = bytes,
		.available = available,
		.delimiters = block_equal(block, dialect->delimiter[0]) & present,
		.quotes = block_equal(block, dialect->quote) & present,
		.newlines = block_equal(block, '\n') & present,
	};
	uint64_t returns = block_equal(block, '\r') & present;
	uint64_t delimiter_starts = masks.delimiters;

	if (is_unquoted && csv_is_text_format(dialect))
		masks.inside = find_escaped(scan, block_equal(block, '\\') & present,
									&masks.escapes);
	if (is_extended && dialect->extra_length > 0)
		delimiter_starts = find_multibyte_delimiters(scan, dialect, &masks);
	masks.field_ends = delimiter_starts | masks.newlines | returns;
	masks.field_starts = csv_shift_mask(
		masks.delimiters | masks.newlines | returns, &scan->after_edge);

	/* A CR that the text ends on may be half of a CRLF. */
	if (available <= CSV_BLOCK_SIZE && !text->is_final)
		returns &= present >> 1;
	if (returns != 0)
		masks.newlines =
			add_bare_returns(masks.newlines, returns, bytes, available);

	if (dialect->spaced)
		masks.field_starts |= csv_shift_mask(
			csv_shift_mask(masks.delimiters, &scan->after_delimiter) &
				block_equal(block, ' '),
			&scan->after_space);
	if (is_extended && dialect->comment_length > 0)
		mask_comments(scan, dialect, &masks);
	return masks;
}

/*
 * Indexes the next block, and returns true if tokenizing must continue.
 * "is_inner" means that the block is near neither the limit nor the end of
 * the text.  "is_unquoted" is true if the dialect has no quote.  "is_extended"
 * may be false only if it has a one-byte delimiter and no comments.
 */
KERNEL_INLINE bool
scan_block(KernelScan *scan, const CsvText *text, const CsvDialect *dialect,
		   bool is_inner, bool is_unquoted, bool is_extended, CsvIndex *index)
{
	const size_t base = scan->base;
	BlockMasks masks = classify_block(scan, text, dialect, is_inner,
									  is_unquoted, is_extended);
	const uint64_t newlines = masks.newlines;
	uint64_t record_ends;
	uint64_t separators;

	if (!is_unquoted && (scan->has_quotes || masks.quotes != 0))
	{
		/* After the first quote, always take this branch: it is predictable.
		 */
		scan->has_quotes = true;
		check_text_after_quotes(index, masks.bytes,
								find_quoted(&scan->quoting, dialect, &masks));
	}
	*scan->escapes++ = masks.escapes;
	scan->all_escapes |= masks.escapes;

	record_ends = newlines & ~masks.inside;
	separators = (masks.delimiters | newlines) & ~masks.inside;
	if (is_extended)
		scan->after_record = record_ends >> 63;
	if (!is_inner && base + CSV_BLOCK_SIZE >= text->limit)
	{
		uint32_t early = text->limit > base ? text->limit - 1 - base : 0;
		uint64_t late_ends = record_ends >> early << early;
		uint64_t kept_mask = late_ends ^ (late_ends - 1);

		record_ends &= kept_mask;
		separators &= kept_mask;
		if (late_ends != 0)
			index->stop = CSV_DONE;
		else if (scan->nfields > csv_get_field_capacity(text))
			index->stop = CSV_TOO_MANY_FIELDS;
	}

	write_offsets(scan->edges + scan->nfields, base, separators);
	write_records(scan->records, (CsvRecord) {scan->nfields, scan->nlines},
				  record_ends, separators, newlines);
	scan->records += __builtin_popcountll(record_ends);
	scan->nfields += __builtin_popcountll(separators);
	scan->nlines += __builtin_popcountll(newlines);
	scan->base += CSV_BLOCK_SIZE;

	/* The last block is never full, so it detects truncated input. */
	return masks.available >= CSV_BLOCK_SIZE && index->stop == CSV_NEEDS_MORE;
}

/* Fills an index that csv_tokenize() has laid out. */
static KERNEL_TARGET void
tokenize(const CsvText *input, CsvIndex *index)
{
	/* Local copies, which no store can alias */
	const CsvText text = *input;
	const CsvDialect dialect = index->dialect;
	const uint32_t nearest =
		text.limit < text.length ? text.limit : text.length;
	const bool is_extended =
		dialect.extra_length > 0 || dialect.comment_length > 0;

	/* match_token() reads past its block, so it needs the text's length. */
	const uint32_t inner_end = nearest > CSV_BLOCK_SIZE && !is_extended
								   ? nearest - CSV_BLOCK_SIZE
								   : 0;
	const bool is_unquoted = dialect.quote == '\0';
	KernelScan scan = {.edges = index->edges + 1,
					   .records = index->records + 1,
					   .escapes = index->escapes,
					   .after_edge = 1,
					   .after_record = 1};

	/* Each loop is specialized for its dialect at compile time. */
	if (csv_is_text_format(&dialect))
	{
		const CsvDialect copy_text = {.delimiter = {dialect.delimiter[0]},
									  .escape = '\\'};

		while (scan.base < inner_end)
			scan_block(&scan, &text, &copy_text, true, true, false, index);
	}
	else if (is_unquoted)
	{
		while (scan.base < inner_end)
			scan_block(&scan, &text, &dialect, true, true, false, index);
	}
	else if (dialect.escape == dialect.quote && !dialect.spaced)
	{
		const CsvDialect standard = {.delimiter = {dialect.delimiter[0]},
									 .quote = dialect.quote,
									 .escape = dialect.quote};

		while (scan.base < inner_end && !scan.has_quotes)
			scan_block(&scan, &text, &standard, true, false, false, index);
		while (scan.base < inner_end && scan.has_quotes)
			scan_block(&scan, &text, &standard, true, false, false, index);
	}
	while (scan.base < inner_end)
		scan_block(&scan, &text, &dialect, true, false, false, index);
	while (scan_block(&scan, &text, &index->dialect, false, is_unquoted,
					  is_extended, index))
		continue;

	if (index->stop == CSV_NEEDS_MORE && text.is_final)
	{
		index->stop = scan.quoting.inside != 0 ? CSV_UNCLOSED_QUOTE : CSV_DONE;

		/* The end of the file terminates the last record. */
		if (index->stop == CSV_DONE &&
			index->edges[scan.records[-1].first_field] + 1 < text.length)
		{
			scan.edges[scan.nfields++] = text.length;
			*scan.records++ = (CsvRecord) {scan.nfields, scan.nlines};
		}
	}
	index->nfields = scan.nfields;
	index->nrecords = scan.records - index->records - 1;
	index->has_quotes = scan.has_quotes;
	index->has_escapes = scan.all_escapes != 0;
	index->invalid_byte = check_encoding(
		text.data, scan.base < text.length ? scan.base : text.length);
}
