/*
 * option_parser.h
 *	  Option names, and the parsing of values that several options share.
 */
#ifndef ROWNUM_OPTIONS_OPTION_PARSER_H
#define ROWNUM_OPTIONS_OPTION_PARSER_H

#include "nodes/parsenodes.h"

typedef enum OptionId
{
	OPTION_FILENAME,
	OPTION_HEADER,
	OPTION_DELIMITER,
	OPTION_QUOTE,
	OPTION_ESCAPE,
	OPTION_NULL,
	OPTION_ENCODING,
	OPTION_DATE_ORDER,
	OPTION_DECIMAL,
	OPTION_THOUSANDS,
	OPTION_TRIM,
	OPTION_KEEP_BLANK_ROWS,
	OPTION_ON_ERROR,
	OPTION_REJECT_LIMIT,
	OPTION_FORMAT,
	OPTION_SKIP_LINES,
	OPTION_FILE_ORDER,
	OPTION_APPEND_ONLY,
	OPTION_LOG_VERBOSITY,
	OPTION_FILL_MISSING_FIELDS,
	OPTION_DEFAULT,
	OPTION_FOOTER,
	OPTION_ROW_NAMES,
	OPTION_SECOND_HEADER,
	OPTION_COMMENT,
	OPTION_STRICT_COMMENTS,
	OPTION_COLUMN_NAME,
	OPTION_OPTIONAL,
	OPTION_COLUMN_NULL,
	OPTION_FORCE_NULL,
	OPTION_FORCE_NOT_NULL,
	OPTION_METADATA,
	OPTION_EPOCH,
	OPTION_NEGATIVE_FORMAT,
	OPTION_TIME_SEPARATOR,
	OPTION_NULL_ZERO_DATES,
	OPTION_UNWRAP_FORMULAS,
	OPTION_DIRECTORY
} OptionId;

/* Returns the option "name" of objects in "catalog", or raises an error. */
extern OptionId find_option(const char *name, Oid catalog);

/* Raises the error for an invalid value of "option". */
[[noreturn]] extern void reject_option_value(DefElem *option,
											 const char *hint);

/* Raises the error for an invalid combination of values. */
[[noreturn]] extern void reject_option_conflict(const char *message);

/* Returns true if the option's value is "value", ignoring case. */
extern bool option_has_value(DefElem *option, const char *value);

/* Returns a Boolean option's value, or raises an error. */
extern bool parse_boolean_option(DefElem *option);

/* Returns the value's index in "keywords", from 1, or raises an error. */
extern int parse_keyword_option(DefElem *option, const char *const *keywords,
								int keyword_count);

/* Returns false for "first" and true for "second", or raises an error. */
extern bool parse_binary_option(DefElem *option, const char *first,
								const char *second);

/* Returns a NULL or default marker.  Raises an error if it has a newline. */
extern const char *parse_null_option(DefElem *option);

#endif /* ROWNUM_OPTIONS_OPTION_PARSER_H */
