/*
 * reference_types.c
 *	  I/O functions of the types table_ref and role_ref.
 *
 * Like regclass and regrole, these are OIDs whose text format is a name, so
 * they survive a rename and a dump.  Unlike them, they accept the name of a
 * missing object, which must stop neither a restore nor a subscriber.
 * The binary format is the name too, since OIDs differ between servers.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "libpq/pqformat.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/varlena.h"

/* No role has this OID.  Zero would share a missing role's state with all. */
static constexpr Oid MISSING_ROLE = 1;

PG_FUNCTION_INFO_V1(rownum_table_ref_in);
PG_FUNCTION_INFO_V1(rownum_role_ref_in);
PG_FUNCTION_INFO_V1(rownum_table_ref_recv);
PG_FUNCTION_INFO_V1(rownum_role_ref_recv);
PG_FUNCTION_INFO_V1(rownum_table_ref_send);
PG_FUNCTION_INFO_V1(rownum_role_ref_send);

Datum
rownum_table_ref_in(PG_FUNCTION_ARGS)
{
	List *name =
		textToQualifiedNameList(cstring_to_text(PG_GETARG_CSTRING(0)));

	PG_RETURN_OID(
		RangeVarGetRelid(makeRangeVarFromNameList(name), NoLock, true));
}

/* regroleout() writes zero as "-", and a dropped role as its OID. */
Datum
rownum_role_ref_in(PG_FUNCTION_ARGS)
{
	const char *input = PG_GETARG_CSTRING(0);
	List *name;
	Oid role;

	if (strcmp(input, "-") == 0)
		PG_RETURN_OID(InvalidOid);
	if (isdigit((unsigned char) input[0]))
		PG_RETURN_OID(MISSING_ROLE);
	name = textToQualifiedNameList(cstring_to_text(input));
	role = get_role_oid(NameListToString(name), true);
	PG_RETURN_OID(OidIsValid(role) ? role : MISSING_ROLE);
}

static Datum
receive_name(FunctionCallInfo fcinfo, PGFunction input_function)
{
	StringInfo buffer = (StringInfo) PG_GETARG_POINTER(0);
	int length;
	char *name = pq_getmsgtext(buffer, buffer->len - buffer->cursor, &length);

	return DirectFunctionCall1(input_function, CStringGetDatum(name));
}

Datum
rownum_table_ref_recv(PG_FUNCTION_ARGS)
{
	return receive_name(fcinfo, rownum_table_ref_in);
}

Datum
rownum_role_ref_recv(PG_FUNCTION_ARGS)
{
	return receive_name(fcinfo, rownum_role_ref_in);
}

Datum
rownum_table_ref_send(PG_FUNCTION_ARGS)
{
	return DirectFunctionCall1(cstring_send, regclassout(fcinfo));
}

Datum
rownum_role_ref_send(PG_FUNCTION_ARGS)
{
	return DirectFunctionCall1(cstring_send, regroleout(fcinfo));
}
