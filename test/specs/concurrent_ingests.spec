# Calls that overlap apply each file once.

setup
{
	CREATE TABLE target (id int, version int);
	DO $$
	DECLARE
		prefix text := current_setting('data_directory') || '/concurrent_ingests_';
		write text := 'COPY (SELECT * FROM (VALUES %s) v (id, version, op)) TO %L (FORMAT csv, HEADER)';
	BEGIN
		EXECUTE format(write, $rows$(1, 2, 'U'), (2, 2, 'D'), (3, 2, 'U')$rows$, prefix || 'new.csv');
		EXECUTE format(write, $rows$(1, 1, 'U'), (2, 1, 'U'), (4, 1, 'U')$rows$, prefix || 'old.csv');
		PERFORM rownum.attach(name, prefix || file)
		FROM (VALUES ('both_files', '*.csv'), ('new_file', 'new.csv'), ('old_file', 'old.csv'))
			AS v (name, file);
	END
	$$;
	CREATE FUNCTION ingest(batch regclass) RETURNS TABLE (file text, inserted bigint, stale bigint)
	LANGUAGE sql AS $$
		SELECT regexp_replace(file, '.*_', ''), inserted, stale
		FROM rownum.ingest('target', batch, 'id', 'version', deleted_when => 'op = ''D''')
	$$;
}

teardown
{
	DROP TABLE target;
	DROP FOREIGN TABLE both_files, new_file, old_file;
	DROP FUNCTION ingest;
	COPY (SELECT WHERE false) TO PROGRAM 'rm concurrent_ingests_*.csv';
}

session a
step a_begin		{ BEGIN; }
step a_new			{ SELECT * FROM ingest('new_file'); }
step a_forget		{ DO $$BEGIN PERFORM rownum.forget('target'); END$$; }
step a_commit		{ COMMIT; }
step a_rollback		{ ROLLBACK; }

step a_insert		{ INSERT INTO target SELECT generate_series(1, 4), 0; }
step a_update		{ UPDATE target SET version = 100 WHERE id % 2 = 0; }

session b
step b_repeatable	{ BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM target; }
step b_both			{ SELECT * FROM ingest('both_files'); }
step b_old			{ SELECT * FROM ingest('old_file'); }
step b_upsert		{ SELECT inserted, stale FROM rownum.upsert('target', 'old_file', 'id', 'version', 'skip'); }
step b_commit		{ COMMIT; }

session reader
step look			{ SELECT *, (SELECT count(*) FROM rownum.ingested) AS files FROM target ORDER BY id; }

# The second call skips the first one's file, and honors its deletion.
permutation a_begin a_new b_both look a_commit look
permutation a_begin a_new b_both a_rollback look

# A snapshot that misses the deletion must not bring the key back.
permutation b_repeatable a_new b_old b_commit look

# A key whose row changes meanwhile is resolved again, in every file.
permutation a_insert a_begin a_update b_both a_commit look

# upsert and forget are serialized too.
permutation a_begin a_new b_upsert a_commit look
permutation a_new a_begin a_forget b_both look a_commit look
