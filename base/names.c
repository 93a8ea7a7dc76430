/*
 * names.c
 *	  Pairs column names with the names in a header.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/formatting.h"

#include "base/names.h"

/*
 * Flags for name variants, which are tried in order of their combined
 * value
 */
#define VARIANT_TRUNCATED 0x01	  /* truncated like an identifier */
#define VARIANT_WITH_SYMBOLS 0x02 /* normalized, but with its symbols */
#define VARIANT_NORMALIZED 0x04
#define VARIANT_COUNT 6

/* Unlike punctuation, these change what a name means. */
#define SYMBOLS "#$%&*+<=>@^|~"

/* The name of a column or of a field, and its number */
typedef struct IndexedName
{
	const char *text;
	int index;
} IndexedName;

typedef struct IndexedNameList
{
	IndexedName *items;
	int count;
} IndexedNameList;

char *
normalize_header_name(const char *name)
{
	char *normalized = str_tolower(name, strlen(name), DEFAULT_COLLATION_OID);
	char *out = normalized;
	bool has_separator = false;

	for (const char *in = normalized; *in != '\0'; in++)
	{
		if (GetDatabaseEncoding() == PG_UTF8 &&
			strncmp(in, NO_BREAK_SPACE, 2) == 0)
		{
			has_separator = true;
			in++;
		}
		else if (!IS_HIGHBIT_SET(*in) && !isalnum((unsigned char) *in))
			has_separator = true;
		else
		{
			if (has_separator && out > normalized)
				*out++ = '_';
			*out++ = *in;
			has_separator = false;
		}
	}
	*out = '\0';
	return normalized;
}

/* Returns the SYMBOLS of a name, in order. */
static char *
extract_symbols(const char *name)
{
	char *symbols = palloc(strlen(name) + 1);
	char *out = symbols;

	for (; (name = strpbrk(name, SYMBOLS)) != nullptr; name++)
		*out++ = *name;
	*out = '\0';
	return symbols;
}

bool
have_same_symbols(const char *left, const char *right)
{
	return strcmp(extract_symbols(left), extract_symbols(right)) == 0;
}

static int
compare_names(const void *a, const void *b)
{
	const IndexedName *left = a;
	const IndexedName *right = b;
	int order = strcmp(left->text, right->text);

	return order != 0 ? order : left->index - right->index;
}

static IndexedNameList
sort_names(const char **texts, int count, int variant)
{
	IndexedNameList names = {palloc(count * sizeof(IndexedName)), 0};

	for (int i = 0; i < count; i++)
	{
		const char *text = texts[i];

		CHECK_FOR_INTERRUPTS();
		if (text == NULL)
			continue;
		if (variant & (VARIANT_WITH_SYMBOLS | VARIANT_NORMALIZED))
			text = normalize_header_name(text);
		if (variant & VARIANT_TRUNCATED)
			text = pnstrdup(
				text, pg_mbcliplen(text, (int) strlen(text), NAMEDATALEN - 1));
		if (variant & VARIANT_WITH_SYMBOLS)
			text = psprintf("%s%s", text, extract_symbols(texts[i]));

		/* "%" and "#" both normalize to "", but must not match. */
		if (text[0] != '\0' || is_blank_name(texts[i]))
			names.items[names.count++] = (IndexedName){text, i};
	}
	qsort(names.items, names.count, sizeof(IndexedName), compare_names);
	return names;
}

static bool
has_name_at(IndexedNameList names, int index, const char *text)
{
	return index >= 0 && index < names.count &&
		   strcmp(names.items[index].text, text) == 0;
}

/* Returns the column names that "variant" applies to, sorted. */
static IndexedNameList
sort_column_names(const char **columns, const bool *is_explicit, int ncolumns,
				  int variant)
{
	const char **eligible = palloc0(ncolumns * sizeof(char *));

	for (int i = 0; i < ncolumns; i++)
	{
		bool has_explicit_name = is_explicit != nullptr && is_explicit[i];

		if (!(variant &
			  (has_explicit_name ? VARIANT_NORMALIZED : VARIANT_WITH_SYMBOLS)))
			eligible[i] = columns[i];
	}
	return sort_names(eligible, ncolumns, variant & ~VARIANT_TRUNCATED);
}

int
pair_names(const char **columns, int ncolumns, const char **fields,
		   int nfields, int *field_indexes)
{
	return pair_header_names(columns, nullptr, ncolumns, fields, nfields,
							 field_indexes);
}

int
pair_header_names(const char **columns, const bool *is_explicit, int ncolumns,
				  const char **fields, int nfields, int *field_indexes)
{
	int ambiguous = -1;

	for (int variant = 0; variant < VARIANT_COUNT; variant++)
	{
		IndexedNameList column_names =
			sort_column_names(columns, is_explicit, ncolumns, variant);
		IndexedNameList field_names;
		int f = 0;

		if (column_names.count == 0)
			continue;
		field_names = sort_names(fields, nfields, variant);
		for (int c = 0; c < column_names.count; c++)
		{
			IndexedName column = column_names.items[c];

			while (f < field_names.count &&
				   strcmp(field_names.items[f].text, column.text) < 0)
				f++;
			if (!has_name_at(field_names, f, column.text))
				continue;

			/* Spreadsheets add fields with no name at the end. */
			if (column.text[0] != '\0' &&
				has_name_at(field_names, f + 1, column.text) &&
				!has_name_at(column_names, c - 1, column.text) &&
				!has_name_at(column_names, c + 1, column.text))
				ambiguous = column.index;
			field_indexes[column.index] = field_names.items[f].index;
			columns[column.index] = NULL;
			fields[field_names.items[f++].index] = NULL;
		}
	}
	return ambiguous;
}
