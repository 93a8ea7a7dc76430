/*
 * zones.c
 *	  Rejects time zones whose meaning is ambiguous.
 */
#include "postgres.h"

#include "utils/datetime.h"

#include "base/compat.h"
#include "fdw/convert/zones.h"

/*
 * Abbreviations in common use for several offsets.  By convention, EST, CST,
 * MST, PST and their daylight saving forms are North American.
 */
static const struct
{
	char name[sizeof("amst")];
	const char *regions;
} ambiguous_zones[] = {
	{"act", "Acre and central Australia"},
	{"amst", "the Amazon and Armenia"},
	{"amt", "the Amazon and Armenia"},
	{"ast", "Atlantic Canada and Arabia"},
	{"bst", "Britain and Bangladesh"},
	{"cct", "China and the Cocos Islands"},
	{"ect", "Ecuador and the eastern Caribbean"},
	{"gst", "the Persian Gulf and South Georgia"},
	{"ist", "India, Ireland and Israel"},
	{"nft", "Newfoundland and Norfolk Island"},
	{"sst", "Samoa and Singapore"},
	{"wst", "Samoa and western Australia"},
};

/*
 * Returns true if "field" is a name and a nonzero offset, such as gmt+02:00 or
 * utc-5.  Names from the time zone database, such as etc/gmt+2 and est5edt,
 * are unambiguous.
 */
static bool
is_prefixed_offset(const char *field)
{
	size_t letter_count = strspn(field, "abcdefghijklmnopqrstuvwxyz");
	const char *offset = field + letter_count;
	char prefix[TOKMAXLEN + 1];
	int keyword_value;

	offset += *offset == '+' || *offset == '-';
	if (letter_count == 0 || offset[strspn(offset, "0123456789:.")] != '\0' ||
		strpbrk(offset, "123456789") == NULL)
		return false;

	/* jan-08 is part of a date. */
	strlcpy(prefix, field, Min(letter_count + 1, sizeof(prefix)));
	return DecodeSpecial(0, prefix, &keyword_value) == UNKNOWN_FIELD;
}

/* Returns the regions of an ambiguous lower-case abbreviation, or nullptr. */
static const char *
find_ambiguous_regions(const char *field)
{
	for (size_t i = 0; i < lengthof(ambiguous_zones); i++)
		if (field[0] == ambiguous_zones[i].name[0] &&
			strcmp(field, ambiguous_zones[i].name) == 0)
			return ambiguous_zones[i].regions;
	return nullptr;
}

/* Returns true if the date parser reads "field" as a zone abbreviation. */
static bool
is_zone_abbreviation(char *field)
{
	char date[] = "2000-01-01";
	char *fields[] = {date, field};
	int kinds[] = {DTK_DATE, DTK_STRING};
	int kind;
	struct pg_tm tm;
	fsec_t fraction;
	int offset;

	return DecodeSpecial(0, field, &kind) == UNKNOWN_FIELD &&
		   DecodeDateTimeCompat(fields, kinds, lengthof(fields), &kind, &tm,
								&fraction, &offset) == 0;
}

bool
is_unambiguous_zone_name(const char *name, uint32 length)
{
	char field[TZ_STRLEN_MAX + 1];
	bool is_upper_case = true;

	if (length < strlen("CET") || length > TZ_STRLEN_MAX)
		return false;
	for (uint32 i = 0; i < length; i++)
	{
		field[i] = (char) pg_ascii_tolower(name[i]);
		is_upper_case &= field[i] != name[i];
	}
	field[length] = '\0';

	/* Without digits, pg_tzset() cannot take it for a POSIX zone. */
	if (strchr(field, '/') != nullptr)
		return strspn(field, "abcdefghijklmnopqrstuvwxyz/_-") == length &&
			   pg_tzset(field) != nullptr;
	return is_upper_case && find_ambiguous_regions(field) == nullptr &&
		   is_zone_abbreviation(field);
}

bool
check_zone_field(const char *field, const char *text, Node *escontext)
{
	const char *regions;

	if (field[0] < 'a' || field[0] > 'z')
		return true;
	if (is_prefixed_offset(field))
		ereturn(
			escontext, false, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
			errmsg("sign of the time zone offset in \"%s\" is ambiguous",
				   text),
			errdetail(
				"After a zone name, a positive offset is west of Greenwich to PostgreSQL, and east to most other programs."),
			errhint(
				"Write the offset with no name before it, as in +02:00. Or, if +02:00 is east, as in JavaScript, declare the column as text and convert it in a view with regexp_replace(value, '[a-z]+(?=[+-][0-9:]+( [(].*)?$)| [(].*', '', 'gi')::timestamptz."));

	regions = find_ambiguous_regions(field);
	if (regions != nullptr)
		ereturn(
			escontext, false, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
			errmsg("time zone abbreviation in \"%s\" is ambiguous", text),
			errdetail("It is used in %s.", regions),
			errhint(
				"Write an offset or a full zone name, as in +05:30 or Asia/Kolkata, or declare the column as text and replace the abbreviation in a view."));
	return true;
}
