-- The plan node under Gather, and with workers of its own
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/planner.psql
\set ECHO all

TRUNCATE t;
INSERT INTO t SELECT id, nullif(id % 500, 0), id * 7 % 10007, md5(id::text) FROM generate_series(1, 10000) id;
DROP FOREIGN TABLE t_file;
CALL to_file('t', 't_file');
ANALYZE t, t_file;
SET max_parallel_workers_per_gather = 2;
SET min_parallel_table_scan_size = 0;
SET parallel_setup_cost = 0;
SET rownum.chunk_size = '16kB';
SET work_mem = '64kB';

\set ranked 'SELECT id, name, rank() OVER (PARTITION BY k ORDER BY v) FROM t'
\set sum 'SELECT sum(id * rank), max(name) FROM (' :ranked ') s'
\set sorted 'SELECT ARRAY(SELECT rank * id FROM (' :ranked ' ORDER BY k, v) s)'
\set latest 'SELECT sum(id) FROM (SELECT DISTINCT ON (k) id FROM t ORDER BY k, v DESC) s'
CREATE TABLE queries (name text, query text);
INSERT INTO queries VALUES ('sum', :'sum'), ('top', :'sum' || ' WHERE rank <= 2'), ('sorted', :'sorted'), ('latest', :'latest');
CREATE VIEW all_comparisons AS SELECT name, v.* FROM queries, compare_inputs(query) v;

-- An outer aggregate runs in the workers.
SELECT get_plan_lines(replace(:'sum', 'FROM t', 'FROM t_file'));
TABLE all_comparisons;

SET parallel_leader_participation = off;
TABLE all_comparisons;
SET max_parallel_workers = 0;
TABLE all_comparisons;
RESET parallel_leader_participation;
TABLE all_comparisons;
RESET max_parallel_workers;

-- An INSERT has no Gather, but the node starts workers if the input is large.
CREATE FUNCTION launched(query text) RETURNS boolean LANGUAGE sql
RETURN EXISTS (SELECT FROM get_plan_lines(query, 'ANALYZE') line WHERE line ~ 'Workers Launched: [1-9]');
CREATE TABLE sink (id int, name text, rank bigint);
\set insert 'INSERT INTO sink ' :ranked '_file'
SELECT launched(:'insert');
SET min_parallel_table_scan_size = '8MB';
SELECT launched(:'insert');
SET min_parallel_table_scan_size = 0;

-- Parallel-restricted expressions run in the leader.
CREATE FUNCTION leader_only(value int, leader int) RETURNS int LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS 'BEGIN ASSERT pg_backend_pid() = leader; RETURN value; END';
CREATE FUNCTION logged(value int) RETURNS int LANGUAGE plpgsql
AS 'BEGIN INSERT INTO sink VALUES (value); RETURN value; END';
SELECT format('leader_only(v, %s)', pg_backend_pid()) AS restricted \gset
SET parallel_leader_participation = off;
SELECT location, v.*
FROM (VALUES ('result', :'restricted', 'v', 'v'), ('key', 'v', :'restricted', 'v'), ('filter', 'v', 'v', :'restricted'),
             ('unsafe key', 'v', 'logged(v)', 'v')) locations (location, result, key, filter),
     compare_inputs(format('SELECT sum(x * rank) FROM (SELECT %s x, rank() OVER (PARTITION BY k ORDER BY %s) FROM t WHERE %s < 999) s',
                     result, key, filter)) v;
RESET parallel_leader_participation;

-- Initplans, subplans and outer parameters
SELECT * FROM compare_inputs(format('SELECT sum(id * rank) FROM (%s WHERE v > (SELECT 5000)) s WHERE rank <= (SELECT 3)', :'ranked'));
SELECT * FROM compare_inputs(format('SELECT sum(id * rank) FROM (%s WHERE k NOT IN (SELECT generate_series(1, 99))) s', :'ranked'));
SELECT * FROM compare_inputs(format('SELECT (SELECT sum(id * rank) FROM (%s WHERE v > g * 999) s) FROM generate_series(1, 3) g', :'ranked'));

-- Workers that stop early, or fail
SELECT * FROM compare_inputs(format('SELECT count(rank) FROM (%s LIMIT 5) s', :'ranked'));
SELECT get_error('SELECT sum(rank) FROM (SELECT rank() OVER (PARTITION BY k ORDER BY 1 / (id - 9000)) FROM t_file) s');
SELECT get_error('SELECT sum(1 / (rank - 20)) FROM (SELECT rank() OVER (PARTITION BY k ORDER BY v) FROM t_file) s');

-- Two nodes under one Gather
SET parallel_tuple_cost = 0;
SELECT * FROM compare_inputs(format('SELECT sum(id * rank) FROM (%1$s UNION ALL %1$s) s', :'ranked'));
SELECT * FROM compare_inputs(format('SELECT sum(a.rank * b.rank) FROM (%1$s) a JOIN (%1$s) b USING (id)', :'ranked'));
SELECT * FROM compare_inputs('SELECT sum(a * b) FROM
    (SELECT rank() OVER (PARTITION BY k ORDER BY v) a, rank() OVER (PARTITION BY v % 99 ORDER BY id) b FROM t) s');

-- A rescan of the Gather
SET enable_material = off;
\set rescan 'SELECT * FROM generate_series(1, 3) g LEFT JOIN (' :sum ') total ON true'
SELECT get_plan_lines(replace(:'rescan', 'FROM t', 'FROM t_file'));
SELECT * FROM compare_inputs(:'rescan');

DROP SCHEMA fn CASCADE;
