/*
 * file_identity.c
 *	  Identifies a listed file by its path, status and content.
 *
 * Digests of content are stored, so what goes into them must never change.
 *
 * Every write sets a file's ctime, and no program can set it back.  So a file
 * with the same status has the same bytes, unless it was hashed within the
 * same tick of the file system's clock in which it was last written.
 */
#include "postgres.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/rel.h"
#include "utils/timestamp.h"

#include "base/catalog.h"
#include "fdw/io/hive_partitions.h"
#include "fdw/reader/format_registry.h"
#include "merge/ingest/file_identity.h"
#include "query/pipeline/select.h"

/* Upper bounds of a clock tick, with and without fractional seconds */
#define FINE_TICK_MS 50
#define COARSE_TICK_MS 2050

#define HASH_BLOCK_SIZE ((uint64) 256 * 1024)

static Digest
make_digest(XXH128_hash_t hash)
{
	XXH128_canonical_t canonical;
	Digest digest;

	XXH128_canonicalFromHash(&canonical, hash);
	memcpy(digest.data, canonical.digest, UUID_LEN);
	return digest;
}

StatCacheEntry
make_stat_cache_entry(const FileList *files, int file)
{
	const FileEntry *entry = &files->files[file];
	const char *path = get_file_path(files, file);
	uint64 status[] = {entry->version.object_id[0],
					   entry->version.object_id[1],
					   entry->size,
					   entry->mtime.tv_sec,
					   entry->mtime.tv_nsec,
					   entry->version.revision[0],
					   entry->version.revision[1]};

	return (StatCacheEntry){
		.path = make_digest(XXH3_128bits(path, strlen(path))),
		.status = make_digest(XXH3_128bits(status, sizeof(status)))};
}

static TimestampTz
convert_timespec(struct timespec time)
{
	return time_t_to_timestamptz(time.tv_sec) + time.tv_nsec / 1000;
}

/* A copied file can have an mtime from a clock that is ahead. */
TimestampTz
get_file_write_time(const FileList *files, const FileEntry *entry)
{
	return Min(convert_timespec(entry->mtime),
			   convert_timespec(get_file_change_time(files, entry)));
}

TimestampTz
get_file_ctime(const FileList *files, const FileEntry *entry)
{
	return convert_timespec(get_file_change_time(files, entry));
}

Datum
path_to_text(const char *path)
{
	Datum text = CStringGetTextDatum(path);

	if (pg_verifymbstr(path, (int) strlen(path), true))
		return text;
	return DirectFunctionCall2(binary_encode, text,
							   CStringGetTextDatum("escape"));
}

static void
hash_string(XXH3_state_t *state, const char *string)
{
	XXH3_128bits_update(state, string, strlen(string) + 1);
}

static int
compare_option_names(const ListCell *left, const ListCell *right)
{
	return strcmp(lfirst_node(DefElem, left)->defname,
				  lfirst_node(DefElem, right)->defname);
}

/* Sorts "options" first, as pg_dump does. */
static void
hash_options(XXH3_state_t *state, List *options)
{
	ListCell *cell;

	list_sort(options, compare_option_names);
	foreach(cell, options)
	{
		hash_string(state, lfirst_node(DefElem, cell)->defname);
		hash_string(state, defGetString(lfirst(cell)));
	}
	hash_string(state, "");
}

Digest
hash_table_definition(Relation table)
{
	Oid relid = RelationGetRelid(table);
	int guc_level = NewGUCNestLevel();
	XXH3_state_t state;

	/* The names of types must not depend on the session. */
	set_local_option("quote_all_identifiers", "off");
	XXH3_INITSTATE(&state);
	XXH3_128bits_reset(&state);
	hash_options(&state, GetForeignTable(relid)->options);
	for (int i = 1; i <= RelationGetNumberOfAttributes(table); i++)
	{
		Form_pg_attribute column = get_relation_attribute(table, i);

		if (column->attisdropped)
			continue;
		hash_string(&state, NameStr(column->attname));
		hash_string(&state,
					format_type_sql(column->atttypid, column->atttypmod));
		hash_string(&state, column->attnotnull ? "not null" : "null");
		hash_options(&state, GetForeignColumnOptions(relid, column->attnum));
	}
	AtEOXact_GUC(false, guc_level);
	return make_digest(XXH3_128bits_digest(&state));
}

/* Adds a byte range to "state", and returns the digest of all that it has. */
static Digest
hash_byte_range(XXH3_state_t *state, RawFile *raw, uint64 start, uint64 end)
{
	char *block = palloc(Min(end - start, HASH_BLOCK_SIZE));

	for (uint64 offset = start; offset < end; offset += HASH_BLOCK_SIZE)
	{
		uint64 length = Min(end - offset, HASH_BLOCK_SIZE);

		raw_file_read(raw, block, offset, offset + length);
		XXH3_128bits_update(state, block, length);
	}
	pfree(block);
	return make_digest(XXH3_128bits_digest(state));
}

/* A tag precedes each Hive value, and the bytes. */
static Digest
hash_content(HashedFile *hashed, uint64 prefix_size, Digest *prefix)
{
	uint64 size = hashed->file->bytes;
	List *hive_partitions = get_hive_partitions(hashed->file, 0);
	XXH3_state_t state;
	ListCell *cell;

	XXH3_INITSTATE(&state);
	XXH3_128bits_reset(&state);
	foreach(cell, hive_partitions)
	{
		const HivePartition *hive_partition = lfirst(cell);

		hash_string(&state, hive_partition->value == NULL ? "null" : "value");
		hash_string(&state, hive_partition->column);
		if (hive_partition->value != NULL)
			hash_string(&state, hive_partition->value);
	}
	hash_string(&state, "bytes");
	prefix_size = Min(prefix_size, size);
	*prefix = hash_byte_range(&state, &hashed->raw, 0, prefix_size);
	return hash_byte_range(&state, &hashed->raw, prefix_size, size);
}

HashedFile *
hashed_file_open(const FileList *files, int file, uint64 prefix_size)
{
	struct timespec changed = get_file_change_time(files, &files->files[file]);
	HashedFile *hashed = palloc0(sizeof(HashedFile));

	raw_file_close_with_context(&hashed->raw);
	hashed->is_settled = TimestampDifferenceExceeds(
		convert_timespec(changed), GetCurrentTimestamp(),
		changed.tv_nsec != 0 ? FINE_TICK_MS : COARSE_TICK_MS);
	hashed->file = make_file_sublist(files, &file, 1);
	raw_file_open(&hashed->raw, hashed->file, 0);
	hashed->cache_entry = make_stat_cache_entry(files, file);
	hashed->content = hash_content(hashed, prefix_size, &hashed->prefix);
	return hashed;
}

bool
hashed_file_is_complete(const HashedFile *hashed, const TableOptions *options)
{
	return get_format_routine(options)->is_complete(options, hashed->file, 0);
}

void
hashed_file_check_unchanged(HashedFile *hashed)
{
	Digest content;
	Digest prefix;

	if (hashed->is_settled && raw_file_has_listed_revision(&hashed->raw))
		return;
	content = hash_content(hashed, 0, &prefix);
	if (!digests_equal(&content, &hashed->content))
		raw_file_report_change(&hashed->raw);
}
