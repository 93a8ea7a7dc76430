/*
 * table_profile.h
 *	  Reads a table's files for inference, retrying with the format's fallback
 *	  options if they are malformed.
 */
#ifndef ROWNUM_INFER_TABLE_PROFILE_H
#define ROWNUM_INFER_TABLE_PROFILE_H

#include "nodes/parsenodes.h"

#include "fdw/infer/profile_scan.h"

typedef struct TableProfile
{
	CandidateSchema *schema;
	const ColumnDef **overrides; /* by column index; NULL if it has none */
	ProfileScan scan;
} TableProfile;

/*
 * Returns the schema and column statistics of the files that "options" name.
 * The schema's options include any fallback that the files need.  "overrides"
 * lists the user's ColumnDefs, each of which must name a different column.
 */
extern TableProfile build_table_profile(const ForeignServer *server,
										List *overrides, List *options);

#endif /* ROWNUM_INFER_TABLE_PROFILE_H */
