-- numbered() and latest() against PostgreSQL's own row_number()
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/functions.psql
\set ECHO all

CREATE EXTENSION citext;
CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad');

CREATE TABLE t AS
SELECT id,
       nullif(get_random(id, 1, 200), 0) - 100 AS i,
       (get_random(id, 2, 50) - 25) * 100000000000 AS big,
       ('{1.0,1.00,1,-2.5,NaN,1e30,NULL,0,0.000}'::numeric[])[1 + get_random(id, 3, 9)] AS n,
       ('{0,-0,NaN,-NaN,Infinity,-Infinity,1.5,NULL}'::float8[])[1 + get_random(id, 4, 8)] AS f,
       word AS w, word::char(8) AS c, word::citext AS ci, word COLLATE "C" AS bytes,
       word COLLATE linguistic AS de, to_insensitive(word) COLLATE insensitive AS nd,
       md5(get_random(id, 6, 40)::text)::uuid AS u,
       ARRAY[get_random(id, 7, 3), nullif(get_random(id, 8, 3), 0)] AS a,
       (enum_range(NULL::mood))[get_random(id, 9, 4)] AS e,
       (get_random(id, 10, 30) - 15)::money AS m,
       ('{1 day,24 hours,1 mon,30 days,-1 sec,NULL}'::interval[])[1 + get_random(id, 11, 6)] AS span,
       timestamp '2024-01-01' + nullif(get_random(id, 12, 20), 0) * interval '7 hours' AS at,
       CASE WHEN get_random(id, 13, 10) > 0 THEN 0 ELSE id END AS skewed,
       'same' AS one,
       CASE get_random(id, 14, 400)
           WHEN 0 THEN repeat('compressed ', 1000)
           WHEN 1 THEN (SELECT string_agg(md5(g::text), '') FROM generate_series(id % 2, 400) g)
           ELSE 'short, "quoted"'
       END AS long,
       json_build_array(id) AS j
FROM generate_series(1, 1500) id,
     LATERAL (SELECT ('{a,A,"a ",ä,b,B,"",ab,"a b",Z,ß,ss,NULL}'::text[])[1 + get_random(id, 5, 13)]) x(word);
CALL to_file('t', 't_file');

CREATE FUNCTION check_numbered(partition_by text, order_by text, top int, variant_table regclass DEFAULT 'variants')
RETURNS text LANGUAGE sql AS $$
    SELECT compare('(item).*, row_number',
        format('rownum.numbered(NULL::t%%1$s, %L, %L, %L, %%2$L)', partition_by, order_by, top),
        format('SELECT * FROM (SELECT *, row_number() OVER (%s ORDER BY %s id) AS rn FROM t) s WHERE rn <= %s',
               'PARTITION BY ' || partition_by, order_by || ',', coalesce(top, 1e9)),
        concat(partition_by || ',', 'rn'), 'id', variant_table)
$$;

CREATE FUNCTION check_latest(key text, latest_by text, variant_table regclass DEFAULT 'variants')
RETURNS text LANGUAGE sql AS $$
    SELECT compare(
        (SELECT string_agg(attname, ',' ORDER BY attnum) FROM pg_attribute
         WHERE attrelid = 't'::regclass AND attnum > 0),
        format('rownum.latest(NULL::t%%1$s, %L, %L, %%2$L)', key, latest_by),
        format('SELECT * FROM t WHERE id IN (SELECT id FROM (SELECT id, row_number() OVER '
               '(PARTITION BY %s ORDER BY %s DESC NULLS LAST, id DESC) AS rn FROM t) s WHERE rn = 1)',
               key, replace(latest_by, ',', ' DESC NULLS LAST,')),
        key, 'id', variant_table)
$$;

-- Each type as a key and as an order
SELECT k, o, check_numbered(k, o, NULL) AS numbered, check_latest(k, o) AS latest
FROM (VALUES ('i', 'w'), ('big', 'n'), ('n', 'f'), ('f', 'c'), ('w', 'i'), ('c', 'ci'),
             ('ci', 'bytes'), ('bytes', 'de'), ('de', 'nd'), ('nd', 'u'), ('u', 'a'),
             ('a', 'e'), ('e', 'm'), ('m', 'span'), ('span', 'at'), ('at', 'long'),
             ('long', 'big'), ('skewed', 'w'), ('one', 'at'), ('id', 'i'),
             ('e, nd, n', 'at, f'), ('i, i', 'i, at, at')) v(k, o);

-- Directions, NULLs, collations and top
SELECT k, o, top, check_numbered(k, o, top)
FROM (VALUES ('e', 'i DESC', NULL), ('e', 'i DESC NULLS LAST', 3), ('e', 'n NULLS FIRST', 1),
             ('f', 'w COLLATE "C" DESC, at ASC', 5), ('n', 'w COLLATE insensitive, w COLLATE linguistic', 40),
             ('w', 'w COLLATE "C"', 2), ('skewed', 'de DESC', 700), ('i', 'at', 0),
             (NULL, 'nd, f DESC', NULL), (NULL, 'i', 10), ('e', NULL, NULL), ('e', NULL, 2),
             (NULL, NULL, NULL), (NULL, NULL, 4)) v(k, o, top);

-- Every combination of source, output, memory, workers and hand-over
SELECT check_numbered('i', 'w DESC', NULL, 'all_variants');
SELECT check_numbered('i', 'w DESC', 2, 'all_variants');
SELECT check_latest('i', 'at', 'all_variants');

-- Those settings do cause the use of workers and temporary files.
SELECT * FROM get_resources($$rownum.numbered(NULL::t_file, 'i', 'w')$$);
SET work_mem = '64kB';
SELECT * FROM get_resources($$rownum.numbered(NULL::t, 'i', 'w')$$);
SET min_parallel_table_scan_size = 0;
SELECT * FROM get_resources($$rownum.numbered(NULL::t, 'i', 'w')$$);
SELECT * FROM get_resources($$rownum.latest(NULL::t_file, 'id', 'w')$$);
RESET work_mem;
RESET min_parallel_table_scan_size;

DROP SCHEMA fn CASCADE;
