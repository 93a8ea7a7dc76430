/*
 * optional_sources.h
 *	  Finds the optional columns that an expression's value may come from.
 */
#ifndef ROWNUM_PIPELINE_OPTIONAL_SOURCES_H
#define ROWNUM_PIPELINE_OPTIONAL_SOURCES_H

#include "nodes/parsenodes.h"

/* An optional column of a rownum foreign table */
typedef struct OptionalSource
{
	Oid relid;
	const char *name;
} OptionalSource;

/* The state of a search.  All zeros is the initial state. */
typedef struct SourceSearch
{
	List *sources;		   /* OptionalSources; may have duplicates */
	List *visited_outputs; /* TargetEntries, as a CTE may be recursive */
} SourceSearch;

/*
 * Returns an OptionalSource for each table of the relation "entry", its
 * children included, in which the column "name" is optional.
 */
extern List *find_table_sources(const RangeTblEntry *entry, const char *name);

/*
 * Returns the CTE that "entry" refers to.  *levels has the query of "entry",
 * then those that enclose it, and is changed to start with the CTE's parent.
 */
extern const CommonTableExpr *find_entry_cte(List **levels,
											 const RangeTblEntry *entry);

/*
 * Adds the sources of "expression" to "search".  "levels" has the rewritten
 * query that contains it, then those that enclose that.  Changes no query.
 */
extern void add_expression_sources(SourceSearch *search, List *levels,
								   Node *expression);

/* The same for the output "resno" of the first query of "levels" */
extern void add_output_sources(SourceSearch *search, List *levels,
							   AttrNumber resno);

#endif /* ROWNUM_PIPELINE_OPTIONAL_SOURCES_H */
