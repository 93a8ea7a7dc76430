/*
 * driver.c
 *	  Runs libFuzzer inside a backend, on a target that is an SQL function.
 *
 * scripts/fuzz links this into the library.  A target takes a bytea and two
 * numbers below 256, and any error that it throws is a failure.
 */
#include "postgres.h"

#include <unistd.h>

#include "access/xact.h"
#include "fmgr.h"
#include "storage/fd.h"
#include "utils/builtins.h"
#include "utils/resowner.h"
#include "utils/timeout.h"

#include "base/compat.h"
#include "test/unit/reference.h"

#define INPUT_TIMEOUT_MS 30000

/* An input ends with the target's two numeric parameters. */
#define PARAMETER_BYTES 2

extern int LLVMFuzzerRunDriver(int *argc, char ***argv,
							   int (*test)(const uint8 *data, size_t size));

PG_FUNCTION_INFO_V1(fuzz_run);
PG_FUNCTION_INFO_V1(fuzz_write_file);
PG_FUNCTION_INFO_V1(fuzz_tokenizer);

static FmgrInfo target;

static int
run_input(const uint8 *data, size_t size)
{
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;

	if (size < PARAMETER_BYTES)
		return 0;
	BeginInternalSubTransaction(NULL);
	enable_timeout_after(STATEMENT_TIMEOUT, INPUT_TIMEOUT_MS);
	PG_TRY();
	{
		text *input = cstring_to_text_with_len((const char *) data,
											   (int) size - PARAMETER_BYTES);

		FunctionCall3(&target, PointerGetDatum(input),
					  Int32GetDatum(data[size - 2]),
					  Int32GetDatum(data[size - 1]));
	}
	PG_CATCH();
	{
		EmitErrorReport();
		abort();
	}
	PG_END_TRY();
	disable_timeout(STATEMENT_TIMEOUT, false);
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;
	return 0;
}

/* Takes the target and libFuzzer's arguments.  The process exits when
 * libFuzzer ends. */
Datum
fuzz_run(PG_FUNCTION_ARGS)
{
	char *arguments = text_to_cstring(PG_GETARG_TEXT_PP(1));
	char **argv = palloc0((strlen(arguments) + 2) * sizeof(char *));
	int argc = 1;

	argv[0] = "fuzz";
	while ((argv[argc] = strsep(&arguments, "\n")) != NULL)
		argc++;
	fmgr_info(PG_GETARG_OID(0), &target);
	PG_RETURN_INT32(LLVMFuzzerRunDriver(&argc, &argv, run_input));
}

Datum
fuzz_write_file(PG_FUNCTION_ARGS)
{
	const char *path = text_to_cstring(PG_GETARG_TEXT_PP(0));
	const bytea *bytes = PG_GETARG_BYTEA_PP(1);
	size_t size = VARSIZE_ANY_EXHDR(bytes);
	FILE *file;

	/* A file system may flush a file that is truncated and written again. */
	unlink(path);
	file = AllocateFile(path, PG_BINARY_W);
	if (file == NULL || fwrite(VARDATA_ANY(bytes), 1, size, file) != size ||
		FreeFile(file) != 0)
		elog(ERROR, "could not write file \"%s\": %m", path);
	PG_RETURN_VOID();
}

/* Returns the dialect for "choice", which is below 256. */
static CsvDialect
select_dialect(int choice)
{
	/* CSV, Spark's CSV, no quoting, and the text format */
	static const char quotes[] = {'"', '"', '\0', '\0'};
	static const char escapes[] = {'"', '\\', '\0', '\\'};
	static const char *const delimiters[] = {",",  ",",	  "\t", " ",
											 "||", "~|~", "¦",	" | "};
	static const char *const comments[] = {"", "", "#", "//"};
	CsvDialect dialect =
		csv_make_dialect(delimiters[(choice >> 2) & 7], quotes[choice & 3],
						 escapes[choice & 3], comments[(choice >> 5) & 3]);

	dialect.spaced = (choice >> 7) != 0 && !csv_is_text_format(&dialect) &&
					 strchr(dialect.delimiter, ' ') == NULL;
	return dialect;
}

/* Every kernel, in chunks of any size, must agree with the naive parser. */
Datum
fuzz_tokenizer(PG_FUNCTION_ARGS)
{
	const bytea *input = PG_GETARG_BYTEA_PP(0);
	TestInput test_input = {select_dialect(PG_GETARG_INT32(1)),
							VARDATA_ANY(input), VARSIZE_ANY_EXHDR(input)};
	uint32 chunk_size = 1 + PG_GETARG_INT32(2) * PG_GETARG_INT32(2);
	uint32 overhang = (PG_GETARG_INT32(2) + test_input.length) % 64;
	char *expected = transcribe_naively(&test_input);

	for (const CsvKernel *const *kernel = csv_kernels; *kernel; kernel++)
	{
		char *actual;

		if (!(*kernel)->is_usable())
			continue;
		actual = transcribe(&test_input, *kernel, chunk_size, overhang);
		if (strcmp(actual, expected) != 0)
			elog(ERROR, "kernel %s differs", (*kernel)->name);
		free(actual);
	}
	free(expected);
	PG_RETURN_VOID();
}
