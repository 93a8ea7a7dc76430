/*
 * numbering.h
 *	  Computes row_number, rank and dense_rank over sorted groups.
 *
 * Numbering is inline and below the group sort, which applies the top-N
 * limit.
 */
#ifndef ROWNUM_WINDOW_NUMBERING_H
#define ROWNUM_WINDOW_NUMBERING_H

#include "engine/core/compare.h"
#include "engine/window/window.h"

/*
 * Sets the ROW_STARTS_* flags of "row".  A NULL "previous" starts a group.
 */
static inline void
mark_row_boundaries(const WindowKeys *window, PackedRow *row,
					const PackedRow *previous)
{
	row->size_and_flags &= ~(ROW_STARTS_GROUP | ROW_STARTS_PEERS);
	if (previous == NULL)
		row->size_and_flags |= ROW_STARTS_GROUP | ROW_STARTS_PEERS;
	else if (window->find_peers &&
			 !rows_equal_by_keys(&window->order, previous, row))
		row->size_and_flags |= ROW_STARTS_PEERS;
}

/*
 * Advances "numbers" to a marked row.  Returns true if the row is unranked
 * or within window->top.
 */
static inline bool
advance_row_numbers(const WindowKeys *window, int64 *numbers,
					const PackedRow *row)
{
	int64 in_group = row_has_flag(row, ROW_STARTS_GROUP) ? 0 : -1;

	/* Use masks, as the end of a small group is unpredictable. */
	numbers[RANKING_ROW_NUMBER] = (numbers[RANKING_ROW_NUMBER] & in_group) + 1;
	if (window->find_peers && row_has_flag(row, ROW_STARTS_PEERS))
	{
		numbers[RANKING_RANK] = numbers[RANKING_ROW_NUMBER];
		numbers[RANKING_DENSE_RANK] =
			(numbers[RANKING_DENSE_RANK] & in_group) + 1;
	}
	return row_has_flag(row, ROW_UNRANKED) ||
		   numbers[window->top_by] <= window->top;
}

#endif /* ROWNUM_WINDOW_NUMBERING_H */
