/*
 * members.h
 *	  Splits the text of an array, range or row into the texts of its members.
 */
#ifndef ROWNUM_CONVERT_MEMBERS_H
#define ROWNUM_CONVERT_MEMBERS_H

/* "text" is unquoted, and valid during the call.  "type" is a base type. */
typedef void (*MemberCallback)(const char *text, Oid type, int32 typmod,
							   void *arg);

/* Returns true for an array, range, multirange or row type. */
extern bool is_container_type(Oid type);

/*
 * Calls "callback" for each member of a container that is not NULL.  Does
 * nothing for another type, and raises no error for a malformed text.  "type"
 * must not be a domain.
 */
extern void visit_members(const char *text, Oid type, MemberCallback callback,
						  void *arg);

#endif /* ROWNUM_CONVERT_MEMBERS_H */
