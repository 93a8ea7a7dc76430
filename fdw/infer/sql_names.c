/*
 * sql_names.c
 *	  Derives unique SQL identifiers from header names and file names.
 */
#include "postgres.h"

#include "catalog/heap.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "base/names.h"
#include "fdw/infer/sql_names.h"

HTAB *
create_name_table(Size entry_size)
{
	HASHCTL control = {.keysize = NAMEDATALEN,
					   .entrysize = entry_size,
					   .hcxt = CurrentMemoryContext};

	return hash_create("rownum names", 64, &control,
					   HASH_ELEM | HASH_STRINGS | HASH_CONTEXT);
}

/* Appends "suffix" to "stem", truncating "stem" to fit an identifier. */
static char *
append_name_suffix(const char *stem, const char *suffix)
{
	int max_stem_length = NAMEDATALEN - 1 - (int) strlen(suffix);

	return psprintf("%s%s",
					pnstrdup(stem, pg_mbcliplen(stem, (int) strlen(stem),
												max_stem_length)),
					suffix);
}

char *
make_sql_name(const char *text)
{
	return append_name_suffix(normalize_header_name(text), "");
}

/* Adds "name" to "used_names".  Returns false if it was not available. */
static bool
reserve_name(HTAB *used_names, const char *name, bool is_column)
{
	bool found;

	hash_search(used_names, name, HASH_ENTER, &found);
	return !found && !(is_column && SystemAttributeByName(name) != NULL);
}

List *
make_unique_names(List *texts, const char *fallback, bool are_columns)
{
	HTAB *used_names = create_name_table(NAMEDATALEN);
	List *names = NIL;
	ListCell *text;
	ListCell *cell;

	/* Assign unsuffixed names first, so that no generated name takes one. */
	foreach(text, texts)
	{
		char *name = make_sql_name(lfirst(text));
		bool is_available =
			name[0] != '\0' && reserve_name(used_names, name, are_columns);

		names = lappend(names, is_available ? name : NULL);
	}
	forboth(text, texts, cell, names)
	{
		char *stem = normalize_header_name(lfirst(text));
		int number = 2;

		if (stem[0] == '\0')
		{
			stem = pstrdup(fallback);
			number = foreach_current_index(text) + 1;
		}
		for (; lfirst(cell) == NULL; number++)
		{
			char *name = append_name_suffix(stem, psprintf("_%d", number));

			CHECK_FOR_INTERRUPTS();
			if (reserve_name(used_names, name, are_columns))
				lfirst(cell) = name;
			else
				pfree(name);
		}
	}
	return names;
}
