-- upsert(): its rules, and every kind of target
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/functions.psql
\set ECHO all
\pset format unaligned

-- Every count, with no index.  Rows that stay are neither written nor locked.
CREATE TABLE t (id int, v numeric, doc json, at int, kept text DEFAULT 'new');
INSERT INTO t SELECT i, -1.0, '{}', 5, 'old' FROM generate_series(1, 6) i;
CREATE TABLE b (op text, id bigint, v text, doc json, at int);
INSERT INTO b VALUES
    ('U', 1, '-1.0', '{}', 5), ('U', 2, '-1.00', '{}', 5), ('U', 3, 'lost', '{}', 6),
    ('U', 3, '3', NULL, 7), ('D', 4, 'gone', '{}', 5), ('U', 5, 'late', '{}', NULL),
    ('U', 7, '7', '[]', 1), ('D', 8, NULL, NULL, 1);
SELECT get_error($$SELECT rownum.upsert('t', 'b', 'id', 'at', deleted_when => 'op = ''D''')$$);
SELECT * FROM rownum.upsert('t', 'b', 'id', 'at', 'skip', $$op = 'D'$$);
SELECT *, ctid <= '(0,6)' AND xmax = 0 AS untouched FROM t ORDER BY id;
SELECT * FROM rownum.upsert('t', 'b', 'id', 'at', 'skip', $$op = 'D'$$);
SELECT get_error($$SELECT rownum.upsert('t', 'b', 'id', 'at', 'replace', 'op = ''D''')$$);
SELECT * FROM rownum.upsert('t', 't', 'id', 'at');

-- A repeated key in the target matters only if the batch has it.
INSERT INTO t (id) VALUES (6);
SELECT * FROM rownum.upsert('t', 'b', 'id', 'at', 'skip', $$op = 'D'$$);
INSERT INTO t (id) VALUES (7);
SELECT get_error($$SELECT rownum.upsert('t', 'b', 'id', 'at', 'skip', 'op = ''D''')$$);
TRUNCATE b;
SELECT * FROM rownum.upsert('t', 'b', 'id', 'at');

-- Rejected arguments
CREATE VIEW v AS TABLE t;
SELECT get_error(format('SELECT rownum.upsert(%s)', arguments))
FROM (VALUES ($$NULL, 'b', 'id', 'at'$$), ($$'t', NULL, 'id', 'at'$$), ($$0, 'b', 'id', 'at'$$),
             ($$'v', 'b', 'id', 'at'$$), ($$'t', 'b', 'id', 'op'$$)) a(arguments);
BEGIN READ ONLY;
SELECT rownum.upsert('t', 'b', 'id', 'at');
ROLLBACK;
DROP TABLE t, b CASCADE;

-- Keys of many types, unusual names, and shadowing operators on the search path
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE DOMAIN temper AS mood;
CREATE TYPE pair AS (a int, b text);
CREATE DOMAIN code AS varchar(5) NOT NULL;
CREATE TEMP TABLE "latest_rows" ("a ""b" code, m temper, gone int, p pair, l int[], n numeric, c0 int);
ALTER TABLE latest_rows DROP gone;
INSERT INTO latest_rows VALUES ('x', 'sad', (1, NULL), '{1}', 1.0, 1);
CREATE TABLE b AS SELECT "a ""b"::text COLLATE "C", m, p, l, 1.00 AS n, 2 AS c0 FROM latest_rows;
CREATE FUNCTION never(code, code) RETURNS boolean LANGUAGE sql RETURN false;
CREATE OPERATOR = (FUNCTION = never, LEFTARG = code, RIGHTARG = code);
SELECT * FROM rownum.upsert('latest_rows', 'b', '"a ""b", m, p, l, n', 'c0');
TABLE latest_rows;
DROP TABLE latest_rows, b;

-- Identity, generated and default columns
CREATE TABLE t (serial int GENERATED ALWAYS AS IDENTITY, id int PRIMARY KEY, at int,
                twice int GENERATED ALWAYS AS (at * 2) STORED);
CREATE TABLE b (serial int, id int, at int, twice int);
INSERT INTO b VALUES (70, 2, 1, 0), (80, 1, 1, 0);
SELECT * FROM rownum.upsert('t', 'b', 'id', 'at');
UPDATE b SET at = 4 WHERE id = 2;
SELECT * FROM rownum.upsert('t', 'b', 'id', 'at');
UPDATE b SET id = id + 10;
SELECT * FROM rownum.upsert('t', 'b', 'serial', 'at');
SELECT * FROM t ORDER BY id;
SELECT get_error($$SELECT rownum.upsert('t', 'b', 'twice', 'at')$$);
SELECT get_error($$SELECT rownum.upsert('t', 'b', 'id', 'serial')$$);
DROP TABLE t, b;

-- A column absent from the latest row's file keeps its value or gets its default.
CREATE TABLE t (id int, at int, note text DEFAULT 'default');
INSERT INTO t VALUES (1, 0, 'old'), (2, 0, 'old');
SELECT current_setting('data_directory') || '/fn_optional_' AS prefix \gset
\set path :prefix 1.csv
COPY (SELECT unnest('{1,3}'::int[]) AS id, 1 AS at) TO :'path' (FORMAT csv, HEADER);
\set path :prefix 2.csv
COPY (SELECT unnest('{2,4}'::int[]) AS id, 1 AS at, NULL AS note) TO :'path' (FORMAT csv, HEADER);
\set path :prefix *.csv
CREATE FOREIGN TABLE b (id int, at int, note text OPTIONS (optional 'true'))
    SERVER rownum OPTIONS (filename :'path');
SELECT * FROM rownum.upsert('t', 'b', 'id', 'at');
SELECT * FROM t ORDER BY id;
DROP TABLE t;
DROP FOREIGN TABLE b;

-- Foreign keys hold at the end, and unique values pass between keys.
CREATE TABLE t (id int PRIMARY KEY, boss int REFERENCES t, mail text UNIQUE, at int);
INSERT INTO t VALUES (1, NULL, 'a', 0), (2, 1, 'b', 0);
CREATE TABLE b (LIKE t);
INSERT INTO b VALUES (1, NULL, NULL, 1), (2, 3, 'a', 1), (3, NULL, 'b', 1);
SELECT * FROM rownum.upsert('t', 'b', 'id', 'at', deleted_when => 'mail IS NULL');
INSERT INTO b VALUES (2, 3, 'c', 2), (4, 99, 'd', 1);
SELECT get_error($$SELECT rownum.upsert('t', 'b', 'id', 'at', deleted_when => 'mail IS NULL')$$);
SELECT * FROM t ORDER BY id;
DROP TABLE t, b;

-- Triggers fire, and may suppress a row.
CREATE TABLE t (id int, at int);
INSERT INTO t SELECT i, 0 FROM generate_series(1, 5) i;
CREATE FUNCTION odd_only() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE WARNING '% % to %', TG_OP, OLD, NEW;
    RETURN CASE WHEN coalesce(NEW.id, OLD.id) % 2 = 1 THEN coalesce(NEW, OLD) END;
END $$;
CREATE TRIGGER odd_only BEFORE INSERT OR UPDATE OR DELETE ON t
    FOR EACH ROW EXECUTE FUNCTION odd_only();
CREATE TABLE b (id, at) AS VALUES (1, 1), (2, 1), (3, 9), (4, 9), (5, 0), (6, 1), (7, 1);
SELECT * FROM rownum.upsert('t', 'b', 'id', 'at', deleted_when => 'at = 9');
SELECT * FROM t ORDER BY id;
DROP TABLE t, b;

-- Partitions and inheritance children, whose rows share ctids
CREATE TABLE t (id int, at int) PARTITION BY RANGE (at);
CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (10);
CREATE TABLE t_high (at int, id int);
ALTER TABLE t ATTACH PARTITION t_high DEFAULT;
INSERT INTO t VALUES (1, 1), (2, 1), (3, 10), (4, 10);
CREATE TABLE b (id, at) AS VALUES (1, 11), (4, 99), (5, 2);
SELECT * FROM rownum.upsert('t', 'b', 'id', 'at', deleted_when => 'at = 99');
SELECT tableoid::regclass, * FROM t ORDER BY id;
CREATE TABLE parent (id int, at int);
CREATE TABLE child (extra text) INHERITS (parent);
INSERT INTO parent VALUES (2, 1);
INSERT INTO child VALUES (1, 1, 'extra');
SELECT * FROM rownum.upsert('parent', 'b', 'id', 'at');
SELECT tableoid::regclass, * FROM parent ORDER BY id;
DROP TABLE t, b, parent, child;

-- Privileges and row-level security
CREATE ROLE regress_upserter;
GRANT USAGE ON SCHEMA fn TO regress_upserter;
CREATE TABLE t (id, tenant, at) AS VALUES (1, 'mine', 0), (1, 'hidden', 5), (2, 'frozen', 0);
CREATE TABLE b (id, tenant, at) AS VALUES (1, 'mine', 1);
GRANT ALL ON b TO regress_upserter;
GRANT SELECT, INSERT ON t TO regress_upserter;
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON t USING (tenant = 'mine');
CREATE POLICY seen ON t FOR SELECT USING (tenant = 'frozen');
SET ROLE regress_upserter;
SELECT rownum.upsert('t', 'b', 'id', 'at');
RESET ROLE;
GRANT UPDATE ON t TO regress_upserter;
SET ROLE regress_upserter;
SELECT rownum.upsert('t', 'b', 'id', 'at', deleted_when => 'false');
SELECT * FROM rownum.upsert('t', 'b', 'id', 'at');
UPDATE b SET id = 2;
SELECT rownum.upsert('t', 'b', 'id', 'at');
UPDATE b SET id = 3, tenant = 'hidden';
\set SHOW_CONTEXT never
SELECT rownum.upsert('t', 'b', 'id', 'at');
RESET ROLE;
SELECT * FROM t ORDER BY id, tenant;
DROP TABLE t, b;

-- A dense batch is merged with the whole target, and a sparse one joined to it.
CREATE TABLE t (k text COLLATE linguistic, n numeric, at int);
INSERT INTO t SELECT k, n, 0 FROM unnest('{a,B,c,D,NULL}'::text[]) k, unnest('{1.0,2,NULL}'::numeric[]) n;
CREATE TABLE b (k text COLLATE "C", n numeric, at int);
INSERT INTO b SELECT k, n, 1 FROM unnest('{A,B,c,e}'::text[]) k, unnest('{1,3}'::numeric[]) n;
CREATE TABLE sparse AS TABLE t;
INSERT INTO sparse SELECT 'z', i, 0 FROM generate_series(1, 100) i;
ANALYZE t, sparse;
SELECT * FROM rownum.upsert('t', 'b', 'k, n', 'at');
SELECT * FROM rownum.upsert('sparse', 'b', 'k, n', 'at');
SELECT same_rows(get_rows('TABLE t'), get_rows($$SELECT * FROM sparse WHERE k IS DISTINCT FROM 'z'$$));
TRUNCATE t;
INSERT INTO t VALUES ('e', 3, 0), ('e', 3.0, 0);
ANALYZE t;
SELECT get_error($$SELECT rownum.upsert('t', 'b', 'k, n', 'at')$$) LIMIT 1;
DROP TABLE t, b, sparse;

-- More than fits in memory, read by workers, against ON CONFLICT
CREATE TABLE t (id int PRIMARY KEY, v text, at int);
INSERT INTO t SELECT i, md5(i::text), 9000 FROM generate_series(1, 6000, 2) i;
UPDATE t SET v = (SELECT string_agg(md5(i::text), '') FROM generate_series(1, 500) i) WHERE id < 9;
CREATE TABLE native (LIKE t INCLUDING ALL);
INSERT INTO native TABLE t;
CREATE TABLE b AS SELECT i * 7 % 6007 AS id, md5(i::text) AS v, i AS at FROM generate_series(1, 12000) i;
CALL to_file('b', 'b_file');
SET work_mem = '64kB';
SET min_parallel_table_scan_size = 0;
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT * FROM rownum.upsert('t', 'b', 'id', 'at', 'skip');
ROLLBACK;
SELECT * FROM rownum.upsert('t', 'b_file', 'id', 'at', 'skip');
INSERT INTO native SELECT DISTINCT ON (id) * FROM b ORDER BY id, at DESC
ON CONFLICT (id) DO UPDATE SET v = excluded.v, at = excluded.at WHERE excluded.at >= native.at;
SELECT same_rows(get_rows('TABLE t'), get_rows('TABLE native'));
SELECT * FROM rownum.upsert('t', 'native', 'id', 'at');

DROP SCHEMA fn CASCADE;
DROP ROLE regress_upserter;
