/*
 * settings.c
 *	  The extension's configuration parameters.
 */
#include "postgres.h"

#include "utils/guc.h"

#include "base/settings.h"

#define DEFAULT_MAX_RECORD_KB (64 * 1024)

/*
 * Allows for expansion by encoding conversion within the 1GB value limit
 */
#define LARGEST_RECORD_KB (512 * 1024)

/* A chunk and its index stay in the level 2 cache. */
#define DEFAULT_CHUNK_SIZE (256 * 1024)
#define LARGEST_CHUNK_SIZE (16 * 1024 * 1024)

bool rownum_enable_pushdown = true;
bool rownum_is_activated = false;
int rownum_max_record_size = DEFAULT_MAX_RECORD_KB;
int rownum_chunk_size = DEFAULT_CHUNK_SIZE;

void
define_settings(void)
{
	DefineCustomBoolVariable(
		"rownum.enable_pushdown",
		"Lets the engine run ranking windows and DISTINCT ON.", NULL,
		&rownum_enable_pushdown, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL,
		NULL);
	DefineCustomIntVariable("rownum.max_record_size",
							"Sets the maximum size of a record in a file.",
							NULL, &rownum_max_record_size,
							DEFAULT_MAX_RECORD_KB, 1, LARGEST_RECORD_KB,
							PGC_USERSET, GUC_UNIT_KB, NULL, NULL, NULL);
	DefineCustomIntVariable(
		"rownum.chunk_size",
		"Sets the number of bytes of a file that a process claims at a time.",
		"This is for testing. It changes no result.", &rownum_chunk_size,
		DEFAULT_CHUNK_SIZE, 1, LARGEST_CHUNK_SIZE, PGC_USERSET,
		GUC_UNIT_BYTE | GUC_NOT_IN_SAMPLE, NULL, NULL, NULL);
}
