/*
 * second_header.h
 *	  Detects a row of units or descriptions below the header.
 */
#ifndef ROWNUM_INFER_SECOND_HEADER_H
#define ROWNUM_INFER_SECOND_HEADER_H

#include "fdw/infer/table_profile.h"

/*
 * Sets the option "second_header" in "profile", and scans again, if the first
 * row is one.  If it could also be data, throws if "can_ask" is true.
 */
extern void detect_second_header(const ForeignServer *server, bool can_ask,
								 TableProfile *profile);

#endif /* ROWNUM_INFER_SECOND_HEADER_H */
