/*
 * header_detection.h
 *	  Detects a file's delimiter and header without a table definition.
 */
#ifndef ROWNUM_CSV_HEADER_DETECTION_H
#define ROWNUM_CSV_HEADER_DETECTION_H

#include "fdw/format/format.h"

/*
 * The FormatRoutine callbacks of the same names.  If columns are bound by
 * position, the first line of the first non-empty file describes all files.
 */
extern SchemaDetector *csv_create_detector(const TableOptions *options,
										   const char *delimiter);
extern const DetectedSchema *
csv_detect_schema(SchemaDetector *base, const FileList *files, int file);

#endif /* ROWNUM_CSV_HEADER_DETECTION_H */
