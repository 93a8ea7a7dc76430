-- The functions' arguments, and the kinds of relation that they read
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/functions.psql
\set ECHO all

CREATE TABLE t (k int, "Odd, name" text, "order" int, j json);
INSERT INTO t VALUES (1, 'b', 1), (1, 'a', 2), (2, 'c', 3);

-- Names follow SQL's rules.
SELECT * FROM rownum.numbered(NULL::t, ' K /* note */ ', '"Odd, name", "order" desc -- note');
SELECT * FROM rownum.latest(source => NULL::t, latest_by => '"order"', key => 'k', output => 'INPUT');

-- Lists hold names and nothing else.
SELECT * FROM rownum.numbered(NULL::t, 'k', 'k, order');
SELECT * FROM rownum.numbered(NULL::t, 'k', 'k + 1');
SELECT list, array_to_string(ARRAY(
    SELECT get_error(format($$SELECT rownum.numbered(NULL::t, 'k', %L)$$, list))), ' | ') AS error
FROM unnest(ARRAY['', 'k,', 'nope', 'ctid', 'j', 'k COLLATE "C"', '"k']) list;
SELECT list, (SELECT get_error(format($$SELECT rownum.numbered(NULL::t, 'k', %L)$$, list)) LIMIT 1)
FROM unnest(ARRAY['1', 't.k', 'k;', 'k; DROP TABLE t', 'k LIMIT 1', 'k FOR UPDATE', 'k USING <',
                  '(SELECT k)', 'user']) list;
SELECT list, (SELECT get_error(format($$SELECT rownum.numbered(NULL::t, %L, 'k')$$, list)) LIMIT 1)
FROM unnest(ARRAY['k ASC', 'k NULLS LAST', '"Odd, name" COLLATE "C"', repeat('k,', 3) || 'k::text']) list;
SELECT rownum.numbered(NULL::t, 'k', '"Odd, name" COLLATE nope');
SELECT rownum.numbered(NULL::t, repeat('k,', 1600) || 'k', 'k');
SELECT rownum.latest(NULL::t, 'k DESC', 'k');
SELECT rownum.latest(NULL::t, 'k', 'k DESC');
SELECT rownum.latest(NULL::t, 'k', 'nope');
CREATE TABLE other (id int, k int);
SELECT rownum.merged(NULL::t, 'other', 'id', 'k');
SELECT rownum.merged(NULL::other, 't', 'id', 'k');
SELECT rownum.merged(NULL::other, 't', 'k', 'id');

-- deleted_when is one expression over the batch's columns.
SELECT condition,
       (SELECT get_error(format($$SELECT rownum.merged(NULL::other, 't', 'k', 'k', deleted_when => %L)$$,
                               condition)) LIMIT 1)
FROM unnest(ARRAY['t.k = 1 -- fine', '', 'k', 'id = 1', 'true, true', 'true AS x', 'true FROM t',
                  'true ORDER BY 1', 'true; DROP TABLE t', 'true) OR (true', 'k IN (SELECT 1)',
                  'count(*) > 0', 'generate_series(1, 2) = 1', 'k = $1', 't IS NULL',
                  'ctid IS NULL', '*', 't.*', '(t).*', 'DEFAULT']) condition;
SELECT rownum.merged(NULL::other, 't', 'k', 'k', deleted_when => 'k = 1 AND nope');

-- The other arguments
SELECT rownum.numbered(NULL::t, 'k', 'k', top => -1);
SELECT rownum.numbered(NULL::t, 'k', 'k', output => 'fast');
SELECT rownum.merged(NULL::other, 't', 'k', 'k', older => 'keep');
SELECT get_error('SELECT rownum.' || call)
FROM unnest(ARRAY[$$numbered(NULL::t, 'k', 'k', output => NULL)$$, $$latest(NULL::t, NULL, 'k')$$,
                  $$merged(NULL::t, NULL, 'k', 'k')$$,
                  $$merged(NULL::t, 't', NULL, 'k')$$,
                  $$merged(NULL::t, 't', 'k', 'k', older => NULL)$$]) call;

-- What is not a relation with rows
CREATE TYPE pair AS (k int, v int);
CREATE INDEX t_k ON t (k);
SELECT * FROM rownum.latest('t'::regclass, 'k', 'k');
SELECT * FROM rownum.latest(NULL::int, 'k', 'k');
SELECT * FROM rownum.latest(ROW(1, 1)::other, 'k', 'k');
SELECT * FROM rownum.latest(NULL::pair, 'k', 'k');
SELECT * FROM rownum.merged(NULL::t, 't_k', 'k', 'k');
SELECT * FROM rownum.merged(NULL::t, 0, 'k', 'k');

-- Every kind of relation, with workers enabled
SET min_parallel_table_scan_size = 0;
CREATE TABLE parts (k int, v int) PARTITION BY RANGE (v);
CREATE TABLE high PARTITION OF parts FOR VALUES FROM (10) TO (20);
CREATE TABLE low (v int, k int);
ALTER TABLE parts ATTACH PARTITION low FOR VALUES FROM (0) TO (10);
INSERT INTO parts VALUES (1, 12), (2, 11), (1, 2), (1, 1);
CREATE VIEW a_view AS SELECT * FROM parts ORDER BY v DESC;
CREATE MATERIALIZED VIEW a_matview AS SELECT * FROM parts;
CREATE TEMPORARY TABLE a_temp AS SELECT * FROM parts;
CALL to_file('a_temp', 'a_file');
CALL to_file('a_temp', 'a_parent');
CREATE TABLE a_child () INHERITS (a_parent);
INSERT INTO a_child VALUES (2, 99);
CREATE VIEW a_call AS SELECT * FROM rownum.latest(NULL::a_file, 'k', 'v');
SELECT name, get_rows(format($$SELECT (item).v, row_number FROM rownum.numbered(NULL::%s, 'k', NULL)$$, name))
FROM unnest('{parts,a_view,a_matview,a_temp,a_file,a_parent,a_call}'::text[]) name;
CREATE TABLE no_columns ();
INSERT INTO no_columns SELECT FROM generate_series(1, 2);
SELECT * FROM rownum.numbered(NULL::no_columns, NULL, NULL);
SELECT count(*) FROM rownum.numbered(NULL::a_file, NULL, NULL);

-- A table's input order is physical, though the planner would use an index.
CREATE TABLE indexed (k int PRIMARY KEY, pad text);
INSERT INTO indexed SELECT 1000 - g, repeat('x', 500) FROM generate_series(1, 999) g;
VACUUM ANALYZE indexed;
SET enable_seqscan = off;
SELECT (item).k FROM rownum.numbered(NULL::indexed, NULL, NULL, top => 2);
SELECT current_setting('enable_seqscan'), current_setting('enable_indexscan'),
       current_setting('synchronize_seqscans');
RESET enable_seqscan;
CREATE VIEW synchronizing AS SELECT current_setting('synchronize_seqscans');
SELECT * FROM rownum.numbered(NULL::synchronizing, NULL, NULL);
RESET min_parallel_table_scan_size;

DROP SCHEMA fn CASCADE;
