/*
 * fast_uuid.h
 *	  Parses a UUID in its canonical text format.
 */
#ifndef ROWNUM_CONVERT_FAST_UUID_H
#define ROWNUM_CONVERT_FAST_UUID_H

#include "utils/uuid.h"

/* Sets *uuid, or returns false if "text" is in any other format. */
static inline bool
try_parse_uuid(const char *text, uint32 length, pg_uuid_t *uuid)
{
	static const uint8 starts[UUID_LEN] = {0,  2,  4,  6,  9,  11, 14, 16,
										   19, 21, 24, 26, 28, 30, 32, 34};
	/* Maps a hexadecimal digit to its value plus 0x10, and other bytes to 0.
	 */
	static const uint8 hex[256] = {
		['0'] = 0x10, 0x11, 0x12,		  0x13, 0x14, 0x15, 0x16, 0x17,
		0x18,		  0x19, ['A'] = 0x1A, 0x1B, 0x1C, 0x1D, 0x1E, 0x1F,
		['a'] = 0x1A, 0x1B, 0x1C,		  0x1D, 0x1E, 0x1F};
	uint8 all_digits = 0x10;

	if (length != 36 || text[8] != '-' || text[13] != '-' || text[18] != '-' ||
		text[23] != '-')
		return false;
	for (int i = 0; i < UUID_LEN; i++)
	{
		uint8 high = hex[(uint8) text[starts[i]]];
		uint8 low = hex[(uint8) text[starts[i] + 1]];

		all_digits &= high & low;
		uuid->data[i] = (uint8) (high << 4 | (low & 0x0F));
	}
	return all_digits != 0;
}

#endif /* ROWNUM_CONVERT_FAST_UUID_H */
