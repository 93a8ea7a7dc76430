/*
 * position.h
 *	  Encoding of row positions.
 *
 * A position is a uint64 that identifies an input row and increases in input
 * order.  For a row from a file, it holds the file's index in the file list
 * and the line on which the row starts.  Readers leave the top bit clear, for
 * their callers' use.
 */
#ifndef ROWNUM_BASE_POSITION_H
#define ROWNUM_BASE_POSITION_H

#define POSITION_LINE_BITS 40
#define POSITION_MAKE(file, line)                                             \
	(((uint64) (file) << POSITION_LINE_BITS) | (uint64) (line))
#define POSITION_FILE(position) ((int) ((position) >> POSITION_LINE_BITS))
#define POSITION_LINE(position)                                               \
	((int64) ((position) & ((UINT64CONST(1) << POSITION_LINE_BITS) - 1)))

#endif /* ROWNUM_BASE_POSITION_H */
