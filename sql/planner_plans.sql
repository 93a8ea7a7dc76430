-- Which queries use the plan node, and how EXPLAIN shows it
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/planner.psql
\set ECHO all

\set numbered 'SELECT id, row_number() OVER (PARTITION BY k ORDER BY v DESC) AS n FROM t_file'

-- Rankings, several windows, and DISTINCT ON
SELECT get_plan_lines(:'numbered');
SELECT get_plan_lines($$SELECT row_number() OVER w, rank() OVER w, dense_rank() OVER w FROM t_file
    WHERE id > 1 WINDOW w AS (PARTITION BY k % 2, k ORDER BY name COLLATE "C" NULLS FIRST, v DESC NULLS LAST)$$);
SELECT get_plan_lines('SELECT rank() OVER (PARTITION BY k ORDER BY v), rank() OVER (ORDER BY name) FROM t_file');
SELECT get_plan_lines('SELECT DISTINCT ON (k) * FROM t_file ORDER BY k DESC, v');

-- Bounds that become a top N
SELECT bound, (SELECT trim(line) FROM get_plan_lines(format('SELECT * FROM (%s) s WHERE %s', :'numbered', bound)) line
               WHERE line LIKE '%Top:%') AS top
FROM unnest(ARRAY['n <= 2', 'n < 3', 'n = 2', '2 >= n', '3 > n', 'n BETWEEN 2 AND 3', 'n <= 2::smallint',
                  'n > 2', 'n <> 2', 'n <= id', 'n = 1 OR id = 5']) bound;

-- Sorted output avoids the sort if it is the order that the query requests.
SELECT get_plan_lines(:'numbered' || ' ORDER BY k, v DESC');
SELECT get_plan_lines(:'numbered' || ' ORDER BY name');

-- Queries that keep PostgreSQL's plan
SELECT item, count_rownum_nodes(format('SELECT %s FROM t_file WINDOW w AS (PARTITION BY k ORDER BY v)', item))
FROM unnest(ARRAY['rank() OVER w', 'sum(v) OVER w', 'rank() OVER w, lag(v) OVER w', 'percent_rank() OVER w',
                  'rank() OVER w, count(*) OVER ()', 'rank() OVER (w ROWS 1 PRECEDING)',
                  'rank() OVER w, generate_series(1, 2)', 'DISTINCT k']) item;
CREATE FUNCTION fn.rank() RETURNS bigint WINDOW LANGUAGE internal AS 'window_dense_rank';
SELECT * FROM compare_inputs('SELECT id, fn.rank() OVER (ORDER BY k) FROM t');
SET rownum.enable_pushdown = off;
SELECT count_rownum_nodes(:'numbered'), count_rownum_nodes('SELECT DISTINCT ON (k) * FROM t_file');
SET rownum.enable_pushdown = on;

-- Over tables, costs decide.
CREATE TABLE big AS SELECT id, id % 100 AS k, get_random(id, 1, 10000) AS v FROM generate_series(1, 30000) id;
ANALYZE big;
\set top 'SELECT * FROM (SELECT *, rank() OVER (PARTITION BY k ORDER BY v) AS n FROM big) s WHERE n <= 3'
EXPLAIN (COSTS OFF) :top;
EXPLAIN (COSTS OFF) SELECT DISTINCT ON (k) * FROM big ORDER BY k, v;

-- The node is not used if no sort is needed, or an index provides the order.
SELECT count_rownum_nodes('SELECT row_number() OVER () FROM big');
CREATE INDEX ON big (k, v);
SELECT count_rownum_nodes(:'top' || ' LIMIT 5'), count_rownum_nodes('SELECT DISTINCT ON (k) * FROM big ORDER BY k, v LIMIT 5');
CLUSTER big USING big_k_v_idx;
ANALYZE big;
SELECT count_rownum_nodes(:'top');

-- VERBOSE, also of nodes that use the number
SELECT get_plan_lines(format('SELECT n + 1 FROM (%s) s WHERE n <= 2 ORDER BY id', :'numbered'), 'VERBOSE, COSTS OFF');
SELECT get_plan_lines('SELECT rank() OVER (ORDER BY -v) + rank() OVER (PARTITION BY k) FROM t_file ORDER BY 1',
               'VERBOSE, COSTS OFF');

-- ANALYZE, in every format
SELECT format, regexp_replace(trim(line), '(?<=Memory.Usage\D+)\d+| \(actual.*', '...') AS line
FROM unnest('{text,json,yaml,xml}'::text[]) format,
     get_plan_lines(format('SELECT * FROM (%s) s WHERE n <= 2', :'numbered'),
             'ANALYZE, COSTS OFF, FORMAT ' || format) line
WHERE line ~ 'Rownum|Key|Item|DESC|"k"|Top|Order|Reader|Groups|Workers|Usage';
SELECT line FROM get_plan_lines(:'numbered' || ' LIMIT 0', 'ANALYZE, COSTS OFF, SUMMARY OFF') line
WHERE line ~ 'Rownum|Groups';

-- The first statement of a connection
\c
SELECT fn.count_rownum_nodes('SELECT rank() OVER (PARTITION BY k ORDER BY v) FROM fn.t_file');
\c
SELECT fn.count_rownum_nodes('SELECT DISTINCT ON (k) * FROM fn.t_file');
SET client_min_messages = warning;

DROP SCHEMA fn CASCADE;
