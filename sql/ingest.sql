-- ingest(), forget() and their ingest state
\set SHOW_CONTEXT never
CREATE SCHEMA ing;
SET search_path = ing;
SET DateStyle = ISO;
SELECT current_setting('data_directory') || '/ingest_test' AS dir \gset

-- Runs a shell command in the test directory.
CREATE PROCEDURE shell(command text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('COPY (SELECT WHERE false) TO PROGRAM %L',
                   'mkdir -p ingest_test && cd ingest_test && ' || command);
END $$;
CREATE PROCEDURE put(path text, VARIADIC lines text[]) LANGUAGE sql AS $$
    CALL shell(format('printf ''%%s\n'' op,id,at,v %s >%s',
                      array_to_string(lines, ' '), path))
$$;
CREATE FUNCTION run(target regclass DEFAULT NULL, min_age interval DEFAULT '0',
                    key text DEFAULT 'id')
RETURNS TABLE (file text, read bigint, superseded bigint, inserted bigint,
               updated bigint, unchanged bigint, deleted bigint, stale bigint)
LANGUAGE sql SET client_min_messages = warning AS $$
    SELECT split_part(file, 'ingest_test/', 2), read, superseded, inserted,
           updated, unchanged, deleted, stale
    FROM rownum.ingest(coalesce(target, 't'::text::regclass), 'inbox'::text::regclass,
                       key, 'at', 'op = ''D''', min_age)
$$;
CREATE VIEW state_tables AS
SELECT regexp_replace(relname, '_\d+', '') AS name, relpersistence,
       relowner = to_regrole('regress_ingest_owner') AS is_owners
FROM pg_class
WHERE relkind = 'r' AND relname ~ '^(t|scratch)_\d+_' ORDER BY 1;

CALL shell('rm -rf ./*');
CREATE FOREIGN TABLE inbox (op text, id numeric, at date, v text)
    SERVER rownum OPTIONS (filename :'dir');
CREATE TABLE t (id numeric PRIMARY KEY, at date, v text);

-- Arguments are checked even with no file to apply.
SELECT * FROM run();
SELECT * FROM run(key => 'nope');
SELECT * FROM run(min_age => '-1 s');
SELECT * FROM run(min_age => NULL);
SELECT * FROM rownum.ingest('t', 't', 'id', 'at');
SELECT rownum.forget(NULL);

-- Each file once, in order of name; a redelivery is skipped.
CALL put('a.csv', 'I,1,2024-01-02,one', 'I,2,2024-01-01,old', 'I,2,2024-01-02,two');
CALL put('b.csv', 'D,1,2024-03-04,', 'D,3.0,2024-03-04,', 'U,2,2024-01-01,late');
CALL shell('cp a.csv c.csv');
SELECT * FROM run();
CALL shell('mv b.csv moved.csv && touch a.csv');
SELECT * FROM run();
TABLE t;

-- A late file brings back no deleted key, whatever the settings or text format.
SET DateStyle = 'SQL, DMY';
CALL put('late.csv', 'U,1,2024-03-03,late', 'I,3.00,2024-03-03,late');
SELECT * FROM run();
SET DateStyle = ISO;

-- An older deletion does not replace a newer one.
CALL put('late.csv', 'D,1,2024-02-01,', 'D,3,2024-05-01,');
CALL put('later.csv', 'U,1,2024-03-01,late', 'U,3,2024-04-01,late');
SELECT * FROM run();

-- A newer row does return, and its tombstone is removed.
CALL put('new.csv', 'I,1,2024-03-05,back');
SELECT * FROM run();
SELECT * FROM t ORDER BY id;
SELECT deleted_keys FROM rownum.ingest_records WHERE target = 't'::regclass::oid \gset
TABLE :deleted_keys;

-- Deletions hold in a call that names none, and belong to their key.
CALL put('plain.csv', 'I,3,2024-01-01,late');
SELECT stale FROM rownum.ingest('t', 'inbox', 'id', 'at');
SELECT * FROM run(key => 'id, v');

-- They follow a column's new name and type.
ALTER TABLE t RENAME id TO code;
ALTER FOREIGN TABLE inbox RENAME id TO code;
ALTER FOREIGN TABLE inbox ALTER code OPTIONS (column_name 'id');
ALTER TABLE t ALTER code TYPE bigint;
CALL put('plain.csv', 'I,3,2024-01-02,late');
SELECT * FROM run(key => 'code');
ALTER TABLE t RENAME code TO id;
ALTER FOREIGN TABLE inbox RENAME code TO id;

-- Hive directories (column=value) distinguish copies, and others do not.
CALL shell('mkdir day=1 day=2 old && cp a.csv day=1 && cp a.csv day=2 && cp a.csv old');
SELECT * FROM run();

-- A rewrite that keeps the size and the time is seen.
CALL shell('rm -r ./*');
CALL put('same.csv', 'I,4,2024-01-01,aaa');
CALL shell('touch -t 202001010000 same.csv && sleep 0.1');
SELECT * FROM run();
CALL put('same.csv', 'I,4,2024-01-01,bbb');
CALL shell('touch -t 202001010000 same.csv && sleep 0.1');
SELECT * FROM run();

-- A file that matches its stat cache entry is not hashed again.
BEGIN;
SELECT sightings FROM rownum.ingest_records WHERE target = 't'::regclass::oid \gset
UPDATE :sightings SET content = gen_random_uuid();
SELECT * FROM run();
CALL shell('touch same.csv');
SELECT * FROM run();
ROLLBACK;

-- Recent files wait for min_age, and possibly incomplete ones wait regardless.
CALL put('young.csv', 'I,5,2024-01-01,young');
SELECT * FROM run(min_age => '1 hour');
CALL shell('touch -t 202001010000 young.csv');
SELECT * FROM run(min_age => '1 hour');
CALL shell($$printf 'op,id,at,v\nI,6,2024-01-01,hal' >half.csv && : >empty.csv$$);
CALL put('whole.csv', 'I,7,2024-01-01,packed');
CALL shell('gzip whole.csv && head -c 40 whole.csv.gz >cut.csv.gz');
SELECT * FROM run();
CALL shell('rm cut.csv.gz empty.csv && touch -t 202001010000 half.csv');
SELECT * FROM run();

-- An error in one file leaves the others unapplied too.
CALL put('x.csv', 'I,8,2024-01-01,fine');
CALL put('y.csv', 'I,,2024-01-01,keyless');
\set VERBOSITY terse
SELECT * FROM run();
\set VERBOSITY default
CALL shell('rm y.csv');
SELECT * FROM run();

-- The state survives a rename and TRUNCATE, but not forget().
ALTER TABLE t RENAME TO renamed;
TRUNCATE renamed;
SELECT * FROM run('renamed');
SELECT target, count(*), sum(read), bool_and(applied_by = current_user) AS by_me,
       bool_and(applied_at <= now()) AS past
FROM rownum.ingested WHERE target = 'renamed'::regclass GROUP BY 1;
ALTER TABLE renamed RENAME TO t;
SELECT rownum.forget('t'), rownum.forget('t');
TABLE state_tables;
SELECT count(*) FROM run();

-- Privileges
CREATE ROLE regress_ingest_owner;
CREATE ROLE regress_ingest_writer;
CREATE ROLE regress_ingest_reader;
GRANT USAGE ON SCHEMA ing TO PUBLIC;
GRANT SELECT ON inbox TO PUBLIC;
ALTER TABLE t OWNER TO regress_ingest_owner;
TABLE state_tables;
SELECT rownum.forget('t');
GRANT SELECT, INSERT, UPDATE, DELETE ON t TO regress_ingest_writer;
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO regress_ingest_writer;
SET ROLE regress_ingest_writer;
SELECT count(*) FROM run();
SELECT DISTINCT applied_by FROM rownum.ingested;
SELECT has_table_privilege(files, 'SELECT, INSERT, DELETE') AS files,
       has_table_privilege(deleted_keys, 'SELECT, INSERT, DELETE') AS deleted_keys
FROM rownum.ingest_records WHERE target = 't'::regclass::oid;
SELECT rownum.forget('t');
DELETE FROM rownum.ingest_records;
SET ROLE regress_ingest_reader;
SELECT count(*) FROM rownum.ingested;
RESET ROLE;
ALTER DEFAULT PRIVILEGES REVOKE ALL ON TABLES FROM regress_ingest_writer;
GRANT SELECT ON t TO regress_ingest_reader;
SET ROLE regress_ingest_reader;
SELECT count(*) FROM rownum.ingested;
SELECT * FROM run();
RESET ROLE;

-- A crash empties an unlogged target, so it must empty the state too.
ALTER TABLE t SET UNLOGGED;
TABLE state_tables;

-- The state is dropped with its target, also where a restore left no dependency.
DELETE FROM pg_depend
WHERE refobjid = 't'::regclass
  AND objid IN (SELECT unnest(ARRAY[files, sightings, deleted_keys, summary]::oid[])
                FROM rownum.ingest_records);
DROP TABLE t;
BEGIN;
CREATE TEMP TABLE scratch (id int, at date, v text) ON COMMIT DROP;
SELECT count(*) FROM run('scratch');
TABLE state_tables;
COMMIT;
TABLE state_tables;
SELECT 'ing.omitted'::rownum.table_ref, 'ing.inbox'::rownum.table_ref;

-- Many files in one call, each of which deletes the key of the next
CALL shell('rm -r ./*');
CALL shell($$for i in $(seq 100 199); do
    printf 'op,id,at,v\nI,%d,2024-01-01,\nD,%d,2024-01-02,\n' $i $((i + 1)) >$i.csv
done$$);
CREATE TABLE t (id int, at date, v text);
SELECT count(*), sum(inserted) AS inserted, sum(stale) AS stale FROM run();

-- Creating the state fires no event trigger, which would run as a superuser.
CREATE FUNCTION reject_ddl() RETURNS event_trigger LANGUAGE plpgsql AS
$$BEGIN RAISE 'fired by %', tg_tag; END$$;
CREATE TABLE audited (LIKE t);
CREATE EVENT TRIGGER regress_reject_ddl ON ddl_command_end
WHEN TAG IN ('CREATE TABLE', 'COMMENT') EXECUTE FUNCTION reject_ddl();
SELECT count(*) FROM run('audited');
DROP EVENT TRIGGER regress_reject_ddl;

-- An existing row can be updated despite its key's tombstone.
INSERT INTO audited VALUES (150, '2023-01-01', 'by hand');
CALL put('200.csv', 'U,150,2023-06-01,newer');
SELECT updated FROM run('audited');

-- A trigger cannot call ingest() on the same target.
CREATE TABLE nested (LIKE t);
CREATE FUNCTION run_again() RETURNS trigger LANGUAGE plpgsql AS
$$BEGIN PERFORM run('nested'); RETURN NULL; END$$;
CREATE TRIGGER again AFTER INSERT ON nested EXECUTE FUNCTION run_again();
SELECT count(*) FROM run('nested');
DROP TRIGGER again ON nested;
SELECT count(*) > 0 AS applied FROM run('nested');
DROP TABLE nested;

-- An altered log table omits only its own rows of the view.
SELECT files AS altered FROM rownum.ingest_records WHERE target::oid = 'audited'::regclass \gset
ALTER TABLE :altered DROP COLUMN file;
SET client_min_messages = error;
SELECT target, count(*) FROM rownum.ingested GROUP BY 1;

CALL shell('rm -r ../ingest_test');
SET client_min_messages = warning;
DROP SCHEMA ing CASCADE;
DROP ROLE regress_ingest_owner, regress_ingest_writer, regress_ingest_reader;
SELECT count(*) FROM rownum.ingest_records;
