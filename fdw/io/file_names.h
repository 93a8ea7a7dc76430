/*
 * file_names.h
 *	  Decides by their names which of a directory's files a table reads.
 */
#ifndef ROWNUM_IO_FILE_NAMES_H
#define ROWNUM_IO_FILE_NAMES_H

typedef enum FileNameKind
{
	FILE_NAME_DELIMITED,	/* read */
	FILE_NAME_OTHER_FORMAT, /* data that is not read, which is reported */
	FILE_NAME_NOT_DATA		/* such as a checksum or a partial upload */
} FileNameKind;

/* Returns true if directory walks skip the path component "name". */
extern bool is_hidden_name(const char *name);

/* Returns true if "name" ends in ".json", ignoring case. */
extern bool is_json_name(const char *name);

/* Classifies a file by the last component of its path. */
extern FileNameKind classify_file_name(const char *name);

/* Returns a copy without the suffixes of a delimited file and compression. */
extern char *strip_data_suffixes(const char *name);

/* Returns true if "name" ends in .zip, in any case. */
extern bool is_zip_name(const char *name);

#endif /* ROWNUM_IO_FILE_NAMES_H */
