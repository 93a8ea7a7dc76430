/*
 * terms.h
 *	  Columns as the verifier sorts and compares them.
 *
 * In generated SQL, the source's columns are named c1, c2 and so on, by
 * attribute number.
 */
#ifndef ROWNUM_VERIFY_TERMS_H
#define ROWNUM_VERIFY_TERMS_H

#include "verify/request.h"

typedef enum VerifyTermKind
{
	TERM_PLAIN,
	TERM_UTF8_BYTES,	   /* a string, as bytea */
	TERM_UTF8_BYTES_ARRAY, /* an array of strings, as bytea[] */
	TERM_INEXACT /* the text of a result's value if its conversion is inexact;
				  * otherwise, and in the reference, NULL */
} VerifyTermKind;

/* A column of the source, in the form in which it is sorted and compared */
typedef struct VerifyTerm
{
	const char *name;
	Oid type;
	SortColumn order;
	VerifyTermKind kind;
} VerifyTerm;

/*
 * Returns the term that sorts "column", as "type", under "ordering".  COLLATE
 * and NULLS clauses in the caller's list take precedence over the ordering.
 */
extern VerifyTerm *make_key_term(Relation source, const SortColumn *column,
								 Oid type, VerifyOrdering ordering);

/*
 * Returns the term that compares column "attnum" as "type".  Strings, also
 * nested ones, compare bytewise; a type with no ordering compares as text.
 */
extern VerifyTerm *make_value_term(Relation source, AttrNumber attnum,
								   Oid type);

/* Returns the TERM_INEXACT term of column "attnum". */
extern VerifyTerm *make_inexact_term(Relation source, AttrNumber attnum);

/*
 * Returns true if equality in "key" implies equality in the column's
 * make_value_term().
 */
extern bool is_exact_term(const VerifyTerm *key);

/* Returns the term's expression over "value", a value of its column. */
extern char *write_term(const VerifyTerm *term, const char *value);

/* Returns the term's expression over its column in the relation "alias". */
extern char *write_term_column(const VerifyTerm *term, const char *alias);

/* Returns the term's ASC or DESC and NULLS clauses. */
extern char *write_term_direction(const VerifyTerm *term);

#endif /* ROWNUM_VERIFY_TERMS_H */
