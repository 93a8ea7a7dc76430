/*
 * utf8_template.h
 *	  Finds the first byte that is NUL or invalid UTF-8.
 *
 * This is part of tokenize_template.h.  A kernel with byte table lookups
 * first includes utf8_lookup_template.h, which skips valid text faster but
 * cannot locate an error.
 */

typedef struct Utf8State
{
	uint64_t continuations; /* those that the block must begin with */
	uint64_t after_e0;
	uint64_t after_ed;
	uint64_t after_f0;
	uint64_t after_f4;
	uint16_t recent; /* for was_recently_set() */
	uint16_t recent_long;
} Utf8State;

/*
 * Returns true if "now" was nonzero in any of the last 16 blocks.  If it
 * alternates, a redundant check costs less than a mispredicted branch.
 */
KERNEL_INLINE bool
was_recently_set(uint64_t now, uint16_t *history)
{
	*history = *history << 1 | (now != 0);
	return *history != 0;
}

/* Marks NULs, and bytes that break the rules of RFC 3629. */
KERNEL_INLINE uint64_t
find_invalid_bytes(Block block, uint64_t present, Utf8State *state)
{
	uint64_t high = block_below(block, 0) & present;
	uint64_t continuations = block_below(block, (int8_t) 0xC0) & present;
	uint64_t leads = high & ~block_below(block, (int8_t) 0xC2);
	uint64_t leads3 = high & ~block_below(block, (int8_t) 0xE0);
	uint64_t expected = state->continuations | leads << 1;
	uint64_t invalid =
		(block_below(block, 1) & present) ^ continuations ^ leads;
	uint64_t carry = leads >> 63;

	if (was_recently_set(leads3, &state->recent_long))
	{
		uint64_t leads4 = high & ~block_below(block, (int8_t) 0xF0);
		uint64_t below_a0 = block_below(block, (int8_t) 0xA0);

		expected |= leads3 << 2 | leads4 << 3;
		carry |= leads3 >> 62 | leads4 >> 61;

		/* Overlong forms, surrogates, and code points past U+10FFFF */
		invalid |=
			csv_shift_mask(block_equal(block, (char) 0xE0), &state->after_e0) &
			below_a0;
		invalid |=
			csv_shift_mask(block_equal(block, (char) 0xED), &state->after_ed) &
			~below_a0;
		if ((leads4 | state->after_f0 | state->after_f4) != 0)
		{
			uint64_t below_90 = block_below(block, (int8_t) 0x90);
			uint64_t f0 = block_equal(block, (char) 0xF0);
			uint64_t f4 = block_equal(block, (char) 0xF4);

			invalid |= csv_shift_mask(f0, &state->after_f0) & below_90;
			invalid |= csv_shift_mask(f4, &state->after_f4) & ~below_90;
			invalid |= high & ~block_below(block, (int8_t) 0xF5);
		}
	}
	state->continuations = carry;
	return invalid | (expected ^ continuations);
}

/* Returns the offset of the first invalid byte, or CSV_NO_OFFSET. */
static KERNEL_TARGET uint32_t
find_first_invalid_byte(const char *data, uint32_t start, uint32_t end)
{
	Utf8State state = {};

	/* The last block is never full, so it detects a truncated character. */
	for (uint32_t base = start; base <= end; base += CSV_BLOCK_SIZE)
	{
		const Block block = block_load(data + base);
		uint64_t invalid;

		if (!was_recently_set(block_below(block, 1), &state.recent))
			continue;
		invalid = find_invalid_bytes(block, csv_get_present_mask(end - base),
									 &state);
		if (invalid != 0)
			return base + csv_find_lowest_bit(invalid);
	}
	return CSV_NO_OFFSET;
}

KERNEL_INLINE uint32_t
check_encoding(const char *data, uint32_t length)
{
	uint32_t start = 0;

#ifdef KERNEL_SKIPS_VALID_TEXT
	if (length > CSV_BLOCK_SIZE)
	{
		/* skip_valid_text() reads backwards, so check the start here. */
		uint32_t first = find_first_invalid_byte(data, 0, CSV_BLOCK_SIZE - 1);

		if (first < LOOK_BACK)
			return first;
		start = skip_valid_text(data, length);
	}
#endif
	return find_first_invalid_byte(data, start, length);
}
