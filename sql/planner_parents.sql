-- The plan node's rows do not depend on what its parent does.
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/planner.psql
\set ECHO all

-- A trigger writes to the slot of the node, a foreign scan or a function scan.
CREATE TABLE target (id int, k int, v int, name text) PARTITION BY LIST (id);
CREATE TABLE target_rows PARTITION OF target DEFAULT;
CREATE TABLE numbered_target (id int, k int, v int, n bigint) PARTITION BY LIST (id);
CREATE TABLE numbered_rows PARTITION OF numbered_target DEFAULT;
CREATE FUNCTION clear_columns() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE NEW.id WHEN 2 THEN jsonb_populate_record(NEW, '{"k": null, "v": null, "name": null, "n": null}')
                       ELSE NEW END;
END $$;
CREATE TRIGGER clear_columns BEFORE INSERT ON target FOR EACH ROW EXECUTE FUNCTION clear_columns();
CREATE TRIGGER clear_columns BEFORE INSERT ON numbered_target FOR EACH ROW EXECUTE FUNCTION clear_columns();
INSERT INTO numbered_target SELECT id, k, v, row_number() OVER (PARTITION BY k ORDER BY v) FROM t_file;
TABLE numbered_target EXCEPT SELECT id, k, v, row_number() OVER (PARTITION BY k ORDER BY v) FROM t;
INSERT INTO target TABLE t_file;
INSERT INTO target SELECT * FROM rownum.latest(NULL::t_file, 'id', 'v');
TABLE target EXCEPT ALL (TABLE t UNION ALL TABLE t);

-- Rescans return the retained rows, also after a scan that stopped early.
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET enable_material = off;
CREATE SEQUENCE calls;
SELECT count(*), count(DISTINCT id), currval('calls')
FROM generate_series(1, 20) g
LEFT JOIN (SELECT id, row_number() OVER (ORDER BY nextval('calls') % 7) AS n FROM t_file) s ON id > -g AND n = 1;
SELECT * FROM compare_inputs('SELECT g FROM generate_series(13, 1, -1) g, LATERAL (VALUES (g % 5 * 4)) o (n)
    WHERE NOT EXISTS (SELECT FROM (SELECT rank() OVER (ORDER BY v) FROM t) s WHERE rank + 0 = o.n)');

-- A parameter of the input, the bound or the result changes between rescans.
SELECT parameter, v.*
FROM (VALUES ('input', 'p', '3', '0'), ('bound', '0', 'p', '0'), ('result', '0', '3', 'p')) c (parameter, input, bound, result),
     compare_inputs(format('SELECT p, (SELECT sum(x * g) FROM generate_series(1, 3) g LEFT JOIN
                         (SELECT id + %s AS x, rank() OVER (ORDER BY v) FROM t WHERE v > %s) s ON x > g AND rank <= %s)
                      FROM unnest(ARRAY[2, 4, 1]) p', result, input, bound)) v;

-- The retained rows spill.
CREATE TABLE large AS SELECT id, id % 500 AS k, id % 7 AS v, md5(id::text) AS name FROM generate_series(1, 10000) id;
CALL to_file('large', 'large_file');
ANALYZE large, large_file;
SET work_mem = '64kB';
SELECT compare_with_native('SELECT g FROM unnest(ARRAY[5000, 10, 9000, 10001, 7]) g
    WHERE NOT EXISTS (SELECT FROM (SELECT name, rank() OVER (ORDER BY id) FROM large_file) s WHERE rank + 0 = g AND name = md5(g::text))');
RESET enable_hashjoin;
RESET enable_mergejoin;
RESET enable_material;

-- Over no rows, the bound is not evaluated.
SET enable_sort = off;
SELECT compare_with_native('SELECT * FROM (SELECT rank() OVER (PARTITION BY k ORDER BY v) FROM t WHERE v < 0) s WHERE rank <= (SELECT 1 / min(id - 1) FROM t)');

-- Ties keep the file's order above another node, whether it is sorted or gathered.
CREATE VIEW ranked AS SELECT *, rank() OVER (PARTITION BY k ORDER BY v) FROM large_file;
CREATE FUNCTION get_restricted_zero() RETURNS int LANGUAGE plpgsql STABLE PARALLEL RESTRICTED AS 'BEGIN RETURN 0; END';
CREATE VIEW tie_errors AS
SELECT (SELECT count(*) FROM (SELECT id, rank, row_number() OVER (PARTITION BY v) AS n FROM ranked) s
        WHERE n <> (id + 6) / 7 OR rank < 0) AS partitioned,
       (SELECT count(*) FROM (SELECT id, rank, row_number() OVER () AS n FROM ranked) s
        WHERE n <> id OR rank < 0) AS no_keys,
       (SELECT count(*) FROM (SELECT DISTINCT ON (v) id, rank + get_restricted_zero() AS rank FROM ranked WHERE rank <= 1 ORDER BY v) s
        WHERE id <> 7 OR rank < 0) AS restricted,
       (SELECT count(*) FROM (SELECT DISTINCT ON (k) id, rank() OVER (PARTITION BY k ORDER BY v) FROM large_file ORDER BY k) s
        WHERE id > 500 OR rank < 0) AS same_level;
TABLE tie_errors;
SET max_parallel_workers_per_gather = 2;
SET min_parallel_table_scan_size = 0;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET rownum.chunk_size = '16kB';
TABLE tie_errors;

-- Ties keep input order over partitions, UNION ALL and LIMIT, where Gather would cost less.
SET max_parallel_workers_per_gather = 0;  -- so that the files are in the order of id
CREATE TABLE low AS TABLE large;
CREATE TABLE high AS SELECT id + 10000 AS id, k, v, name FROM large;
CALL to_file('low', 'low_file');
CALL to_file('high', 'high_file');
SET max_parallel_workers_per_gather = 2;
CREATE TABLE partitioned_file (LIKE large) PARTITION BY RANGE (id);
ALTER TABLE partitioned_file ATTACH PARTITION high_file FOR VALUES FROM (10001) TO (20001);
ALTER TABLE partitioned_file ATTACH PARTITION low_file FOR VALUES FROM (1) TO (10001);
CREATE FUNCTION count_misnumbered(source text, window_keys text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    row_count bigint;
BEGIN
    EXECUTE format('SELECT count(*) FROM (SELECT id, row_number() OVER (%s) AS n FROM (%s) input) s WHERE n <> id',
                   window_keys, source) INTO row_count;
    RETURN row_count;
END $$;
SELECT count_misnumbered(source, 'ORDER BY id / 100000') AS tied,
       count_misnumbered(source, 'ORDER BY id * get_restricted_zero()') AS restricted,
       count_misnumbered(source, '') AS no_keys
FROM unnest(ARRAY[
    'TABLE partitioned_file',
    'TABLE partitioned_file LIMIT 19000',
    'SELECT id + get_restricted_zero() AS id FROM partitioned_file OFFSET 0',
    'SELECT id + get_restricted_zero() AS id FROM large_file LIMIT 9000',
    'SELECT id FROM large_file WHERE v >= 0 UNION ALL SELECT id FROM partitioned_file WHERE id > 10000']) source;

-- A subquery's ORDER BY is preserved.
SELECT count_misnumbered('SELECT 10001 - id + get_restricted_zero() AS id FROM large_file ORDER BY large_file.id DESC', '');

-- Toasted order keys, which only one process may have read
CREATE TABLE documents (id int, k int, compressed text, external text COLLATE "C");
ALTER TABLE documents ALTER external SET STORAGE external;
INSERT INTO documents
SELECT id, id % 50, body, body
FROM generate_series(1, 3000) id, repeat(md5((id % 40)::text), CASE WHEN id > 2900 THEN 200 ELSE 1 END) body;
ANALYZE documents;
CREATE TEMP TABLE temporary_documents AS TABLE documents;
SELECT source, keys, compare_with_native(format('SELECT * FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY %s) FROM %s) s', keys, source)) AS whole,
       compare_with_native(format('SELECT * FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY %s) FROM %s) s WHERE rank <= 2', keys, source)) AS top
FROM unnest(ARRAY['documents', 'temporary_documents']) source, unnest(ARRAY['compressed', 'external DESC', 'id % 3, external']) keys;

DROP SCHEMA fn CASCADE;
