-- The engine's less common paths, compared with PostgreSQL's own row_number()
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/functions.psql
\set ECHO all

CREATE TABLE t AS
SELECT id,
       ('id-' || get_random(id, 1, 3000)) COLLATE linguistic AS like_bytes,
       -- The bytes and the collation disagree only at the very end.
       CASE WHEN id % 4000 = 0 THEN (ARRAY['zB', 'za'])[id / 4000 % 2 + 1]
            ELSE 'id-' || get_random(id, 2, 3000) END COLLATE linguistic AS unlike_at_end,
       -- Common prefixes of many lengths, some beyond the radix sort's limit
       (repeat('x', get_random(id, 3, 200)) || get_random(id, 4, 3)) COLLATE "C" AS deep,
       decode(repeat('00', get_random(id, 5, 12)), 'hex') AS zeros,
       get_random(id, 6, 500)::bit(9) AS unhashable,
       (1::bigint << get_random(id, 7, 64)) AS spread,
       -id AS falling,
       id % 7 AS few,
       -- Top-N cutoffs depend on the encoding that normalize_numeric() assumes.
       CASE WHEN id > 11994 THEN (ARRAY['NaN', 'Infinity', '-Infinity'])[id % 3 + 1]::numeric
            ELSE (get_random(id, 8, 2001) - 1000) * ('1e' || get_random(id, 9, 40) - 20)::numeric END AS amount,
       CASE WHEN id % 1500 = 0 THEN repeat(id::text, 40000) END AS wide
FROM generate_series(1, 12000) id;
CALL to_file('t', 't_file');

SELECT k, o, top, compare('(item).id, length((item).wide), row_number',
    format('rownum.numbered(NULL::t%%1$s, %L, %L, %L, %%2$L)', k, o, top),
    format('SELECT id, length(wide), rn FROM (SELECT *, row_number() OVER (%s ORDER BY %s, id) AS rn FROM t) s
            WHERE rn <= %s', 'PARTITION BY ' || k, o, coalesce(top, 1e9)),
    concat(k || ',', 'rn'), 'id')
FROM (VALUES ('like_bytes', 'deep', NULL), ('unlike_at_end', 'zeros DESC', NULL),
             (NULL, 'like_bytes DESC', NULL), (NULL, 'unlike_at_end', NULL),
             (NULL, 'deep DESC, zeros', NULL), ('few', 'spread', NULL),
             ('unhashable', 'falling', NULL), ('unhashable', 'falling', 2),
             ('deep', 'falling', 5), ('few', 'falling', 1024), ('few', 'falling', 1025),
             ('few', 'amount', 3), ('few', 'amount DESC', 3),
             ('id', 'few', 1)) cases(k, o, top);

DROP SCHEMA fn CASCADE;
