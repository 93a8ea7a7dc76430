/*
 * column_set.h
 *	  The state of a ColumnSet, for the files that implement it.
 */
#ifndef ROWNUM_READER_COLUMN_SET_H
#define ROWNUM_READER_COLUMN_SET_H

#include "fdw/convert/soft_converter.h"
#include "fdw/format/format.h"
#include "fdw/reader/defaults.h"

typedef struct ScanColumn
{
	int attribute; /* its index in the table's descriptor */
	const char *name;
	MetadataKind metadata;
	Converter *converter;
	SoftConverter *soft_converter; /* if the options ignore errors */
	ColumnDefault *column_default; /* if the options have a default marker */
	bool is_deferred;			   /* the caller converts it */
	bool is_late;				   /* the batch's LateMaterializer fills it */
	bool has_recoverable_input;
	bool is_hidden; /* the user can select it only through a view */
} ScanColumn;

typedef struct ColumnSet
{
	const FormatRoutine *format;
	FormatScan *scan;
	Oid relid;		   /* or InvalidOid */
	ScanColumn *items; /* the requested ones, then those only validated */
	int count;
	TupleDesc requested;
	Batch *batch; /* has a vector per item; ncolumns counts the requested */
} ColumnSet;

#endif /* ROWNUM_READER_COLUMN_SET_H */
