-- The behavior of PostgreSQL's internals that the scan and the plan node rely on
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/planner.psql
\set ECHO all

-- install_fast_row_path(): the executor instruments the replaced ExecProcNode.
SELECT (plan -> 0 -> 'Plan' ->> 'Actual Rows')::numeric::int AS actual_rows
FROM (SELECT string_agg(line, '')::json AS plan
      FROM get_plan_lines('SELECT * FROM t_file', 'ANALYZE, FORMAT JSON') line) s;

-- Quals, projections and parent nodes accept the virtual slot.
SELECT same_rows(get_rows(format(query, 't')), get_rows(format(query, 't_file'))) AS same, query
FROM unnest(ARRAY['SELECT * FROM %s',
                  'SELECT * FROM %s WHERE v > 5',
                  'SELECT v + 1, name FROM %s',
                  'SELECT s FROM %s s',
                  'SELECT k, max(name) FROM %s GROUP BY k',
                  'SELECT * FROM %1$s a JOIN %1$s b ON a.id = b.v']) query;

-- install_explain_columns(): a cached plan can be explained and executed repeatedly.
SET plan_cache_mode = force_generic_plan;
PREPARE ranked(int) AS
SELECT id, n FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY v) AS n FROM t_file) s
WHERE n <= $1 ORDER BY n + id LIMIT 2;
CREATE TABLE first_plan AS SELECT get_plan_lines('EXECUTE ranked(1)', 'VERBOSE, COSTS OFF') AS line;
SELECT trim(line) FROM first_plan WHERE line ~ '(Partition|Order) Key';
EXECUTE ranked(1);
EXECUTE ranked(1);
SELECT get_plan_lines('EXECUTE ranked(1)', 'VERBOSE, COSTS OFF') EXCEPT TABLE first_plan;
RESET plan_cache_mode;

-- find_run_conditions(): the condition of each window is enforced.
SELECT * FROM compare_inputs('
    SELECT * FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY v) AS a, rank() OVER (ORDER BY v) AS b FROM t) s
    WHERE a <= 2 AND b <= 6');

-- remove_native_paths(): over files, the node is used even if it costs more.
SET cpu_tuple_cost = 1000;
SELECT count_rownum_nodes('SELECT row_number() OVER (ORDER BY k) FROM t') AS over_table,
       count_rownum_nodes('SELECT row_number() OVER (ORDER BY k) FROM t_file') AS over_file;
RESET cpu_tuple_cost;

-- find_lower_node(): positions pass through Subquery Scan and Limit, so ties keep file order.
SELECT count(*) AS row_count, bool_and(n = id) AS in_file_order
FROM (SELECT id, row_number() OVER (ORDER BY r > 0) AS n
      FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY v) AS r FROM t_file LIMIT 100) inner_ranking) s;

SET client_min_messages = warning;
DROP SCHEMA fn CASCADE;
