/*
 * tombstone_layout.h
 *	  Inspects the columns and the index of a tombstone table.
 */
#ifndef ROWNUM_INGEST_TOMBSTONE_LAYOUT_H
#define ROWNUM_INGEST_TOMBSTONE_LAYOUT_H

#include "merge/ingest/state_catalog.h"

/* The target may have a key column named "role". */
#define TOMBSTONE_ROLE_COLUMN "rownum_role"

/* The columns and the index of an existing tombstone table */
typedef struct TombstoneLayout
{
	Oid index; /* on the key columns, in order; InvalidOid if it is missing */
	int key_count;
	bool is_hashed[INDEX_MAX_KEYS]; /* the index has the column's hash */
	int column_count;				/* of key and latest_by */
	bool has_role;					/* after those; false as 0.1.0 wrote it */
} TombstoneLayout;

/* Returns the layout of "table", in the current format or that of 0.1.0. */
extern TombstoneLayout get_tombstone_layout(Relation table);

/* Returns true if the index should have the hash of this key column. */
extern bool should_hash_key_column(Form_pg_attribute column);

/* Returns the hash that the index has for a value of a hashed column. */
extern Datum hash_key_value(Datum value, Oid type, Oid collation);

/* Returns true if the tombstone table has a row.  Needs SPI. */
extern bool has_tombstones(Oid table);

#endif /* ROWNUM_INGEST_TOMBSTONE_LAYOUT_H */
