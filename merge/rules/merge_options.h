/*
 * merge_options.h
 *	  The arguments that merged(), upsert() and ingest() have in common.
 */
#ifndef ROWNUM_RULES_MERGE_OPTIONS_H
#define ROWNUM_RULES_MERGE_OPTIONS_H

#include "base/arguments.h"

typedef struct MergeOptions
{
	const char *key;
	const char *latest_by; /* or NULL */
	OlderPolicy older;
	const char *deleted_when; /* or NULL */

	bool has_older_argument; /* the SQL function has argument "older" */
	bool writes_target;		 /* set by upsert() */

	/*
	 * The batch is one file that has been rewritten.  Line numbers that were
	 * stored from its earlier content do not make its rows stale.
	 */
	bool replaces_earlier_content;
} MergeOptions;

#endif /* ROWNUM_RULES_MERGE_OPTIONS_H */
