-- The expressions and inputs that the plan node works with
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/planner.psql
\set ECHO all

CREATE VIEW numbered AS SELECT *, row_number() OVER (PARTITION BY k ORDER BY v) AS n FROM t_file;
SELECT * FROM numbered WHERE n <= 2 ORDER BY k, n;

-- Over a file, ties keep input order.
SELECT id, row_number() OVER w, rank() OVER w, dense_rank() OVER w FROM t_file
WINDOW w AS (PARTITION BY id % 2 ORDER BY k DESC) ORDER BY id % 2, 2;
SELECT DISTINCT ON (k) k, id FROM t_file ORDER BY k;

-- Filters inside run before the numbering, and those outside after it.
SELECT id, row_number() OVER (ORDER BY id) FROM t_file WHERE k = 2 ORDER BY id;
SELECT * FROM numbered WHERE n <= 2 AND v > 4 ORDER BY id;
SELECT * FROM compare_inputs('SELECT rank() OVER (ORDER BY 12 / v), 12 / (k - 1) FROM t WHERE k <> 1');
SELECT * FROM compare_inputs($$SELECT id, rank() OVER (ORDER BY v) FROM t WHERE current_user = 'no one'$$);
SELECT * FROM compare_inputs($$SELECT id, rank() OVER (ORDER BY v) FROM t WHERE current_user <> 'no one'$$);

-- Only the columns of rows within the top N are converted.
CREATE TABLE texts (k int, v int, amount text);
INSERT INTO texts VALUES (1, 2, 'bad'), (1, 1, '10'), (2, 1, '20'), (2, 2, 'worse');
CALL to_file('texts', 'amounts');
ALTER FOREIGN TABLE amounts ALTER amount TYPE int;
SELECT DISTINCT ON (k) * FROM amounts ORDER BY k, v;
SELECT * FROM (SELECT *, rank() OVER (PARTITION BY k ORDER BY v) FROM amounts) s WHERE rank = 1 ORDER BY k;
SELECT get_error('SELECT DISTINCT ON (k) * FROM amounts WHERE k = 2 ORDER BY k, v DESC');

-- Expressions of the number, and a number that is not used
SELECT * FROM compare_inputs('SELECT id, rank() OVER w * 10 + v, CASE WHEN k = 1 THEN rank() OVER w END FROM t
    WINDOW w AS (PARTITION BY k ORDER BY v)');
SELECT * FROM compare_inputs('SELECT id FROM t ORDER BY rank() OVER (ORDER BY v) DESC LIMIT 3');
SELECT * FROM compare_inputs('SELECT id FROM (SELECT id, rank() OVER (ORDER BY v) FROM t) s WHERE rank < 4');
SELECT * FROM compare_inputs('SELECT count(*) FROM (SELECT DISTINCT ON (k) * FROM t) s');
SELECT * FROM compare_inputs('SELECT DISTINCT rank() OVER (ORDER BY k) FROM t');
SELECT * FROM compare_inputs('SELECT DISTINCT ON (rank() OVER (ORDER BY k)) id FROM t ORDER BY rank() OVER (ORDER BY k), v');
SELECT * FROM compare_inputs('SELECT DISTINCT ON (k) id, sum(v) OVER (ORDER BY id) FROM t ORDER BY k, v');

-- Keys that are constant or repeated, or have an order of their own
SELECT * FROM compare_inputs('SELECT id, rank() OVER (PARTITION BY k, k ORDER BY k, v, v DESC) FROM t');
SELECT * FROM compare_inputs('SELECT id, rank() OVER (PARTITION BY k, 1 ORDER BY v) FROM t WHERE k = 1');
SELECT * FROM compare_inputs('SELECT DISTINCT ON (k) * FROM t WHERE k = 1 ORDER BY k, v');
SELECT * FROM compare_inputs($$SELECT id, rank() OVER (ORDER BY CASE k WHEN 1 THEN upper(name) ELSE name END USING ~>~) FROM t$$);
SELECT * FROM compare_inputs('SELECT id, rank() OVER (ORDER BY ROW(round(1.0, k)) USING *<) FROM t');
SELECT * FROM compare_inputs('SELECT id, rank() OVER (PARTITION BY ROW(k % 2, v > 5) ORDER BY to_jsonb(v)) FROM t');

-- Whole rows and system columns
SELECT * FROM compare_inputs('SELECT t, tableoid::regclass, rank() OVER (PARTITION BY k ORDER BY v) FROM t');
SELECT * FROM compare_inputs('SELECT DISTINCT ON (tableoid, k) t FROM t ORDER BY tableoid, k, t DESC');
SELECT * FROM compare_inputs('SELECT ctid, rank() OVER (ORDER BY ctid DESC, v) FROM t');

-- Subplans and initplans, in filters, keys, results and bounds
SELECT * FROM compare_inputs('SELECT id, rank() OVER (ORDER BY v) FROM t WHERE v > (SELECT avg(v) FROM t)');
SELECT * FROM compare_inputs('SELECT id, rank() OVER (ORDER BY v) FROM t WHERE v NOT IN (SELECT id * 2 FROM t)');
SELECT * FROM compare_inputs('SELECT id, rank() OVER (ORDER BY v) FROM t a WHERE k < (SELECT k FROM t WHERE id = a.v)');
SELECT * FROM compare_inputs('SELECT id, rank() OVER (PARTITION BY v % (SELECT 2) ORDER BY (SELECT name FROM t WHERE id = a.v)),
    (SELECT v FROM t WHERE id = a.k) FROM t a');
SELECT * FROM compare_inputs('SELECT * FROM (SELECT id, rank() OVER (ORDER BY v) FROM t) s WHERE rank <= (SELECT max(k) FROM t)');
SELECT * FROM compare_inputs('SELECT * FROM (SELECT id, k, rank() OVER (ORDER BY v) FROM t) s WHERE rank <= (SELECT s.k * 3)');

-- A bound on one window removes no row from another window's input.
SELECT * FROM compare_inputs('SELECT * FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY v) a, rank() OVER (ORDER BY id) b FROM t) s WHERE a = 1');
SELECT * FROM compare_inputs('SELECT * FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY v) a, rank() OVER (ORDER BY id) b FROM t) s WHERE b < 5');
SELECT * FROM compare_inputs('SELECT * FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY v) a, rank() OVER (ORDER BY id) b FROM t) s WHERE a = 1 AND b < 5');

-- A volatile expression runs once for each row, as a key, a filter or a result.
CREATE SEQUENCE calls;
SELECT count_rownum_nodes($$SELECT nextval('calls'), rank() OVER (ORDER BY nextval('calls') + 1) FROM t_file WHERE random() < 2$$);
SELECT count(*), bool_and(key + n = 13), currval('calls')
FROM (SELECT nextval('calls') AS key, row_number() OVER (ORDER BY nextval('calls') DESC) AS n FROM t_file) s;
SELECT max(n), currval('calls')
FROM (SELECT row_number() OVER (ORDER BY v) AS n FROM t_file WHERE nextval('calls') % 2 = 0) s;
SELECT count(DISTINCT call), currval('calls')
FROM (SELECT nextval('calls') AS call, rank() OVER (PARTITION BY k ORDER BY v) FROM t_file) s;
SELECT count(DISTINCT call), currval('calls')
FROM (SELECT DISTINCT ON (k) nextval('calls') AS call FROM t_file ORDER BY k, v) s;
SELECT count(*), currval('calls') FROM numbered WHERE n <= nextval('calls') * 0 + 1;

-- Other inputs
SELECT * FROM compare_inputs('SELECT k, sum(v), rank() OVER (ORDER BY sum(v)) FROM t GROUP BY k HAVING sum(v) > 15');
SELECT * FROM compare_inputs('SELECT k, rank() OVER (PARTITION BY grouping(k) ORDER BY max(v)) FROM t GROUP BY ROLLUP (k)');
SELECT * FROM compare_inputs('SELECT a.id, b.one, rank() OVER (PARTITION BY b.one ORDER BY a.v)
    FROM t a LEFT JOIN (SELECT id, 1 AS one FROM t) b ON b.id = a.v * 2');
SELECT * FROM compare_inputs('SELECT id, rank() OVER (ORDER BY n, id) FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY v) n FROM t) s');
SELECT * FROM compare_inputs('SELECT g, rank() OVER (PARTITION BY g ORDER BY v) FROM t, generate_series(1, k) g');

-- Joins above it, and CTEs
SELECT * FROM compare_inputs('SELECT * FROM (SELECT DISTINCT ON (k) k, v FROM t ORDER BY k, v) a
    FULL JOIN (SELECT k, rank() OVER (PARTITION BY k ORDER BY v) FROM t) b USING (k)');
SELECT * FROM compare_inputs('WITH r AS MATERIALIZED (SELECT id, rank() OVER (ORDER BY v) FROM t)
    SELECT * FROM r a JOIN r b ON a.rank = b.rank + 1');
SELECT * FROM compare_inputs('WITH RECURSIVE r (depth, id) AS (
        SELECT 0, id FROM t
        UNION ALL
        SELECT depth + 1, v FROM (SELECT depth, v, rank() OVER (ORDER BY v) FROM r JOIN t USING (id)) s WHERE rank < 5 - depth)
    TABLE r');

-- Rescans, with a parameter in the filter, a key, the bound, the result, or none
SELECT * FROM compare_inputs('SELECT * FROM generate_series(0, 3) g, LATERAL (SELECT id, rank() OVER (ORDER BY v) FROM t WHERE k = g) s');
SELECT * FROM compare_inputs('SELECT * FROM generate_series(1, 3) g, LATERAL (SELECT DISTINCT ON (id % g) id FROM t ORDER BY id % g, v) s');
SELECT * FROM compare_inputs('SELECT g, ARRAY(SELECT id FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY v) FROM t) s WHERE rank <= g ORDER BY id)
    FROM unnest(ARRAY[1, 3, NULL, 0, 2]) g');
SELECT * FROM compare_inputs('SELECT * FROM generate_series(1, 3) g, LATERAL (SELECT id + g, rank() OVER (ORDER BY v) FROM t ORDER BY v LIMIT g) s');
SELECT * FROM compare_inputs('SELECT * FROM generate_series(1, 3) g, LATERAL (SELECT id, rank() OVER (ORDER BY v) FROM t WHERE v > (SELECT g * 3)) s');
SET enable_material = off;
SELECT * FROM compare_inputs('SELECT * FROM generate_series(1, 3) g LEFT JOIN (SELECT id, rank() OVER (ORDER BY v) FROM t) s ON id < g');

-- A bound that is also a key
SET my.n = 2;
SELECT * FROM compare_inputs($$SELECT * FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY v, current_setting('my.n')::int) FROM t) s
    WHERE rank <= current_setting('my.n')::int$$);

-- Grouping sets are left to PostgreSQL.
SELECT * FROM compare_inputs($$SELECT 'x'::text, k, rank() OVER (ORDER BY k) FROM t GROUP BY ROLLUP (1, 2)$$);

-- Through a subquery, ties keep the file's order, or the subquery's ORDER BY.
SELECT DISTINCT ON (id % 2) id FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY v) FROM t_file) s
WHERE rank <> 9 ORDER BY id % 2;
SELECT DISTINCT ON (id % 2) id FROM (SELECT DISTINCT ON (v) id FROM t_file ORDER BY v DESC) s ORDER BY id % 2;
SELECT * FROM compare_inputs('SELECT id, row_number() OVER () FROM (SELECT DISTINCT ON (v) id FROM t ORDER BY v) s');

-- A foreign table's inheritance children are read too.
CREATE TABLE child () INHERITS (t_file);
INSERT INTO child VALUES (13, 1, -1, 'm');
SELECT compare_with_native('SELECT id, rank() OVER (PARTITION BY k ORDER BY v) FROM t_file');

-- PostgreSQL's window stops at the bound, and an index gives the leading key.
CREATE TABLE pages AS SELECT id, id / 4 AS day FROM generate_series(1, 50000) id;
CREATE INDEX ON pages (day);
ANALYZE pages;
SELECT count_rownum_nodes('SELECT * FROM (SELECT *, row_number() OVER (ORDER BY day, id) FROM pages) s WHERE row_number <= 10');

DROP SCHEMA fn CASCADE;
