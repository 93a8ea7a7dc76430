/*
 * estimate.h
 *	  Estimates the rows in files from a small sample.
 */
#ifndef ROWNUM_READER_ESTIMATE_H
#define ROWNUM_READER_ESTIMATE_H

#include "storage/block.h"

#include "fdw/io/listing.h"
#include "fdw/options/options.h"

typedef struct ContentEstimate
{
	double rows;
	double bytes; /* after decompression */
} ContentEstimate;

/* Samples a few of the files.  If "options" is NULL, estimates only bytes. */
extern ContentEstimate estimate_contents(const FileList *files,
										 const TableOptions *options);

/* Converts a size to the unit of pg_class.relpages. */
static inline BlockNumber
bytes_to_pages(uint64 bytes)
{
	return Min(Max((bytes + BLCKSZ - 1) / BLCKSZ, 1), PG_INT32_MAX);
}

#endif /* ROWNUM_READER_ESTIMATE_H */
