/*
 * batch_scan.c
 *	  Supplies the batch's rows to the reference query of verify_merged().
 *
 * SQL cannot tell an absent optional column from a NULL, so file_inspector
 * scans such a batch.  A second execution could return the rows in another
 * order, so the query reads the stored scan instead of the batch.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "executor/spi.h"
#include "optimizer/optimizer.h"
#include "parser/parse_relation.h"
#include "utils/builtins.h"
#include "utils/rel.h"

#include "base/catalog.h"
#include "verify/batch_scan.h"
#include "verify/sql_text.h"

#define BATCH_SCAN_NAME "rownum_batch_scan"

/* Returns the attribute numbers of the batch columns that the merge reads. */
static List *
list_used_batch_columns(const VerifyRequest *request)
{
	ColumnPairing *pairing = pair_columns(request->source, request->batch);
	List *latest_by =
		parse_merge_latest_by(pairing, request->order_by,
							  parse_merge_key(pairing, request->partition_by));
	Bitmapset *tested = NULL;
	List *attnums = NIL;

	if (request->deleted_when != NULL)
		pull_varattnos((Node *) parse_condition("deleted_when",
												request->deleted_when,
												request->batch),
					   1, &tested);
	for (int attnum = 1;
		 attnum <= RelationGetNumberOfAttributes(request->batch); attnum++)
		if (get_paired_target_column(pairing, (AttrNumber) attnum) !=
				InvalidAttrNumber ||
			list_member_int(latest_by, attnum) ||
			bms_is_member(attnum - FirstLowInvalidHeapAttributeNumber, tested))
			attnums = lappend_int(attnums, attnum);
	return attnums;
}

void
store_batch_scan(VerifyRequest *request)
{
	EphemeralNamedRelation relation;

	request->batch_attnums = list_used_batch_columns(request);
	request->batch_scan =
		file_inspector.store_scan(request->batch, request->batch_attnums);
	if (request->batch_scan == NULL)
		return;
	relation = palloc(sizeof(EphemeralNamedRelationData));
	*relation = (EphemeralNamedRelationData){
		.md = {.name = BATCH_SCAN_NAME,
			   .tupdesc = request->batch_scan->descriptor,
			   .enrtype = ENR_NAMED_TUPLESTORE,
			   .enrtuples =
				   (double) tuplestore_tuple_count(request->batch_scan->rows)},
		.reldata = request->batch_scan->rows};
	if (SPI_register_relation(relation) != SPI_OK_REL_REGISTER)
		elog(ERROR, "could not register relation \"%s\"", BATCH_SCAN_NAME);
}

char *
write_batch_scan(const VerifyRequest *request)
{
	StringInfoData columns = {};
	ListCell *cell;

	if (request->batch_scan == NULL)
		return psprintf(
			"pg_catalog.row_number() OVER () AS input_row FROM %s b",
			format_relation_sql(RelationGetRelid(request->batch)));
	foreach(cell, request->batch_attnums)
		append_list_item(&columns,
						 psprintf("s.a%d AS %s", lfirst_int(cell),
								  quote_identifier(NameStr(*attnumAttName(
									  request->batch, lfirst_int(cell))))));
	return psprintf("s.absent_attnums, s.input_row FROM " BATCH_SCAN_NAME
					" s, LATERAL (SELECT %s) b",
					columns.data);
}

char *
write_absence_test(const VerifyRequest *request, AttrNumber batch_attnum,
				   int attnum)
{
	if (request->batch_scan == NULL ||
		!bms_is_member(batch_attnum, request->batch_scan->absent_attnums))
		return NULL;

	/* A view may compute a value in place of the absent one. */
	return psprintf(
		"(pg_catalog.num_nulls(b.c%d)::pg_catalog.bool AND %d OPERATOR(pg_catalog.=) ANY (b.absent_attnums))",
		attnum, batch_attnum);
}
