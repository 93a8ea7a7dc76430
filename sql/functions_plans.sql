-- The contexts in which a call can appear, streamed or under a Function Scan
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/functions.psql
\set ECHO all

CREATE TABLE t (k int, gone int, v int, name text);
ALTER TABLE t DROP COLUMN gone;
INSERT INTO t VALUES (1, 20, 'b'), (2, 30, NULL), (1, 10, 'a long name');
ANALYZE t;

-- Streamed, or not
EXPLAIN (COSTS OFF, VERBOSE)
SELECT (item).name FROM rownum.numbered(NULL::t, 'k', 'v') WHERE row_number = 1;
EXPLAIN (COSTS OFF) SELECT * FROM rownum.merged(NULL::t, 't', 'k', 'v');
EXPLAIN (COSTS OFF) SELECT * FROM rownum.latest(NULL::t, 'k', 'v') WITH ORDINALITY;
EXPLAIN (COSTS OFF) SELECT l FROM rownum.latest(NULL::t, 'k', 'v') l;
EXPLAIN (COSTS OFF) SELECT * FROM rownum.numbered(NULL::t, 'k', 'v', (random() * 9)::int);

CREATE FUNCTION estimate(call text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) SELECT * FROM rownum.' || call INTO plan;
    RETURN plan #>> '{0,Plan,Plan Rows}';
END $$;
SELECT estimate($$numbered(NULL::t, 'k', 'v')$$), estimate($$merged(NULL::t, 't', 'k', 'v')$$);

-- Under a Function Scan, or in the select list
SELECT rownum.numbered(NULL::t, 'k', 'v'), rownum.latest(NULL::t, 'k', 'v');
SELECT * FROM ROWS FROM (rownum.numbered(NULL::t, 'k', 'v'), rownum.latest(NULL::t, 'k', 'v'))
    WITH ORDINALITY;
SELECT n, to_json(n) FROM rownum.numbered(NULL::t, 'k', 'v', top => 1) n;

-- Another node can store items.  Their sizes differ, so a stale cached size is detected.
SELECT array_agg(item ORDER BY (item).k, row_number), array_agg(item ORDER BY item DESC)
FROM rownum.numbered(NULL::t, 'k', 'v');
SELECT item, lag(item) OVER (), to_json(item) FROM rownum.numbered(NULL::t, 'k', 'v');
SELECT a.item, (b.item).name
FROM rownum.numbered(NULL::t, 'k', 'v') a
     FULL JOIN rownum.numbered(NULL::t, 'k', 'v DESC') b ON (a.item).v = (b.item).v + 10
ORDER BY 1;

-- A field is read wherever the query uses it.
SELECT (item).k FROM rownum.numbered(NULL::t, 'k', 'v') WHERE (item).name = 'b';
SELECT (SELECT (item).name) FROM rownum.numbered(NULL::t, 'k', 'v');
SELECT x FROM rownum.numbered(NULL::t, 'k', 'v'), LATERAL (SELECT (item).name OFFSET 0) s(x);
SELECT x FROM rownum.numbered(NULL::t, 'k', 'v'),
     LATERAL (SELECT (item).name UNION ALL SELECT (item).v::text) s(x);
SELECT g, x FROM generate_series(1, 3) g
     LEFT JOIN (SELECT row_number, coalesce((item).name, 'none') FROM rownum.numbered(NULL::t, 'k', 'v')) s(n, x)
     ON n = g ORDER BY 1, 2;
SELECT (item).name FROM (SELECT item FROM rownum.numbered(NULL::t, 'k', 'v', 1)
                         UNION ALL SELECT item FROM rownum.numbered(NULL::t, 'k', 'v DESC', 1)) s;
SELECT count(*) FROM rownum.numbered(NULL::t, 'k', 'v') GROUP BY (item).k HAVING max((item).v) = 20;

-- A column that the query does not use is not converted.
CALL to_file('t', 't_file');
ALTER FOREIGN TABLE t_file ALTER name TYPE int;
SELECT (item).v, row_number FROM rownum.numbered(NULL::t_file, 'k', 'v');
SELECT v FROM rownum.latest(NULL::t_file, 'k', 'v');
SELECT get_error($$SELECT item FROM rownum.numbered(NULL::t_file, 'k', 'v')$$) ~ '^22P02' AS invalid_value LIMIT 1;

-- The function runs again when its arguments change, and only then.
CREATE SEQUENCE reads;
CREATE VIEW counted AS SELECT nextval('reads') AS k;
SELECT g, (item).v FROM generate_series(0, 2) g, rownum.numbered(NULL::t, 'k', 'v', top => g);
SELECT o, (SELECT (item).v FROM rownum.numbered(NULL::t, NULL, o) LIMIT 1)
FROM unnest('{v,v DESC,name DESC NULLS LAST}'::text[]) o;
SELECT g, (SELECT k + g FROM rownum.latest(NULL::counted, 'k', 'k')) FROM generate_series(1, 3) g;
SET enable_material = off;
SELECT * FROM generate_series(1, 2) g LEFT JOIN rownum.latest(NULL::counted, 'k', 'k') ON g <> k;
WITH RECURSIVE r(n) AS (
    SELECT 0::bigint UNION ALL SELECT n + k FROM rownum.latest(NULL::counted, 'k', 'k'), r WHERE n < 6)
SELECT * FROM r;
RESET enable_material;

-- Cursors
BEGIN;
DECLARE plain CURSOR FOR SELECT * FROM rownum.numbered(NULL::t, 'k', 'v');
DECLARE forward NO SCROLL CURSOR WITH HOLD FOR SELECT * FROM rownum.numbered(NULL::t, 'k', 'v');
DECLARE held SCROLL CURSOR WITH HOLD FOR SELECT name FROM rownum.latest(NULL::t, 'k', 'v');
DECLARE abandoned NO SCROLL CURSOR FOR SELECT * FROM rownum.latest(NULL::t, 'k', 'v');
INSERT INTO t VALUES (0, 0, 'unseen');
FETCH ALL plain;
FETCH BACKWARD 2 plain;
SAVEPOINT s;
FETCH forward;
ROLLBACK TO s;
FETCH held;
FETCH abandoned;
COMMIT;
FETCH ALL forward;
FETCH LAST held;
FETCH FIRST held;
CLOSE ALL;

-- Writes and PL/pgSQL, with workers
SET min_parallel_table_scan_size = 0;
CREATE TABLE copied AS SELECT * FROM rownum.latest(NULL::t, 'k', 'v');
INSERT INTO copied SELECT (item).* FROM rownum.numbered(NULL::copied, 'k', 'v');
UPDATE copied c SET v = n.row_number FROM rownum.numbered(NULL::t, NULL, 'v') n WHERE (n.item).v = c.v;
DO $$
DECLARE
    r record;
    first t;
BEGIN
    FOR r IN SELECT * FROM rownum.numbered(NULL::t, 'k', 'v', top => 1) LOOP
        first := coalesce(first, r.item);
        INSERT INTO copied VALUES ((r.item).k, -1, first.name);
    END LOOP;
END $$;
SELECT * FROM copied ORDER BY 1, 2;

-- Called where PostgreSQL is in parallel mode already
CREATE FUNCTION count_latest() RETURNS bigint LANGUAGE plpgsql STABLE PARALLEL SAFE
AS $$ BEGIN RETURN (SELECT count(*) FROM rownum.latest(NULL::t, 'k', 'v')); END $$;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
EXPLAIN (COSTS OFF) SELECT k FROM copied WHERE v = count_latest();
SELECT k FROM copied WHERE v = count_latest();
RESET parallel_setup_cost;
RESET parallel_tuple_cost;
RESET min_parallel_table_scan_size;

-- A generic plan, and a row type that changes under it
SET plan_cache_mode = force_generic_plan;
PREPARE items(text) AS SELECT item FROM rownum.numbered(NULL::t, NULL, $1, 1);
PREPARE field AS SELECT (item).name FROM rownum.numbered(NULL::t, NULL, 'v', 1);
PREPARE names AS SELECT name FROM rownum.latest(NULL::t, 'k', 'v') LIMIT 1;
EXECUTE items('v');
EXECUTE field;
EXECUTE names;
ALTER TABLE t ADD added int DEFAULT 7;
EXECUTE items('v DESC');
EXECUTE names;
ALTER TABLE t ALTER name TYPE int USING length(name);
EXECUTE items('v');
EXECUTE field;
EXECUTE names;
ALTER TABLE t DROP name;
EXECUTE items('v');
EXECUTE names;
RESET plan_cache_mode;

DROP SCHEMA fn CASCADE;
