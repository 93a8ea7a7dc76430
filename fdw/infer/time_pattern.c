/*
 * time_pattern.c
 *	  Recognizes texts that resemble a date or a time, valid or not.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "regex/regex.h"
#include "utils/builtins.h"

#include "fdw/infer/time_pattern.h"

#define WEEKDAY "(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +"
#define MONTH "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[.]?"
#define DAY "[0-9]{1,2}(st|nd|rd|th)?"
#define YEAR "[-/, ]*[0-9]{2,4}"
#define NAMED_DATE "(" DAY "[-/. ]*" MONTH "|" MONTH "[-/ ]+" DAY ")"
#define NUMERIC_DATE "[0-9]{1,4}[-/.:][0-9]{1,2}[-/.:][0-9]{1,4}"

#define DATE_AND_TIME                                                         \
	"(" NUMERIC_DATE "|[0-9]{8}|" NAMED_DATE "(" YEAR ")?)"                   \
	"([-_:, ]+(at )?[0-9]{1,2}[:.][0-5][0-9]|t[0-9]{2})"
#define TIME_OF_DAY                                                           \
	"[0-2]?[0-9](:[0-5][0-9]){1,2}([.,][0-9]+)? ?([a-z]{1,4}|[-+][0-9:]+)?"

bool
matches_time_pattern(const char *value)
{
	static const char pattern[] =
		"^ *(" WEEKDAY ")?(" DATE_AND_TIME "|(" TIME_OF_DAY "|" NAMED_DATE
		"[-/, ]+[0-9]{4}) *$)";

	return RE_compile_and_execute(
		cstring_to_text(pattern), unconstify(char *, value),
		(int) strlen(value), REG_ADVANCED | REG_ICASE, C_COLLATION_OID, 0,
		nullptr);
}
