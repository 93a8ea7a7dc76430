-- merged(): against the same merge in plain SQL, then rule by rule
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/functions.psql
\set ECHO all

-- The batch has other types, another column order, and columns of its own.
CREATE TABLE target AS
SELECT ordinal, nullif(ordinal * 2, 10) AS id, ('k' || ordinal % 3) COLLATE insensitive AS region,
       date '2024-01-01' + nullif(get_random(ordinal, 1, 6), 0) AS day, get_random(ordinal, 2, 2) AS seq,
       'old ' || ordinal AS name, 1.5::numeric(6, 1) AS amount
FROM generate_series(1, 1500) ordinal;
CREATE TABLE batch AS
SELECT line, CASE get_random(line, 3, 5) WHEN 0 THEN 'D' WHEN 1 THEN NULL ELSE 'U' END AS op,
       (line / 100.0)::text AS amount, 'new ' || line AS name, get_random(line, 4, 2)::bigint AS seq,
       timestamp '2024-01-01' + nullif(get_random(line, 5, 6), 0) * interval '1 day' AS day,
       to_insensitive('K') || get_random(line, 6, 3) AS region, 1000 + get_random(line, 7, 2500)::numeric AS id
FROM generate_series(1, 4000) line;
CALL to_file('target', 'target_file');
CALL to_file('batch', 'batch_file');

CREATE FUNCTION check_merged(key text, latest_by text, older text, deleted_when text,
                             variant_table regclass DEFAULT 'variants')
RETURNS text LANGUAGE sql AS $f$
    SELECT compare('ordinal, id, region, day, seq, name, amount',
        format('rownum.merged(NULL::target%%1$s, ''batch%%1$s'', %L, %L, %L, %L, %%2$L)',
               key, latest_by, older, deleted_when),
        format($$
            WITH cast_batch AS (
                SELECT line, id::int, region COLLATE insensitive AS region, day::date, seq::int, name,
                       amount::numeric(6, 1), coalesce(%4$s, false) AS deletes
                FROM batch),
            latest_rows AS (
                SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY %1$s ORDER BY %2$s, line DESC) AS rn
                               FROM cast_batch) s
                WHERE rn = 1),
            pairs AS (
                SELECT t.ordinal, w.line, t, w, w.deletes,
                       w.line IS NULL OR (%3$L = 'skip' AND t.ordinal IS NOT NULL AND
                           (coalesce(t.day, '-infinity'), t.seq) > (coalesce(w.day, '-infinity'), w.seq)) AS stays
                FROM target t FULL JOIN latest_rows w USING (%1$s))
            SELECT ordinal, id, region, day, seq, name, amount
            FROM (SELECT (t).*, line FROM pairs WHERE stays
                  UNION ALL
                  SELECT ordinal, (w).id, (w).region, (w).day, (w).seq, (w).name, (w).amount, line
                  FROM pairs WHERE NOT stays AND NOT deletes) s
            $$, key, replace(latest_by, ',', ' DESC NULLS LAST,') || ' DESC NULLS LAST', older,
            coalesce(deleted_when, 'false')),
        key, 'ordinal, line', variant_table)
$f$;

SELECT *, check_merged(key, latest_by, older, deleted_when)
FROM (VALUES ('id', 'day', 'replace', NULL),
             ('id', 'day, seq', 'skip', NULL),
             ('id', 'line', 'replace', $$op = 'D'$$),
             ('region, id', 'day, seq', 'replace', $$(op = 'D' OR id / 2 = 600.5) AND day IS NOT NULL$$),
             ('region, id', 'day, seq', 'skip', $$op <> 'U' AND day IS NOT NULL$$),
             ('id', 'day', 'replace', 'day IS NOT NULL')) v(key, latest_by, older, deleted_when);
SELECT check_merged('id', 'day, seq', 'skip', $$op = 'D' AND day IS NOT NULL$$, 'all_variants');

-- Only some columns
SELECT compare('name', $$rownum.merged(NULL::target%1$s, 'batch%1$s', 'id', 'day', 'skip', 'line > 3000 AND day IS NOT NULL', %2$L)$$,
               $$SELECT name FROM rownum.merged(NULL::target, 'batch', 'id', 'day', 'skip', 'line > 3000 AND day IS NOT NULL', 'input')
                 WITH ORDINALITY$$, 'id', 'ordinality');

-- A target so wide that the batch's rows go to the engine a few at a time
SELECT format('CREATE TABLE wide AS SELECT *, %s FROM target', string_agg('ordinal AS c' || g, ', ')) AS command
FROM generate_series(1, 300) g \gset
:command;
SELECT same_rows(
    get_rows($$SELECT c300, id, region, day, seq, name, amount
              FROM rownum.merged(NULL::wide, 'batch_file', 'id', 'day') WITH ORDINALITY$$),
    get_rows($$SELECT * FROM rownum.merged(NULL::target, 'batch', 'id', 'day')$$));

\pset null '(null)'
CREATE TABLE customers (id int, gone int, name varchar(5), note text DEFAULT 'none', seen date);
ALTER TABLE customers DROP COLUMN gone;
INSERT INTO customers VALUES
    (4, 'Di', 'd', '2024-03-01'), (1, 'Ann', 'a', '2024-01-01'), (NULL, 'x', 'x', NULL),
    (2, 'Bo', 'b', '2024-02-01'), (NULL, 'y', 'y', NULL), (3, 'Cy', 'c', NULL),
    (9, 'twin', 't', NULL), (9, 'twin', 't', NULL);
CREATE TABLE changes (op text, seen text, name text, id bigint);
INSERT INTO changes VALUES
    ('U', '2024-01-01', 'Gus', 7),
    ('U', '2024-01-15', 'too long, but it loses', 2),
    ('U', '2024-02-01', 'Bob', 2),
    ('U', NULL, 'Cyd', 3),
    ('D', '2024-02-01', 'Dee', 4),
    ('U', '2024-01-01', 'first', 5),
    ('U', '2024-01-01', 'later', 5),
    ('U', NULL, 'null', 5),
    ('D', '2024-01-01', 'Fay', 6);
CALL to_file('changes', 'changes_file');

-- Columns that the batch lacks keep their value or are NULL; keys that the
-- batch does not touch may be NULL or repeated.
SELECT * FROM rownum.merged(NULL::customers, 'changes', 'id', 'seen');
SELECT * FROM rownum.merged(NULL::customers, 'changes', 'id', 'seen', output => 'input',
                            deleted_when => $$op = 'D'$$);
-- A tie goes to the batch, and a stale row deletes nothing.
SELECT * FROM rownum.merged(NULL::customers, 'changes', 'id', 'seen', 'skip', $$op = 'D'$$);
SELECT * FROM rownum.merged(NULL::customers, 'changes', 'id', 'seen', 'error');
SELECT get_error($$SELECT * FROM rownum.merged(NULL::customers, 'changes_file', 'id', 'seen', 'error')$$);

-- A column of latest_by that the target lacks
SELECT count(*) FROM rownum.merged(NULL::customers, 'changes', 'id', 'op');
SELECT * FROM rownum.merged(NULL::customers, 'changes', 'id', 'op', 'skip');

-- Empty sides, and a relation merged into itself
CREATE TABLE nobody (LIKE customers);
SELECT count(*) FROM rownum.merged(NULL::nobody, 'changes', 'id', 'seen');
SELECT count(*) FROM rownum.merged(NULL::customers, 'nobody', 'id', 'seen');
SELECT count(*) FROM rownum.merged(NULL::nobody, 'nobody', 'id', 'seen');
SELECT count(*) FROM rownum.merged(NULL::target_file, 'target_file', 'ordinal', 'day', 'error');

-- Errors name the row, in a table and in a file that workers may read.
CREATE FUNCTION errors_with(bad_row changes, deleted_when text DEFAULT NULL)
RETURNS SETOF text LANGUAGE plpgsql SET min_parallel_table_scan_size = 0 AS $f$
DECLARE
    batch text;
BEGIN
    CREATE TABLE bad AS TABLE changes UNION ALL SELECT (bad_row).*;
    CALL to_file('bad', 'bad_file');
    FOREACH batch IN ARRAY '{bad,bad_file}'::text[] LOOP
        RETURN QUERY SELECT get_error(format(
            $$SELECT * FROM rownum.merged(NULL::customers, %L, 'id', 'seen', deleted_when => %L)$$,
            batch, deleted_when));
    END LOOP;
    DROP TABLE bad;
    DROP FOREIGN TABLE bad_file;
END $f$;
SELECT errors_with(('U', '2024-01-01', 'Nil', NULL));
SELECT errors_with(('U', '2024-01-01', 'Two', 9));
SELECT errors_with(('U', '2024-01-01', 'Big', 5000000000));
SELECT errors_with(('U', '2024-01-01 10:00', 'Time', 8));
SELECT errors_with(('U', '2024-01-01', 'too long', 8));
SELECT errors_with(('U', '2024-01-01', 'Zero', 8), '1 / (id - 8) > 1');
-- A row that deletes need not fit the target.
SELECT errors_with(('D', '2024-01-01', 'too long', 8), $$op = 'D'$$);

-- Which casts of a key are exact
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE FUNCTION as_key(value text, batch_type text, target_type text) RETURNS text
LANGUAGE plpgsql AS $f$
DECLARE
    result text;
BEGIN
    EXECUTE format('CREATE TABLE b AS SELECT %L::%s AS k; CREATE TABLE a (k %s)',
                   value, batch_type, target_type);
    EXECUTE $$SELECT k::text FROM rownum.merged(NULL::a, 'b', 'k', 'k')$$ INTO result;
    DROP TABLE a, b;
    RETURN result;
EXCEPTION WHEN OTHERS THEN
    RETURN SQLERRM;
END $f$;
SELECT *, as_key(value, batch, target)
FROM (VALUES ('2.0', 'numeric', 'int'), ('2.5', 'numeric', 'int'), ('007', 'text', 'int'),
             ('1.50', 'text', 'numeric(3,1)'), ('1.55', 'text', 'numeric(3,1)'),
             ('0.1', 'numeric', 'float8'), ('0.1', 'float8', 'float4'), ('NaN', 'float8', 'numeric'),
             ('9007199254740993', 'bigint', 'float8'), ('7', 'int', 'text'),
             ('abc', 'text', 'char(5)'), ('abc', 'text', 'varchar(2)'), ('abc', 'varchar', 'text'),
             ('2024-01-01 00:00', 'timestamp', 'date'), ('2024-01-01 00:01', 'timestamp', 'date'),
             ('2024-01-01 00:00:00.5', 'timestamp', 'timestamp(0)'),
             ('2024-01-01 10:00', 'timestamp', 'time'), ('10:00', 'time', 'interval'),
             ('{1,2}', 'numeric[]', 'int[]'), ('{1.5}', 'numeric[]', 'int[]'),
             ('1', 'text', 'positive'), ('0', 'int', 'positive'), ('1', 'positive', 'bigint'),
             ('1', 'int', 'date')) v(value, batch, target);

-- Input functions round too, also inside containers.  Each pair of values is
-- an exact one and a rounded one.
CREATE DOMAIN price AS numeric(5, 2);
CREATE TYPE reading AS (gone int, at timestamp(0), level real, note text);
ALTER TYPE reading DROP ATTRIBUTE gone;
SET lc_monetary = 'C';
SET IntervalStyle = postgres;
SET TimeZone = UTC;
SELECT batch, target, as_key(exact, batch, target) AS exact, as_key(rounded, batch, target) AS rounded
FROM (VALUES ('text', 'real', '16777216', '16777217'), ('text', 'real', '1073741824', '1073741825'),
             ('text', 'float8', '1.50E-1', '0.10000000000000000001'), ('text', 'float8', '-Infinity', '9007199254740993'),
             ('numeric', 'real', '16777216', '16777217'), ('numeric', 'float8', '9007199254740992', '9007199254740993'),
             ('text', 'money', '$1,200.500', '1.005'), ('numeric', 'money', '1.50', '1.005'),
             ('text', 'price', '1.500', '1.505'), ('text', 'varchar(3)', 'ab ', 'ab  '),
             ('text', 'timestamp', '2024-01-01 10:00:00.1234560', '2024-01-01 10:00:00.1234567'),
             ('text', 'timestamptz', '2024-01-01 10:00:00.5+02', '2024-01-01 10:00:00.0000001+02'),
             ('text', 'date', '2024.01.02', '2024-01-02 00:00:00.0000001'),
             ('text', 'time', '10:00 PM', '2024-01-01 10:00'), ('text', 'time', '10:00+00', '10:00+02'),
             ('text', 'time', '10:00Z', '10:00 EST'), ('text', 'timetz', '10:00+02', '2024-01-01 10:00+02'),
             ('text', 'interval', '1.5 years', '1.1 years'), ('text', 'interval', '0.001 ms', '1.5 us'),
             ('text', 'interval', 'PT0.000001S', '00:00:00.0000001'),
             ('text', 'real[]', '{{0.1,NULL}, {"2", null }}', '{1,16777217}'), ('text', 'price[]', '{1.5}', '{1.505}'),
             ('text', 'date[]', '{2024-01-01}', '{"2024-01-01 10:00"}'),
             ('text', 'timestamp[]', '{"2024-01-01 10:00Z"}', '{"2024-01-01 10:00+02"}'),
             ('text', 'daterange', '[2024-01-01,)', '(,"2024-01-01 10:00"]'),
             ('text', 'datemultirange', '{[2024-01-01,2024-01-03)}', '{[2024-01-01,2024-01-03), ["2024-02-01 10:00",)}'),
             ('text', 'reading', '(,0.5,"a,""b")', '("2024-01-01 10:00:00.5",1,a)'),
             ('numeric[]', 'real[]', '{16777216,NULL}', '{16777217}'), ('text[]', 'varchar(1)[]', '{a}', '{"a "}'),
             ('timestamp[]', 'time[]', '{}', '{"2024-01-01 10:00"}')) v(batch, target, exact, rounded);
SET extra_float_digits = 0;
SELECT as_key('0.1', 'float8', 'text'), as_key('0.30000000000000004', 'float8', 'text');
RESET extra_float_digits;

-- A cast that drops a zone needs UTC, and not a zone that is UTC in winter.
CREATE VIEW zone_casts AS
SELECT batch, target, as_key(value, batch, target)
FROM (VALUES ('2024-01-01 00:00Z', 'timestamptz', 'timestamp'), ('2024-01-01 00:00Z', 'timestamptz', 'date'),
             ('10:00Z', 'timetz', 'time'), ('{"2024-01-01 00:00Z"}', 'timestamptz[]', 'timestamp[]'),
             ('2024-01-01 00:00', 'timestamp', 'timestamptz')) v(value, batch, target);
TABLE zone_casts;
SET TimeZone = 'Europe/London';
TABLE zone_casts;
RESET TimeZone;

-- Only the leader runs a cast that is not parallel safe.
CREATE FUNCTION in_leader(numeric) RETURNS boolean LANGUAGE plpgsql PARALLEL UNSAFE
AS $$ BEGIN RETURN set_config('fn.checked', 'yes', true) = 'yes'; END $$;
CREATE DOMAIN checked AS int CHECK (in_leader(VALUE));
CREATE TABLE guarded (id checked, day date);
SET min_parallel_table_scan_size = 0;
SELECT count(*) = (SELECT count(DISTINCT id) FROM batch)
FROM rownum.merged(NULL::guarded, 'batch_file', 'id', 'day');
RESET min_parallel_table_scan_size;

-- Text must not lose its zone offset on the variant to deciding which row is newer.
CREATE TABLE zoneless (k int, at timestamp);
CREATE TABLE zoned AS SELECT 1 AS k, '2024-01-01 10:00+02' AS at;
SELECT get_error($$SELECT * FROM rownum.merged(NULL::zoneless, 'zoned', 'k', 'at')$$);

DROP SCHEMA fn CASCADE;
