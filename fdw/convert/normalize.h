/*
 * normalize.h
 *	  Rewrites numbers and dates in the text formats that the fast paths
 *	  accept.
 */
#ifndef ROWNUM_CONVERT_NORMALIZE_H
#define ROWNUM_CONVERT_NORMALIZE_H

/* Longer texts are left to the input functions. */
#define MAX_NORMALIZABLE_LENGTH 64

/* Buffer size for a normalized text, which can grow, and its padding */
#define NORMALIZED_TEXT_SIZE 128

static inline bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Returns the number of consecutive digits at "text", before "end". */
static inline uint32
count_digits(const char *text, const char *end)
{
	const char *next = text;

	while (next < end && is_digit(*next))
		next++;
	return next - text;
}

/* Removes leading and trailing spaces and tabs. */
static inline void
trim_blanks(const char **text, uint32 *length)
{
	for (; *length > 0 && (**text == ' ' || **text == '\t'); --*length)
		++*text;
	while (*length > 0 &&
		   ((*text)[*length - 1] == ' ' || (*text)[*length - 1] == '\t'))
		--*length;
}

/*
 * Copies a number to "out" without the separator "thousands", and returns the
 * new length.  Returns 0 if it has no separator, or a misplaced one.
 */
extern uint32 remove_thousands_separators(const char *text, uint32 length,
										  const char *thousands, char *out);

/*
 * Writes a date and optional time to "out", for try_parse_timestamp() to
 * validate and parse.  Returns the new length, or 0 for an unrecognized
 * format.  Sets *has_short_year if the year has two digits.
 */
extern uint32 normalize_date(const char *text, uint32 length, char *out,
							 bool *has_short_year);

#endif /* ROWNUM_CONVERT_NORMALIZE_H */
