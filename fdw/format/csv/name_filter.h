/*
 * name_filter.h
 *	  A Bloom filter of header names, for testing raw fields cheaply.
 */
#ifndef ROWNUM_CSV_NAME_FILTER_H
#define ROWNUM_CSV_NAME_FILTER_H

#define NAME_FILTER_BITS 4096

/* Zero bytes are the empty filter. */
typedef struct NameFilter
{
	uint64 bits[NAME_FILTER_BITS / 64];
} NameFilter;

static inline bool
is_ascii_alnum(uint8 byte)
{
	return (byte >= '0' && byte <= '9') ||
		   ((byte | ' ') >= 'a' && (byte | ' ') <= 'z');
}

/*
 * Hashes UTF-8 text so that names that pair_names() matches hash alike.  Other
 * characters than ASCII are only counted, except those with the first byte of
 * a no-break space or a byte-order mark.
 */
static inline uint32
hash_header_name(const char *text, size_t length)
{
	uint32 hash = 0;

	for (size_t i = 0; i < length; i++)
	{
		uint8 byte = text[i];

		if (is_ascii_alnum(byte))
			hash = hash * 37 + (byte | ' ');
		else if (byte > 0xC2 && byte != 0xEF)
			hash = hash * 37 + 1;
	}
	return hash % NAME_FILTER_BITS;
}

static inline void
name_filter_add(NameFilter *filter, const char *text, size_t length)
{
	uint32 bit = hash_header_name(text, length);

	filter->bits[bit / 64] |= UINT64CONST(1) << bit % 64;
}

static inline bool
name_filter_may_contain(const NameFilter *filter, const char *text,
						size_t length)
{
	uint32 bit = hash_header_name(text, length);

	return filter->bits[bit / 64] >> bit % 64 & 1;
}

#endif /* ROWNUM_CSV_NAME_FILTER_H */
