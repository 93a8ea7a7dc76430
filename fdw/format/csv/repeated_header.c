/*
 * repeated_header.c
 *	  Recognizes a header line among the rows, as in concatenated files.
 *
 * In such a line every field is one of the header's names, so any one field
 * can rule a row out.  select_rows() tests the first two bytes of a single
 * probe field.  After a false positive the probe moves to a field that would
 * have ruled that row out, so it converges on one that always does, such as a
 * number.  Rows that pass in every field are tested with a Bloom filter, and
 * only then with pair_names().
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_collation.h"
#include "utils/formatting.h"
#include "utils/memutils.h"

#include "base/names.h"
#include "fdw/convert/soft_converter.h"
#include "fdw/format/csv/repeated_header.h"

static const HeaderByteSet all_bytes = {
	{PG_UINT64_MAX, PG_UINT64_MAX, PG_UINT64_MAX, PG_UINT64_MAX}};

static void
add_byte(HeaderByteSet *set, uint8 byte)
{
	set->bits[byte / 64] |= UINT64CONST(1) << byte % 64;
}

static void
add_both_cases(HeaderByteSet *set, uint8 byte)
{
	add_byte(set, pg_ascii_tolower(byte));
	add_byte(set, pg_ascii_toupper(byte));
}

/* Returns UTF-8 text in the server encoding, or nullptr on failure. */
static char *
try_recode(char *text, int length)
{
	int capacity = length * MAX_CONVERSION_GROWTH + 1;
	char *recoded;

	if (!texts_need_recoding())
		return text;
	recoded = palloc(capacity);
	if (pg_do_encoding_conversion_buf(
			FindDefaultConversionProc(PG_UTF8, GetDatabaseEncoding()), PG_UTF8,
			GetDatabaseEncoding(), (unsigned char *) text, length,
			(unsigned char *) recoded, capacity, true) < length)
		return nullptr;
	return recoded;
}

/* Returns a record's fields in the server encoding, or nullptr if invalid. */
static const char **
extract_names(const CsvIndex *index, uint32 record)
{
	uint32 field_count = csv_get_field_count(index, record);
	const char **names = palloc(field_count * sizeof(char *));

	for (uint32 i = 0; i < field_count; i++)
	{
		CsvSpan span = get_record_field(index, record, i);
		char *text = palloc(span.end - span.start + CSV_UNESCAPE_SLACK);
		int length;

		csv_unquote(index, &span);
		length =
			(int) csv_unescape(index, skip_byte_order_mark(index, span), text);
		text[length] = '\0';
		if (!pg_verify_mbstr(PG_UTF8, text, length, true))
			return nullptr;
		names[i] = try_recode(text, length);
		if (names[i] == nullptr)
			return nullptr;
	}
	return names;
}

/* Adds the first two bytes of UTF-8 "text", and its first to "initials". */
static void
add_prefix(HeaderMatcher *matcher, const char *text, HeaderByteSet *initials)
{
	uint8 first = text[0];

	add_both_cases(initials, first);
	if (IS_HIGHBIT_SET(first))
		add_byte(&matcher->prefixes[first], text[1]);
	else if (is_ascii_alnum(first))
	{
		HeaderByteSet *lower = &matcher->prefixes[pg_ascii_tolower(first)];

		if (is_ascii_alnum(text[1]))
			add_both_cases(lower, text[1]);
		else
			*lower = all_bytes;
		matcher->prefixes[pg_ascii_toupper(first)] = *lower;
	}
}

/* Adds the prefixes of a name in either letter case. */
static void
add_name_prefixes(HeaderMatcher *matcher, const char *name,
				  HeaderByteSet *initials)
{
	char *text = normalize_header_name(name);

	add_prefix(matcher, pg_server_to_any(text, (int) strlen(text), PG_UTF8),
			   initials);
	if (!IS_HIGHBIT_SET(text[0]))
		return;
	text = str_toupper(text, strlen(text), DEFAULT_COLLATION_OID);
	add_prefix(matcher, pg_server_to_any(text, (int) strlen(text), PG_UTF8),
			   initials);
}

/* Adds the prefixes of every variant of the header's names. */
static void
add_prefixes(HeaderMatcher *matcher, const CsvIndex *index)
{
	/* What may follow leading punctuation: more of it, or a name's initial */
	HeaderByteSet initials = {};
	bool may_be_empty = matcher->is_realigned;

	for (uint32 i = 0; i < matcher->name_count; i++)
	{
		CsvSpan span = get_record_field(index, 0, i);
		const char *text;

		csv_unquote(index, &span);
		text = index->data + span.start;
		may_be_empty |= !is_ascii_alnum(*text) && !IS_HIGHBIT_SET(*text);
		add_prefix(matcher, text, &initials);
		if (matcher->names != nullptr)
			add_name_prefixes(matcher, matcher->names[i], &initials);
	}
	for (int byte = 0; byte <= UINT8_MAX; byte++)
		if (!is_ascii_alnum(byte))
			add_byte(&initials, byte);
	for (int byte = 0; !IS_HIGHBIT_SET(byte); byte++)
	{
		bool is_separator = (byte == index->dialect.delimiter[0] &&
							 index->dialect.extra_length == 0) ||
							byte == '\n' || byte == '\r';

		if (!is_ascii_alnum(byte) && (may_be_empty || !is_separator))
			matcher->prefixes[byte] = may_be_empty ? all_bytes : initials;
	}
	add_prefix(matcher, UTF8_BYTE_ORDER_MARK, &initials);
	add_prefix(matcher, NO_BREAK_SPACE, &initials);
}

static bool
has_letter(const char *text)
{
	for (; *text != '\0'; text++)
		if (IS_HIGHBIT_SET(*text) || isalpha((unsigned char) *text))
			return true;
	return false;
}

static bool
is_first_field_quoted(const CsvIndex *index, uint32 record)
{
	return index->data[csv_get_record_start(index, record)] ==
		   index->dialect.quote;
}

void
init_header_matcher(FileLayout *layout, const CsvIndex *index)
{
	HeaderMatcher *matcher = layout->matcher;
	MemoryContext caller = MemoryContextSwitchTo(layout->file_context);

	matcher->name_count = index->nfields;
	matcher->is_first_quoted = is_first_field_quoted(index, 0);

	/* Under the header "0,1", the rows "0,-1" and "1,0" are data. */
	if (has_letter(layout->header.data))
		matcher->names = extract_names(index, 0);
	MemoryContextSwitchTo(caller);

	for (uint32 i = 0; i < matcher->name_count; i++)
	{
		CsvSpan span = get_record_field(index, 0, i);

		name_filter_add(&matcher->filter, index->data + span.start,
						span.end - span.start);
	}

	/* Otherwise select_rows() stops at such a line for its field count. */
	if (matcher->name_count == layout->nfields)
		add_prefixes(matcher, index);
}

void
realign_header_matcher(FileLayout *layout, const CsvIndex *index)
{
	HeaderMatcher *matcher = layout->matcher;

	Assert(abs((int) layout->nfields - (int) matcher->name_count) == 1);
	matcher->is_realigned = true;
	matcher->probe_field = 0;
	name_filter_add(&matcher->filter, "", 0);
	add_prefixes(matcher, index);
}

/* Adds the first two bytes of the field at "offset" of a line. */
static void
add_field_prefix(FileLayout *layout, const char *line, size_t length,
				 size_t offset)
{
	HeaderByteSet *prefixes = layout->matcher->prefixes;

	offset += offset < length && line[offset] == layout->dialect.quote;
	if (offset == length)
		prefixes['\n'] = prefixes['\r'] = prefixes['\0'] = all_bytes;
	else if (offset + 1 == length)
		prefixes[(uint8) line[offset]] = all_bytes;
	else
		add_byte(&prefixes[(uint8) line[offset]], line[offset + 1]);
}

void
add_line_prefixes(FileLayout *layout, const char *line, size_t length)
{
	char last_byte = layout->dialect.delimiter[layout->dialect.extra_length];
	uint32 max_field_count = 1;

	for (size_t i = 0; i < length; i++)
		max_field_count += line[i] == last_byte;

	/* select_rows() stops at a shorter line for its field count. */
	if (max_field_count < layout->nfields)
		return;
	for (size_t i = 0; i <= length; i++)
		if (i == 0 || line[i - 1] == last_byte)
			add_field_prefix(layout, line, length, i);
}

void
init_byte_order_mark_check(FileLayout *layout)
{
	if (layout->matcher->name_count == 0)
		add_prefix(layout->matcher, UTF8_BYTE_ORDER_MARK, &(HeaderByteSet){});
}

bool
has_misplaced_byte_order_mark(const FileLayout *layout, const CsvIndex *index,
							  uint32 record)
{
	CsvSpan span = get_record_field(index, record, 0);

	return layout->matcher->name_count == 0 &&
		   layout->options->format != FORMAT_TEXT &&
		   skip_byte_order_mark(index, span).start != span.start;
}

static bool
has_header_bytes(const FileLayout *layout, const CsvIndex *index,
				 uint32 record)
{
	CsvSpan span = skip_byte_order_mark(index, get_record_span(index, record));

	return span.end - span.start == (uint32) layout->header.len &&
		   memcmp(index->data + span.start, layout->header.data,
				  layout->header.len) == 0;
}

/* Moves the probe to the next field that rules the record out, if any does. */
static bool
try_move_probe(HeaderMatcher *matcher, const CsvIndex *index, uint32 record)
{
	uint32 field_count = csv_get_field_count(index, record);
	const uint32 *edges = index->edges + index->records[record].first_field;
	uint32 field = matcher->probe_field;

	for (uint32 i = 0; i < field_count; i++)
	{
		const char *text = index->data + (edges[field] + 1);

		if (!has_header_prefix(matcher,
							   text + (*text == index->dialect.quote)))
		{
			matcher->probe_field = field;
			return true;
		}
		if (++field == field_count)
			field = 0;
	}
	return false;
}

static bool
passes_name_filter(const HeaderMatcher *matcher, const CsvIndex *index,
				   uint32 record)
{
	uint32 field_count = csv_get_field_count(index, record);

	for (uint32 i = 0; i < field_count; i++)
	{
		CsvSpan span = get_record_field(index, record, i);

		if (!name_filter_may_contain(&matcher->filter,
									 index->data + span.start,
									 span.end - span.start))
			return false;
	}
	return true;
}

/* Returns true if each explicit column_name has the symbols of its field. */
static bool
satisfies_column_names(const FileLayout *layout, const char **names)
{
	if (layout->options->header != HEADER_MATCH)
		return true;
	for (int i = 0; i < layout->table->natts; i++)
	{
		const char *column_name = layout->options->columns[i].column_name;
		int name_index = layout->fields[i] - layout->has_row_names;

		if (column_name != nullptr && name_index >= 0 &&
			!have_same_symbols(column_name, names[name_index]))
			return false;
	}
	return true;
}

static const char **
copy_names(const char **names, int count)
{
	return memcpy(palloc(count * sizeof(char *)), names,
				  count * sizeof(char *));
}

/*
 * Converts the fields of a record that has the rows' field count to the
 * header's, which differs by one empty field.  Returns nullptr if "names" is
 * nullptr or lacks that field.
 */
static const char **
realign_names(const FileLayout *layout, const char **names)
{
	uint32 count = layout->nfields;

	if (names == nullptr)
		return nullptr;
	if (layout->has_row_names)
		return names[0][0] == '\0' ? names + 1 : nullptr;
	if (layout->has_trailing_delimiter)
		return names[count - 1][0] == '\0' ? names : nullptr;
	names = repalloc(names, (count + 1) * sizeof(char *));
	names[count] = "";
	return names;
}

/* Compares a record's fields, which may be nullptr, with the header's. */
static HeaderRepeat
compare_with_header(const FileLayout *layout, const char **names)
{
	int count = (int) layout->matcher->name_count;
	const char **unpaired = copy_names(layout->matcher->names, count);
	int *fields = palloc(count * sizeof(int));
	bool is_same_order = true;

	if (names == nullptr)
		return HEADER_REPEAT_NONE;
	pair_names(unpaired, count, copy_names(names, count), count, fields);
	for (int i = 0; i < count; i++)
	{
		if (unpaired[i] != nullptr)
			return HEADER_REPEAT_NONE;
		is_same_order &= fields[i] == i;
	}
	if (count == 1)
		return HEADER_REPEAT_AMBIGUOUS;
	return is_same_order && satisfies_column_names(layout, names)
			   ? HEADER_REPEAT_SAME
			   : HEADER_REPEAT_DIFFERENT;
}

/* Like compare_with_header(), for fewer fields than the header has. */
static HeaderRepeat
compare_short_record(const HeaderMatcher *matcher, const char **names,
					 int field_count)
{
	int count = (int) matcher->name_count;
	bool has_any_letter = false;

	if (names == nullptr)
		return HEADER_REPEAT_NONE;
	for (int i = 0; i < field_count; i++)
		has_any_letter |= has_letter(names[i]);
	pair_names(names, field_count, copy_names(matcher->names, count), count,
			   palloc(field_count * sizeof(int)));
	for (int i = 0; i < field_count; i++)
		if (names[i] != nullptr)
			return HEADER_REPEAT_NONE;
	return has_any_letter ? HEADER_REPEAT_DIFFERENT : HEADER_REPEAT_NONE;
}

HeaderRepeat
match_repeated_header(const FileLayout *layout, const CsvIndex *index,
					  uint32 record)
{
	HeaderMatcher *matcher = layout->matcher;
	uint32 field_count = csv_get_field_count(index, record);
	bool is_realigned =
		matcher->is_realigned && field_count == layout->nfields;
	bool is_short_row = layout->options->fill_missing_fields &&
						field_count > 1 && field_count < matcher->name_count;
	const char **names;
	MemoryContext scratch;
	MemoryContext caller;
	HeaderRepeat result;

	if (matcher->name_count == 0)
		return HEADER_REPEAT_NONE;
	if (has_header_bytes(layout, index, record))
		return matcher->name_count > 1 && has_letter(layout->header.data)
				   ? HEADER_REPEAT_SAME
				   : HEADER_REPEAT_AMBIGUOUS;
	if ((field_count != matcher->name_count && !is_short_row &&
		 !is_realigned) ||
		(!is_short_row && field_count == layout->nfields &&
		 try_move_probe(matcher, index, record)) ||
		matcher->names == nullptr ||
		!passes_name_filter(matcher, index, record))
		return HEADER_REPEAT_NONE;

	/* Quoting is how a file of one column marks such a value as data. */
	if (matcher->name_count == 1 && !matcher->is_first_quoted &&
		is_first_field_quoted(index, record))
		return HEADER_REPEAT_NONE;

	scratch = AllocSetContextCreate(
		CurrentMemoryContext, "rownum later header", ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(scratch);
	names = extract_names(index, record);
	if (is_realigned)
		names = realign_names(layout, names);
	result = is_short_row
				 ? compare_short_record(matcher, names, (int) field_count)
				 : compare_with_header(layout, names);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return result;
}
