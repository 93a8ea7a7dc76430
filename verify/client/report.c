/*
 * report.c
 *	  Prints checks as TAP, and logs server messages.
 *
 * Both can quote row data, and a test harness may parse both streams, so every
 * line gets a prefix and control characters are escaped.
 */
#include "postgres_fe.h"

#include "pqexpbuffer.h"

#include "verify/client/program.h"
#include "verify/client/report.h"

enum
{
	COLUMN_CHECK_NAME,
	COLUMN_OK,
	COLUMN_ROW_COUNT,
	COLUMN_DETAIL
};

/*
 * Stores the next line of *text in "line", with control characters escaped,
 * and advances *text.  Returns false at the end.
 */
static bool
read_escaped_line(const char **text, PQExpBuffer line)
{
	const char *next = *text;

	if (*next == '\0')
		return false;
	resetPQExpBuffer(line);
	for (; *next != '\0' && *next != '\n'; next++)
	{
		if (iscntrl((unsigned char) *next))
			appendPQExpBuffer(line, "\\x%02X", (unsigned char) *next);
		else
			appendPQExpBufferChar(line, *next);
	}
	*text = *next == '\n' ? next + 1 : next;
	return true;
}

void
log_server_message(const char *message)
{
	PQExpBuffer line = createPQExpBuffer();

	while (read_escaped_line(&message, line))
		fprintf(stderr, "%s: %s\n", PROGRAM_NAME, line->data);
	destroyPQExpBuffer(line);
}

static void
print_diagnostics(const char *detail)
{
	PQExpBuffer line = createPQExpBuffer();

	while (read_escaped_line(&detail, line))
		printf("# %s\n", line->data);
	destroyPQExpBuffer(line);
}

bool
report_checks(const PGresult *checks, bool no_ties)
{
	bool all_passed = true;

	printf("1..%d\n", PQntuples(checks));
	for (int i = 0; i < PQntuples(checks); i++)
	{
		const char *count = PQgetvalue(checks, i, COLUMN_ROW_COUNT);
		bool passed = PQgetisnull(checks, i, COLUMN_OK)
						  ? !no_ties
						  : strcmp(PQgetvalue(checks, i, COLUMN_OK), "t") == 0;

		printf("%s %d - %s", passed ? "ok" : "not ok", i + 1,
			   PQgetvalue(checks, i, COLUMN_CHECK_NAME));
		if (count[0] != '\0' && strcmp(count, "0") != 0)
			printf(" (%s %s)", count,
				   strcmp(count, "1") == 0 ? "row" : "rows");
		printf("\n");
		print_diagnostics(PQgetvalue(checks, i, COLUMN_DETAIL));
		all_passed &= passed;
	}
	return all_passed;
}
