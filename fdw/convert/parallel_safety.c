/*
 * parallel_safety.c
 *	  Determines whether parallel workers may call a type's input function.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/execnodes.h"
#include "optimizer/clauses.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "fdw/convert/parallel_safety.h"

static bool
constraints_are_parallel_safe(Oid domain)
{
	/* The type cache points to this until the memory context is reset. */
	DomainConstraintRef *reference = palloc(sizeof(DomainConstraintRef));
	Query *checks = makeNode(Query);
	ListCell *cell;

	InitDomainConstraintRef(domain, reference, CurrentMemoryContext, false);
	foreach(cell, reference->constraints)
		checks->targetList =
			lappend(checks->targetList,
					lfirst_node(DomainConstraintState, cell)->check_expr);
	return max_parallel_hazard(checks) == PROPARALLEL_SAFE;
}

static bool
fields_are_parallel_safe(Oid composite)
{
	TupleDesc fields = lookup_rowtype_tupdesc(composite, -1);
	bool safe = true;

	for (int i = 0; safe && i < fields->natts; i++)
		safe = TupleDescAttr(fields, i)->attisdropped ||
			   input_is_parallel_safe(TupleDescAttr(fields, i)->atttypid);
	ReleaseTupleDesc(fields);
	return safe;
}

bool
input_is_parallel_safe(Oid type)
{
	Oid input;
	Oid parameter;

	check_stack_depth();
	switch (get_typtype(type))
	{
		case TYPTYPE_DOMAIN:
			return constraints_are_parallel_safe(type) &&
				   input_is_parallel_safe(getBaseType(type));
		case TYPTYPE_COMPOSITE:
			return fields_are_parallel_safe(type);
		case TYPTYPE_RANGE:
			return input_is_parallel_safe(get_range_subtype(type));
		case TYPTYPE_MULTIRANGE:
			return input_is_parallel_safe(get_multirange_range(type));
		default:
			if (type_is_array(type))
				return input_is_parallel_safe(get_element_type(type));
			getTypeInputInfo(type, &input, &parameter);
			return func_parallel(input) == PROPARALLEL_SAFE;
	}
}
