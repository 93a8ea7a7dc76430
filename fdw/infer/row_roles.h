/*
 * row_roles.h
 *	  Profiles a table's files without the rows that are not data.
 */
#ifndef ROWNUM_INFER_ROW_ROLES_H
#define ROWNUM_INFER_ROW_ROLES_H

#include "fdw/infer/table_profile.h"

/*
 * Like build_table_profile(), but also infers the options "header",
 * "second_header" and "footer", and reports the rows that the table skips.
 */
extern TableProfile build_data_profile(const ForeignServer *server,
									   List *overrides, List *options);

#endif /* ROWNUM_INFER_ROW_ROLES_H */
