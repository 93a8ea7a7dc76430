/*
 * file_names.c
 *	  Decides by their names which of a directory's files a table reads.
 */
#include "postgres.h"

#include "fdw/io/file_names.h"

static const char *const delimited_suffixes[] = {".csv", ".tsv", ".txt",
												 ".psv", ".tab", NULL};
static const char *const compression_suffixes[] = {
	".gz",	".gzip", ".zst",	".zstd",	".bz2", ".xz",
	".lz4", ".zip",	 ".snappy", ".deflate", NULL};
static const char *const other_format_suffixes[] = {
	".dat",	  ".zip",	  ".parquet", ".jsonl", ".ndjson", ".avro", ".orc",
	".arrow", ".feather", ".xlsx",	  ".xlsm",	".xlsb",   ".xls",	".ods",
	".tar",	  ".tgz",	  ".7z",	  ".rar",	NULL};
static const char *const zip_suffixes[] = {".zip", NULL};
static const char *const json_suffixes[] = {".json", NULL};

/* JSON files that describe the data beside them */
static const char *const metadata_suffixes[] = {
	"manifest.json", "metadata.json", "schema.json", "datapackage.json", NULL};

/* Returns the length of the suffix that name[0..length) ends in, or 0. */
static size_t
match_suffix(const char *name, size_t length, const char *const *suffixes)
{
	for (; *suffixes != NULL; suffixes++)
	{
		size_t suffix_length = strlen(*suffixes);

		if (suffix_length <= length &&
			pg_strncasecmp(name + length - suffix_length, *suffixes,
						   suffix_length) == 0)
			return suffix_length;
	}
	return 0;
}

/* Spark writes _day=1 for a Hive partition column named _day. */
bool
is_hidden_name(const char *name)
{
	return name[0] == '.' || (name[0] == '_' && strchr(name, '=') == NULL);
}

bool
is_zip_name(const char *name)
{
	return match_suffix(name, strlen(name), zip_suffixes) > 0;
}

bool
is_json_name(const char *name)
{
	return match_suffix(name, strlen(name), json_suffixes) > 0;
}

FileNameKind
classify_file_name(const char *name)
{
	size_t length = strlen(name);
	size_t stem_length =
		length - match_suffix(name, length, compression_suffixes);

	if (match_suffix(name, stem_length, delimited_suffixes) > 0)
		return FILE_NAME_DELIMITED;
	if (match_suffix(name, length, other_format_suffixes) > 0 ||
		match_suffix(name, stem_length, other_format_suffixes) > 0)
		return FILE_NAME_OTHER_FORMAT;

	/* Hive and Redshift number their files, and give them no suffix. */
	if (strcspn(name, ".") == stem_length &&
		strcspn(name, "0123456789") < stem_length)
		return FILE_NAME_DELIMITED;
	if (stem_length < length)
		return FILE_NAME_OTHER_FORMAT;
	if (is_json_name(name) &&
		match_suffix(name, length, metadata_suffixes) == 0)
		return FILE_NAME_OTHER_FORMAT;
	return FILE_NAME_NOT_DATA;
}

char *
strip_data_suffixes(const char *name)
{
	size_t length = strlen(name);

	length -= match_suffix(name, length, compression_suffixes);
	length -= match_suffix(name, length, delimited_suffixes);
	return pnstrdup(name, length);
}
