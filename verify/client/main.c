/*
 * main.c
 *	  rownum_verify: calls a verifier function through libpq, and prints its
 *	  rows as TAP.
 */
#include "postgres_fe.h"

#include "pqexpbuffer.h"

#include "verify/client/arguments.h"
#include "verify/client/paths.h"
#include "verify/client/program.h"
#include "verify/client/report.h"
#include "verify/client/session.h"

/* Uses named notation, so that omitted arguments get their SQL defaults. */
static PGresult *
call_verifier(const ClientRequest *request)
{
	const char *params[NUM_ARGUMENTS];
	int nparams = 0;
	PQExpBufferData sql;
	PGresult *checks;

	initPQExpBuffer(&sql);
	appendPQExpBuffer(&sql,
					  "SELECT check_name, ok, row_count, detail "
					  "FROM rownum.verify_%s(",
					  request->command->name);
	for (int i = 0; i < NUM_ARGUMENTS; i++)
	{
		if (request->arguments[i] == NULL &&
			!(request->command->mandatory & ARGUMENT_BIT(i)))
			continue;
		params[nparams++] = request->arguments[i];
		appendPQExpBuffer(&sql, "%s%s => $%d", nparams > 1 ? ", " : "",
						  argument_names[i], nparams);
	}
	appendPQExpBufferChar(&sql, ')');
	checks = session_query(sql.data, nparams, params);
	termPQExpBuffer(&sql);
	if (PQntuples(checks) == 0)
		pg_fatal("the verifier returned no rows");
	return checks;
}

int
main(int argc, char **argv)
{
	ClientRequest request;
	PGresult *checks;
	bool passed;

	initialize_program(argv[0]);
	request = parse_command_line(argc, argv);

	session_begin(&request.connection);
	attach_paths(&request);
	checks = call_verifier(&request);
	session_end();

	passed = report_checks(checks, request.no_ties);
	PQclear(checks);
	exit_program(passed ? EXIT_PASSED : EXIT_FAILED);
}
