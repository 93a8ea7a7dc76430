/*
 * domains.h
 *	  Checks a domain's constraints, and returns a violation instead of
 *	  throwing.
 */
#ifndef ROWNUM_CONVERT_DOMAINS_H
#define ROWNUM_CONVERT_DOMAINS_H

typedef struct DomainChecker DomainChecker;

/* Creates a checker for "domain" in the current memory context. */
extern DomainChecker *domain_checker_create(Oid domain);

/*
 * Returns the message for the first constraint that "value" violates, in the
 * current memory context, or nullptr.  An error inside a CHECK expression is
 * thrown.
 */
extern const char *find_domain_violation(DomainChecker *checker, Datum value,
										 bool isnull);

#endif /* ROWNUM_CONVERT_DOMAINS_H */
