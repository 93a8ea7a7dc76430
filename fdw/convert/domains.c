/*
 * domains.c
 *	  Checks a domain's constraints, and returns a violation instead of
 *	  throwing.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/builtins.h"
#include "utils/typcache.h"

#include "base/compat.h"
#include "fdw/convert/domains.h"

struct DomainChecker
{
	Oid domain;
	MemoryContext memory;
	void *cache; /* set in "memory" by the first check */
};

DomainChecker *
domain_checker_create(Oid domain)
{
	DomainChecker *checker = palloc(sizeof(DomainChecker));

	*checker = (DomainChecker){domain, CurrentMemoryContext};
	return checker;
}

#ifdef HAVE_DOMAIN_CHECK_SAFE

const char *
find_domain_violation(DomainChecker *checker, Datum value, bool isnull)
{
	ErrorSaveContext escontext = {.type = T_ErrorSaveContext,
								  .details_wanted = true};

	if (domain_check_safe(value, isnull, checker->domain, &checker->cache,
						  checker->memory, (Node *) &escontext))
		return nullptr;
	return escontext.error_data->message;
}

#else

typedef struct ConstraintCache
{
	DomainConstraintRef reference;
	ExprContext *context;
} ConstraintCache;

static ConstraintCache *
get_constraint_cache(DomainChecker *checker)
{
	if (checker->cache == nullptr)
	{
		MemoryContext caller = MemoryContextSwitchTo(checker->memory);
		ConstraintCache *cache = palloc(sizeof(ConstraintCache));

		InitDomainConstraintRef(checker->domain, &cache->reference,
								checker->memory, true);
		cache->context = CreateStandaloneExprContext();
		checker->cache = cache;
		MemoryContextSwitchTo(caller);
	}
	return checker->cache;
}

/*
 * Before PostgreSQL 17, this reimplements domain_check(), which can only
 * throw: recovery would need a subtransaction, which parallel mode forbids.
 * test/t/017_nested_values.pl compares its messages with PostgreSQL's.
 */
const char *
find_domain_violation(DomainChecker *checker, Datum value, bool isnull)
{
	ConstraintCache *cache = get_constraint_cache(checker);
	ListCell *cell;

	ResetExprContext(cache->context);
	cache->context->domainValue_datum = value;
	cache->context->domainValue_isNull = isnull;
	foreach(cell, cache->reference.constraints)
	{
		DomainConstraintState *constraint = lfirst(cell);

		if (constraint->constrainttype == DOM_CONSTRAINT_NOTNULL)
		{
			if (isnull)
				return psprintf("domain %s does not allow null values",
								format_type_be(checker->domain));
		}
		else if (!ExecCheck(constraint->check_exprstate, cache->context))
			return psprintf(
				"value for domain %s violates check constraint \"%s\"",
				format_type_be(checker->domain), constraint->name);
	}
	return nullptr;
}

#endif /* HAVE_DOMAIN_CHECK_SAFE */
