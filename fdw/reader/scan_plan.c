/*
 * scan_plan.c
 *	  What the planning and the execution of a foreign scan share.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "optimizer/optimizer.h"
#include "utils/rel.h"

#include "fdw/reader/scan_plan.h"

List *
pack_foreign_scan_data(const ForeignScanData *data)
{
	return list_make1(data->attnums);
}

ForeignScanData
unpack_foreign_scan_data(const ForeignScan *plan)
{
	Assert(list_length(plan->fdw_private) == 1);
	return (ForeignScanData){.attnums = linitial(plan->fdw_private)};
}

List *
get_all_attnums(TupleDesc columns)
{
	List *attnums = NIL;

	for (int i = 0; i < columns->natts; i++)
	{
		if (!TupleDescAttr(columns, i)->attisdropped)
			attnums = lappend_int(attnums, i + 1);
	}
	return attnums;
}

List *
get_used_attnums(List *expressions, Index varno, Relation table)
{
	Bitmapset *used = NULL;
	List *attnums = NIL;
	int member = -1;

	pull_varattnos((Node *) expressions, varno, &used);
	while ((member = bms_next_member(used, member)) >= 0)
	{
		int attnum = member + FirstLowInvalidHeapAttributeNumber;

		if (attnum == InvalidAttrNumber) /* the whole row */
			return get_all_attnums(RelationGetDescr(table));
		if (attnum > 0)
			attnums = lappend_int(attnums, attnum);
	}
	return attnums;
}

Reader *
create_attnums_reader(Relation table, List *attnums)
{
	int column_count = list_length(attnums);
	ReaderColumn *columns = palloc0(column_count * sizeof(ReaderColumn));

	for (int i = 0; i < column_count; i++)
		columns[i].attnum = (AttrNumber) list_nth_int(attnums, i);
	return reader_create(table, columns, column_count);
}

double
compute_parallel_divisor(int worker_count)
{
	double leader_share =
		parallel_leader_participation ? 1.0 - 0.3 * worker_count : 0;

	return worker_count == 0 ? 1 : worker_count + Max(leader_share, 0);
}
