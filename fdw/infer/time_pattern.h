/*
 * time_pattern.h
 *	  Recognizes texts that resemble a date or a time, valid or not.
 */
#ifndef ROWNUM_INFER_TIME_PATTERN_H
#define ROWNUM_INFER_TIME_PATTERN_H

/*
 * Returns true if "value" starts with a date and a time, or is a time of day
 * or a date with a month name.  Too slow to call for each row.
 */
extern bool matches_time_pattern(const char *value);

#endif /* ROWNUM_INFER_TIME_PATTERN_H */
