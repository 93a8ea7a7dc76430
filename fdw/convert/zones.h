/*
 * zones.h
 *	  Rejects time zones whose meaning is ambiguous.
 */
#ifndef ROWNUM_CONVERT_ZONES_H
#define ROWNUM_CONVERT_ZONES_H

#include "nodes/nodes.h"

/*
 * Returns true unless "field", a lower-case token that ParseDateTime() found
 * in "text", is an ambiguous time zone.  Reports that to "escontext".
 */
extern bool check_zone_field(const char *field, const char *text,
							 Node *escontext);

/*
 * Returns true if "name" is an upper-case abbreviation such as CET, or a name
 * such as Europe/Paris, that check_zone_field() and the input functions
 * accept.
 */
extern bool is_unambiguous_zone_name(const char *name, uint32 length);

#endif /* ROWNUM_CONVERT_ZONES_H */
