/*
 * column_pairing.h
 *	  Pairs the columns of a batch with those of its target.
 */
#ifndef ROWNUM_BASE_COLUMN_PAIRING_H
#define ROWNUM_BASE_COLUMN_PAIRING_H

#include "nodes/pg_list.h"
#include "utils/relcache.h"

typedef struct ColumnPairing ColumnPairing;

/*
 * Pairs columns by exact name, and the rest as header names pair.  Raises an
 * error where a column has two candidates.  The relations must stay open while
 * the result is in use.
 */
extern ColumnPairing *pair_columns(Relation target, Relation batch);

/* These return InvalidAttrNumber for a column that is not paired. */
extern AttrNumber get_paired_batch_column(const ColumnPairing *pairing,
										  AttrNumber target_attnum);
extern AttrNumber get_paired_target_column(const ColumnPairing *pairing,
										   AttrNumber batch_attnum);

/*
 * Returns the unpaired target column that a batch column with this header text
 * would pair with, or InvalidAttrNumber.
 */
extern AttrNumber find_unpaired_target_column(const ColumnPairing *pairing,
											  const char *header_text);

/*
 * Parses argument "key", whose names may be either relation's.  Returns
 * attribute numbers of the target, all paired and without duplicates.
 */
extern List *parse_merge_key(const ColumnPairing *pairing, const char *text);

/*
 * Parses argument "latest_by" likewise.  Returns attribute numbers of the
 * batch, without duplicates and without the columns of "key", a result of
 * parse_merge_key().  The result is NIL, as for a NULL text, exactly if input
 * order decides.
 */
extern List *parse_merge_latest_by(const ColumnPairing *pairing,
								   const char *text, List *key);

#endif /* ROWNUM_BASE_COLUMN_PAIRING_H */
