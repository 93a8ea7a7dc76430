-- The foreign scan in each kind of plan, against a table of the same rows
\set SHOW_CONTEXT never
SET client_min_messages = warning;
CREATE SCHEMA fdw_scan;
SET search_path = fdw_scan;
SELECT current_setting('data_directory') || '/fdw_scan_small.csv' AS small,
       current_setting('data_directory') || '/fdw_scan_big.csv' AS big \gset

-- Returns a plan with the data directory removed from its paths.
CREATE FUNCTION plan(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    line text;
BEGIN
    FOR line IN EXECUTE 'EXPLAIN (COSTS OFF) ' || query LOOP
        RETURN NEXT replace(line, current_setting('data_directory'), '');
    END LOOP;
END $$;
CREATE FUNCTION top_node(query text, OUT node jsonb) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO node;
    node := node -> 0 -> 'Plan';
END $$;

COPY (VALUES (1, 'one', 'x'), (2, NULL, '20'), (3, '', NULL)) TO :'small' (FORMAT csv, HEADER);
CREATE FOREIGN TABLE small (id int, gone int, name text, amount int)
    SERVER rownum OPTIONS (filename :'small', header 'skip');
ALTER FOREIGN TABLE small DROP gone;

-- Only the columns that a query needs are converted.
SELECT count(*) FROM small;
SELECT name, id FROM small WHERE id > 1;
SELECT id FROM small WHERE amount > 1;
SELECT small FROM small;
ALTER FOREIGN TABLE small ALTER amount TYPE text;
SELECT small, tableoid::regclass, ctid FROM small;
SELECT * FROM small ORDER BY id DESC;

-- Rescans, cursors and row locks
SELECT n, (SELECT name FROM small WHERE id >= n LIMIT 1) FROM generate_series(3, 1, -1) n;
SELECT n, s.* FROM generate_series(1, 2) n LEFT JOIN LATERAL (SELECT id, n AS m FROM small) s ON id = n;
BEGIN;
DECLARE c SCROLL CURSOR FOR SELECT * FROM small;
FETCH 2 FROM c;
FETCH BACKWARD 1 FROM c;
COMMIT;
SELECT * FROM small FOR UPDATE;

-- Partitions, with their columns in another order
CREATE TABLE parent (amount text, name text, id int) PARTITION BY RANGE (id);
CREATE TABLE rest PARTITION OF parent DEFAULT;
ALTER TABLE parent ATTACH PARTITION small FOR VALUES FROM (1) TO (4);
INSERT INTO parent VALUES ('40', 'four', 4);
SELECT tableoid::regclass, name, parent FROM parent ORDER BY id;
ANALYZE parent;
SELECT reltuples FROM pg_class WHERE oid = 'parent'::regclass;
INSERT INTO small VALUES (1);

CREATE TABLE expected AS
    SELECT i AS id, 'key ' || i % 100 AS key, nullif(i % 4, 0) * 1.5 AS amount,
           repeat('x', i % 90) || CASE WHEN i % 3 = 0 THEN E'\n"a",\nb' ELSE '' END AS note
    FROM generate_series(1, 240000) i;
COPY expected TO :'big' (FORMAT csv, HEADER);
CREATE FOREIGN TABLE big (id int, key text, amount numeric, note text)
    SERVER rownum OPTIONS (filename :'big');

-- Estimates need no ANALYZE, and quoted newlines do not distort them.
SELECT n -> 'Plan Rows' AS rows, n -> 'Foreign File Count' AS files, n -> 'Foreign File Size' AS bytes
    FROM top_node('SELECT * FROM small') n;
SELECT (n -> 'Plan Rows')::int BETWEEN 210000 AND 270000 AS rows,
       (n -> 'Plan Width')::int BETWEEN 45 AND 80 AS width
    FROM top_node('SELECT * FROM big') n;
ANALYZE big;
SELECT top_node('SELECT * FROM big') -> 'Plan Rows' AS rows;
SELECT attname, round(null_frac::numeric * 4) AS null_quarters, n_distinct FROM pg_stats
    WHERE schemaname = 'fdw_scan' AND tablename = 'big' AND attname <> 'note' ORDER BY 1;
SELECT (histogram_bounds::text::int[])[51] BETWEEN 115000 AND 125000 AS sample_is_even FROM pg_stats
    WHERE schemaname = 'fdw_scan' AND tablename = 'big' AND attname = 'id';

-- At default settings, big files are shared among workers and small ones are not.
SELECT plan('SELECT count(*) FROM small');
SELECT plan('SELECT sum(amount) FROM big');
SELECT (SELECT sum(hashtext(t::text)) FROM big t) = (SELECT sum(hashtext(t::text)) FROM expected t) AS same;
SET max_parallel_workers = 0;
SELECT count(*), sum(id) FROM big;
RESET max_parallel_workers;

-- A rescan of a parallel scan
SET enable_material = off;
\set query 'SELECT n, c FROM generate_series(1, 3) n LEFT JOIN (SELECT count(key) AS c FROM big) s ON true'
SELECT plan(:'query');
:query;
RESET enable_material;

-- Rows that the plan keeps or stores outlive their batch.
CREATE TABLE stored (LIKE expected);
INSERT INTO stored SELECT * FROM big;
SELECT count(*) AS differing FROM ((TABLE stored EXCEPT ALL TABLE expected)
    UNION ALL (TABLE expected EXCEPT ALL TABLE big)) d;

-- No worker runs a check that is not parallel safe.
CREATE FUNCTION unsafe(int) RETURNS bool LANGUAGE plpgsql AS 'BEGIN RETURN true; END';
CREATE DOMAIN checked AS int CHECK (unsafe(VALUE));
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TYPE holder AS (items checked[]);
CREATE FOREIGN TABLE guarded (id positive, key checked, amount holder, note text)
    SERVER rownum OPTIONS (filename :'big');
SELECT c, top_node(format('SELECT count(%I) FROM guarded', c))::text ~ 'Gather' AS is_parallel
    FROM unnest('{id,key,amount}'::text[]) c;

DROP SCHEMA fdw_scan CASCADE;
COPY (SELECT WHERE false) TO PROGRAM 'rm fdw_scan_small.csv fdw_scan_big.csv';
