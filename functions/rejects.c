/*
 * rejects.c
 *	  rownum.rejects(): lists the invalid rows of a rownum foreign table.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/namespace.h"
#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/rel.h"

#include "fdw/convert/recode.h"
#include "fdw/fdw.h"
#include "fdw/reader/reader.h"

PG_FUNCTION_INFO_V1(rownum_rejects);

/*
 * Appends the longest prefix of "text" that is valid in "encoding" and
 * representable in the database encoding.  Returns its length in bytes.
 */
static int
append_valid_prefix(StringInfo out, const char *text, int length, int encoding)
{
	int valid = pg_encoding_verifymbstr(encoding, text, length);
	int capacity = valid * MAX_CONVERSION_GROWTH + 1;

	if (encoding == GetDatabaseEncoding() || !texts_need_recoding())
	{
		appendBinaryStringInfo(out, text, valid);
		return valid;
	}
	enlargeStringInfo(out, capacity);
	valid = pg_do_encoding_conversion_buf(
		FindDefaultConversionProc(encoding, GetDatabaseEncoding()), encoding,
		GetDatabaseEncoding(), (unsigned char *) text, valid,
		(unsigned char *) out->data + out->len, capacity, true);
	out->len += (int) strlen(out->data + out->len);
	return valid;
}

/* Returns a text Datum, with each unrepresentable byte escaped as \xNN. */
static Datum
make_printable_text(const char *text, int length, int encoding)
{
	StringInfoData out;

	initStringInfo(&out);
	for (int offset = 0; offset < length;)
	{
		/* Limiting the step keeps the time linear when many bytes are invalid.
		 */
		int step = append_valid_prefix(&out, text + offset,
									   Min(length - offset, 1024), encoding);

		CHECK_FOR_INTERRUPTS();
		if (step == 0)
			appendStringInfo(&out, "\\x%02x", (unsigned char) text[offset++]);
		offset += step;
	}
	return PointerGetDatum(cstring_to_text_with_len(out.data, out.len));
}

static void
store_reject(const RejectedRow *reject, void *argument)
{
	ReturnSetInfo *result = argument;
	Datum values[] = {
		make_printable_text(reject->path, (int) strlen(reject->path),
							GetDatabaseEncoding()),
		Int64GetDatum((int64) reject->line),
		reject->column == NULL ? 0 : CStringGetTextDatum(reject->column),
		CStringGetTextDatum(reject->message),
		make_printable_text(reject->record, (int) reject->length, PG_UTF8),
	};
	bool nulls[] = {false, false, reject->column == NULL, false, false};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

/* Scans the table, and returns one row for each invalid row.  Owner only. */
Datum
rownum_rejects(PG_FUNCTION_ARGS)
{
	Relation table = relation_open(PG_GETARG_OID(0), AccessShareLock);
	const char *name = RelationGetRelationName(table);
	TableOptions *options;
	Reader *reader;

	if (!is_rownum_table(RelationGetRelid(table)))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a rownum foreign table", name));

	/* A raw record can contain fields that the table omits. */
	if (!has_privs_of_role(GetUserId(), table->rd_rel->relowner))
		aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_FOREIGN_TABLE, name);

	InitMaterializedSRF(fcinfo, 0);
	options = get_table_options(RelationGetRelid(table));
	options->ignore_errors = true;
	reader =
		reader_create_from_options(RelationGetDescr(table), options, NULL, 0);
	reader_list_rejects(reader, store_reject, fcinfo->resultinfo);
	reader_end(reader);
	relation_close(table, NoLock);
	return (Datum) 0;
}
