-- The plan node in prepared statements, cursors and writes, and under privileges
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/planner.psql
\set ECHO all

-- A generic plan takes its bound and filter from each execution.
SET plan_cache_mode = force_generic_plan;
PREPARE top (bigint, int) AS
SELECT id
FROM (SELECT id, row_number() OVER (PARTITION BY k ORDER BY v) AS n FROM t_file WHERE id > $2) s WHERE n <= $1
ORDER BY id;
SELECT get_plan_lines('EXECUTE top(1, 0)');
EXECUTE top(1, 0);
EXECUTE top(2, 0);
EXECUTE top(1, 6);
EXECUTE top(0, 0);
EXECUTE top(NULL, 0);
EXECUTE top(9223372036854775807, 0);

-- The plan is invalidated when the table changes.
ALTER FOREIGN TABLE t_file ALTER v TYPE text;
EXECUTE top(1, 0);
ALTER FOREIGN TABLE t_file ALTER v TYPE int;
RESET plan_cache_mode;

CREATE VIEW numbered AS SELECT *, row_number() OVER (PARTITION BY k ORDER BY v) AS n FROM t_file;
SELECT count_rownum_nodes('TABLE numbered');

-- Cursors
BEGIN;
DECLARE scrolling SCROLL CURSOR FOR SELECT k, v, rank() OVER (PARTITION BY k ORDER BY v) FROM t_file ORDER BY k, v;
DECLARE forward NO SCROLL CURSOR FOR SELECT DISTINCT ON (k) k, v FROM t_file ORDER BY k, v;
DECLARE held CURSOR WITH HOLD FOR SELECT k, v, n FROM numbered WHERE n = 2 ORDER BY k;
FETCH 4 FROM scrolling;
FETCH 2 FROM forward;
FETCH BACKWARD 2 FROM scrolling;
FETCH LAST FROM scrolling;
FETCH ABSOLUTE 1 FROM scrolling;
SAVEPOINT fetching;
FETCH 1 FROM held;
ROLLBACK TO fetching;
FETCH ALL FROM forward;
COMMIT;
FETCH ALL FROM held;
CLOSE held;

-- Writes, with workers of the node's own
SET max_parallel_workers_per_gather = 2;
SET min_parallel_table_scan_size = 0;
CREATE TABLE copied AS SELECT id, n FROM numbered WHERE n = 1;
INSERT INTO copied SELECT id, n FROM numbered WHERE n = 2;
UPDATE copied SET n = -s.n FROM numbered s WHERE s.id = copied.id AND s.n <= 1;
DELETE FROM copied WHERE id IN (SELECT DISTINCT ON (k) id FROM t_file WHERE k < 3 ORDER BY k, v);
MERGE INTO copied USING numbered s ON s.id = copied.id WHEN NOT MATCHED AND s.n = 3 THEN INSERT VALUES (id, n);
SELECT n, array_agg(id ORDER BY id) FROM copied GROUP BY n ORDER BY n;
CREATE MATERIALIZED VIEW kept AS SELECT * FROM numbered WHERE n = 3;
COPY (SELECT id FROM kept ORDER BY id) TO STDOUT;

-- The node sees the transaction's own rows, and not those that the statement inserts.
SET enable_sort = off;
BEGIN;
DELETE FROM t WHERE k > 1;
\set insert 'INSERT INTO t SELECT id + 100, k, rank() OVER (PARTITION BY k ORDER BY v) FROM t'
SELECT count_rownum_nodes(:'insert');
:insert;
SELECT count(*), sum(v) FROM t WHERE id > 100;
ROLLBACK;

-- Workers cannot read a temporary table.
CREATE TEMP TABLE passing AS TABLE t;
SELECT compare_with_native('SELECT id, rank() OVER (PARTITION BY k ORDER BY v) FROM passing');

-- Privileges
CREATE ROLE regress_planner_ann;
GRANT USAGE ON SCHEMA fn TO regress_planner_ann;
GRANT SELECT ON numbered TO regress_planner_ann;
SET ROLE regress_planner_ann;
SELECT row_number() OVER (ORDER BY v) FROM t_file;
SELECT count(*) FROM numbered WHERE n = 1;
RESET ROLE;
GRANT SELECT (id, k, v) ON t, t_file TO regress_planner_ann;
SET ROLE regress_planner_ann;
SELECT * FROM compare_inputs('SELECT id, rank() OVER (PARTITION BY k ORDER BY v) FROM t');
SELECT id, rank() OVER (ORDER BY name) FROM t_file;
SELECT DISTINCT ON (k) name FROM t_file;
RESET ROLE;

-- Rows that a policy hides are not numbered, and no function of the query sees them.
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
CREATE POLICY odd ON t USING (id % 2 = 1);
CREATE VIEW odd WITH (security_barrier) AS SELECT * FROM t_file WHERE id % 2 = 1;
GRANT SELECT ON odd TO regress_planner_ann;
CREATE FUNCTION fails_if_even(id int) RETURNS boolean LANGUAGE plpgsql COST 0.001 PARALLEL SAFE
AS 'BEGIN RETURN 1 / (id % 2) = 1; END';
PREPARE visible AS
SELECT array_agg(id ORDER BY id) FROM (SELECT id, rank() OVER (ORDER BY v) FROM t) s WHERE rank <= 3;
EXECUTE visible;
SET ROLE regress_planner_ann;
SELECT count_rownum_nodes('EXECUTE visible');
EXECUTE visible;
SELECT compare_with_native('SELECT id, rank() OVER (ORDER BY v) FROM t WHERE fails_if_even(id)');
SELECT compare_with_native('SELECT id, rank() OVER (ORDER BY v) FROM odd WHERE fails_if_even(id)');
RESET ROLE;
DROP OWNED BY regress_planner_ann;
DROP ROLE regress_planner_ann;

DROP SCHEMA fn CASCADE;
