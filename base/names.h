/*
 * names.h
 *	  Pairs column names with the names in a header.
 */
#ifndef ROWNUM_BASE_NAMES_H
#define ROWNUM_BASE_NAMES_H

#define NO_BREAK_SPACE "\xC2\xA0"

/*
 * Returns "name" in lower case, with one underscore between adjacent
 * words.
 */
extern char *normalize_header_name(const char *name);

static inline bool
is_blank_name(const char *name)
{
	return name[strspn(name, " ")] == '\0';
}

/*
 * For each of "columns" that matches one of "fields", stores the field's
 * index in "field_indexes" and sets both names to NULL.  Returns the index
 * of a column that matches several fields, or -1.
 */
extern int pair_names(const char **columns, int ncolumns, const char **fields,
					  int nfields, int *field_indexes);

/*
 * Like pair_names(), but a column with is_explicit[] set matches only a
 * field that has the same symbols.
 */
extern int pair_header_names(const char **columns, const bool *is_explicit,
							 int ncolumns, const char **fields, int nfields,
							 int *field_indexes);

/*
 * Returns true if two names have the same sequence of symbols, such as $
 * and %.
 */
extern bool have_same_symbols(const char *left, const char *right);

#endif /* ROWNUM_BASE_NAMES_H */
