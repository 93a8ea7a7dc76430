/*
 * comments.h
 *	  Recognizes comment lines that could be rows.
 */
#ifndef ROWNUM_CSV_COMMENTS_H
#define ROWNUM_CSV_COMMENTS_H

#include "fdw/format/csv/layout.h"

/*
 * Returns true if "strict_comments" is set, and the finished "record" of
 * input->index is a comment that would otherwise be a row, or the first line
 * of one.
 */
extern bool is_ambiguous_comment(const FileLayout *layout,
								 const InputBuffer *input, uint32 record);

#endif /* ROWNUM_CSV_COMMENTS_H */
