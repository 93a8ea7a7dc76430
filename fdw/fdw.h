/*
 * fdw.h
 *	  Identifies the tables of the foreign data wrapper.
 */
#ifndef ROWNUM_FDW_FDW_H
#define ROWNUM_FDW_FDW_H

/* Returns true if "relid" is a foreign table with rownum's handler. */
extern bool is_rownum_table(Oid relid);

#endif /* ROWNUM_FDW_FDW_H */
