-- Plans that would be much slower than PostgreSQL's own are not chosen.
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/planner.psql
\set ECHO all

CREATE TABLE events AS SELECT id, id % 2000 AS k, hashint4(id) AS v FROM generate_series(1, 30000) id;
CREATE INDEX ON events (id);
CALL to_file('events', 'events_file');
ANALYZE events, events_file;
CREATE FUNCTION get_plan(query text, options text DEFAULT 'COSTS OFF') RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(line, E'\n') FROM get_plan_lines(query, options) line);

-- Row estimates count the bound once.
SELECT bound, get_plan(format('SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY v) AS n FROM events_file) s WHERE %s',
                              bound), 'FORMAT json')::json #>> '{0,Plan,Plan Rows}' AS estimate
FROM unnest(ARRAY['n <= 1', 'n = 1', 'n = 3', 'n <= 3']) bound;

-- An outer LIMIT or join may stop an incremental sort early.
\set newest '(SELECT *, row_number() OVER (PARTITION BY id ORDER BY v) AS n FROM events) s'
SELECT count_rownum_nodes(format('SELECT * FROM %s WHERE n = 1 ORDER BY id LIMIT 10', :'newest')) AS with_limit,
       count_rownum_nodes(format('SELECT * FROM %s JOIN t USING (id) WHERE n = 1', :'newest')) AS with_join;

-- One foreign partition does not hide the others' indexes.
CREATE TABLE mixed (LIKE events) PARTITION BY RANGE (id);
ALTER TABLE mixed ATTACH PARTITION events FOR VALUES FROM (1) TO (MAXVALUE);
CREATE TABLE archive AS SELECT -id AS id, k, v FROM t;
CALL to_file('archive', 'archive_file');
ALTER TABLE mixed ATTACH PARTITION archive_file DEFAULT;
SELECT count_rownum_nodes('SELECT * FROM (SELECT *, row_number() OVER (ORDER BY id DESC) AS n FROM mixed) s WHERE n <= 10');

-- A toasted tie-breaker is not expanded, so nothing spills.
CREATE TABLE documents AS SELECT id, id % 10 AS k, repeat(md5(id::text), 1500) AS body FROM generate_series(1, 300) id;
ANALYZE documents;
SET enable_sort = off;
SELECT substring(get_plan('SELECT row_number() OVER (PARTITION BY k ORDER BY id, body) FROM documents', 'ANALYZE')
                 FROM 'Disk Usage: \d+');

-- One generic plan starts workers only for the argument that selects many rows.
SET max_parallel_workers_per_gather = 2;
SET min_parallel_table_scan_size = '128kB';
SET min_parallel_index_scan_size = 0;
SET work_mem = '256kB';
SET plan_cache_mode = force_generic_plan;
PREPARE recent (int) AS SELECT max(n) FROM (SELECT row_number() OVER (PARTITION BY k ORDER BY v) AS n FROM events WHERE id >= $1) s;
SELECT first_id, plan ~ 'Rownum' AS has_node, plan ~ 'Gather' AS has_gather, plan ~ 'Workers Launched: [1-9]' AS has_workers
FROM unnest(ARRAY[29995, 1]) first_id, get_plan(format('EXECUTE recent(%s)', first_id), 'ANALYZE') plan;
EXECUTE recent(29995);
EXECUTE recent(1);

-- A nested loop that expects one outer row gets no Gather to rescan.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SELECT condition, get_plan(format('SELECT sum(n) FROM t LEFT JOIN
        (SELECT id, rank() OVER (PARTITION BY k ORDER BY v) AS n FROM events_file) s ON s.id >= t.id AND n = 1 WHERE %s',
        condition)) ~ 'Gather' AS has_gather
FROM unnest(ARRAY['t.id + 0 = t.id', 'true']) condition;

-- DDL that loads the library changes no plan.  LOAD does, before or after it.
\set ranking 'SELECT rank() OVER (PARTITION BY k ORDER BY v) FROM fn.events'
\c
ALTER TABLE fn.archive ADD COLUMN a int;
SELECT fn.count_rownum_nodes(:'ranking');
LOAD 'rownum';
SELECT fn.count_rownum_nodes(:'ranking');
\c
DO 'BEGIN DROP TABLE fn.archive; END';
CREATE FOREIGN TABLE fn.unread (a int) SERVER rownum OPTIONS (filename '/unread.csv');
SELECT fn.count_rownum_nodes(:'ranking');
SELECT count(*) FROM fn.t_file;
SELECT fn.count_rownum_nodes(:'ranking');
\c
LOAD 'rownum';
SELECT fn.count_rownum_nodes(:'ranking');
\c -reuse-previous=on "options='-c session_preload_libraries=rownum'"
SELECT fn.count_rownum_nodes(:'ranking');

SET client_min_messages = warning;
DROP SCHEMA fn CASCADE;
