/*
 * file_order.c
 *	  Compares file paths, for the table option "file_order".
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/file_order.h"

int
compare_paths_bytewise(const char *left, size_t left_length, const char *right,
					   size_t right_length)
{
	int order = memcmp(left, right, Min(left_length, right_length));

	if (order != 0)
		return order;
	return (left_length > right_length) - (left_length < right_length);
}

static bool
is_at_digit(const char *next, const char *end)
{
	return next < end && *next >= '0' && *next <= '9';
}

/* Moves *next past a digit run.  Returns its length without leading zeros. */
static size_t
skip_digit_run(const char **next, const char *end)
{
	size_t length = 0;

	for (; is_at_digit(*next, end); ++*next)
		length += length > 0 || **next != '0';
	return length;
}

/*
 * The order is transitive because the digits are adjacent in ASCII: any other
 * byte sorts before all numbers or after all of them.
 */
int
compare_paths_naturally(const char *left, size_t left_length,
						const char *right, size_t right_length)
{
	const char *a = left;
	const char *b = right;
	const char *a_end = left + left_length;
	const char *b_end = right + right_length;

	while (a < a_end && b < b_end)
	{
		int order;

		if (is_at_digit(a, a_end) && is_at_digit(b, b_end))
		{
			size_t a_digits = skip_digit_run(&a, a_end);
			size_t b_digits = skip_digit_run(&b, b_end);

			if (a_digits != b_digits)
				return a_digits < b_digits ? -1 : 1;
			order = memcmp(a - a_digits, b - b_digits, a_digits);
		}
		else
			order = (uint8) *a++ - (uint8) *b++;
		if (order != 0)
			return order;
	}
	if (a < a_end || b < b_end)
		return a < a_end ? 1 : -1;
	return compare_paths_bytewise(left, left_length, right, right_length);
}

static int
compare_path_cells(const ListCell *left, const ListCell *right)
{
	CHECK_FOR_INTERRUPTS();
	return strcmp(lfirst(left), lfirst(right));
}

/* Two total orders agree if they agree on all neighbors in one of them. */
void
require_unambiguous_path_order(const List *paths)
{
	List *sorted = list_copy(paths);

	list_sort(sorted, compare_path_cells);
	for (int i = 1; i < list_length(sorted); i++)
	{
		const char *first = list_nth(sorted, i - 1);
		const char *second = list_nth(sorted, i);

		CHECK_FOR_INTERRUPTS();
		if (compare_paths_naturally(first, strlen(first), second,
									strlen(second)) > 0)
			ereport(
				ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("order of files \"%s\" and \"%s\" is ambiguous", first,
					   second),
				errdetail(
					"File order decides which row is the latest, and these paths sort differently as bytes and as numbers."),
				errhint(
					"Set the foreign table's option \"file_order\" to 'natural', 'path' or 'modified'."));
	}
	list_free(sorted);
}
