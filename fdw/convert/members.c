/*
 * members.c
 *	  Splits the text of an array, range or row into the texts of its members.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "fdw/convert/members.h"

#define WHITESPACE " \t\n\r\v\f"

typedef struct MemberScan
{
	const char *next;
	bool is_array;
	MemberCallback callback;
	void *arg;
} MemberScan;

bool
is_container_type(Oid type)
{
	return type_is_array(type) || type_is_range(type) ||
		   type_is_multirange(type) || type_is_rowtype(type);
}

/* Moves past the first of the characters.  Returns false if there is none. */
static bool
skip_past(MemberScan *scan, const char *characters)
{
	scan->next += strcspn(scan->next, characters);
	if (*scan->next == '\0')
		return false;
	scan->next++;
	return true;
}

/* Returns true if the member from "start" to "end", still quoted, is NULL. */
static bool
is_null_member(const MemberScan *scan, const char *start, const char *end)
{
	if (!scan->is_array)
		return start == end;
	return pg_strncasecmp(start, "NULL", 4) == 0 &&
		   start + 4 + strspn(start + 4, WHITESPACE) == end;
}

/*
 * Visits the member that ends at one of "terminators", and moves past that.
 * All containers quote alike.
 */
static void
visit_member(MemberScan *scan, const char *terminators, Oid type, int32 typmod)
{
	const char *end = scan->next;
	StringInfoData member;
	bool is_quoted = false;

	CHECK_FOR_INTERRUPTS();
	initStringInfo(&member);
	for (; *end != '\0' && (is_quoted || strchr(terminators, *end) == NULL);
		 end++)
	{
		if ((end[0] == '\\' && end[1] != '\0') ||
			(is_quoted && end[0] == '"' && end[1] == '"'))
			appendStringInfoChar(&member, *++end);
		else if (*end == '"')
			is_quoted = !is_quoted;
		else
			appendStringInfoChar(&member, *end);
	}
	if (!is_null_member(scan, scan->next, end))
	{
		type = getBaseTypeAndTypmod(type, &typmod);
		scan->callback(member.data, type, typmod, scan->arg);
	}
	pfree(member.data);
	scan->next = *end == '\0' ? end : end + 1;
}

static void
visit_fields(MemberScan *scan, Oid type)
{
	TupleDesc fields = lookup_rowtype_tupdesc_copy(type, -1);

	skip_past(scan, "(");
	for (int i = 0; i < fields->natts; i++)
	{
		Form_pg_attribute field = TupleDescAttr(fields, i);

		if (!field->attisdropped)
			visit_member(scan, ",)", field->atttypid, field->atttypmod);
	}
	FreeTupleDesc(fields);
}

static void
visit_elements(MemberScan *scan, Oid element_type)
{
	char separators[] = ",{}" WHITESPACE;
	char terminators[] = ",}";
	int16 length;
	bool is_by_value;
	char alignment;
	Oid io_parameter;
	Oid input;

	get_type_io_data(element_type, IOFunc_input, &length, &is_by_value,
					 &alignment, &separators[0], &io_parameter, &input);
	terminators[0] = separators[0];
	scan->is_array = true;
	skip_past(scan, "{");
	while (*(scan->next += strspn(scan->next, separators)) != '\0')
		visit_member(scan, terminators, element_type, -1);
}

static void
visit_bounds(MemberScan *scan, Oid range_type)
{
	Oid subtype = get_range_subtype(range_type);

	while (skip_past(scan, "[("))
	{
		visit_member(scan, ",", subtype, -1);
		visit_member(scan, ")]", subtype, -1);
	}
}

void
visit_members(const char *text, Oid type, MemberCallback callback, void *arg)
{
	MemberScan scan = {.next = text, .callback = callback, .arg = arg};

	check_stack_depth();
	if (type_is_rowtype(type))
		visit_fields(&scan, type);
	else if (type_is_array(type))
		visit_elements(&scan, get_element_type(type));
	else if (type_is_range(type))
		visit_bounds(&scan, type);
	else if (type_is_multirange(type))
		visit_bounds(&scan, get_multirange_range(type));
}
