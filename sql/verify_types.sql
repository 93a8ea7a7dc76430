-- The verifier rounds nothing where the two sides' types differ.
CREATE SCHEMA rounding;
SET search_path = rounding;
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/collations.psql
\set ECHO all

CREATE FUNCTION passes(source text, result text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE s AS SELECT 1 AS k, %s AS v', source);
    EXECUTE format('CREATE TABLE r AS SELECT 1 AS k, %s AS v', result);
    RAISE '%', (SELECT bool_and(ok)::text FROM rownum.verify_latest('s'::text, 'k', 'k', 'r'::text));
EXCEPTION WHEN raise_exception THEN
    RETURN SQLERRM;
END $$;

SELECT source, result, passes(source, result)
FROM (VALUES ('9007199254740993::int8', '9007199254740993::float8'), ('7::int8', '7::float8'),
             ('1234567.891', '1234567.891::float4'), ('0.1', '0.1::float4'), ('0.1::float4', '0.1'),
             ('1', '1.4'), ('1', '1.0'),
             ($$date '2020-01-01'$$, $$text '2020-01-01 12:00'$$),
             ($$date '2020-01-01'$$, $$timestamp '2020-01-01'$$)) cases(source, result);

-- Each source value passes with the first result value, and not with the second.
CREATE DOMAIN tenths AS numeric(5, 1);
CREATE TYPE reading AS (label text, at date, amount numeric(5, 1), samples real[]);
CREATE TYPE tag AS (label text COLLATE insensitive, amount int);
CREATE EXTENSION citext SCHEMA rounding;
SET DateStyle = ISO;
SET TimeZone = 'Europe/Berlin';
\pset format unaligned
SELECT source, passes(source, exact) AS exact, passes(source, inexact) AS inexact
FROM (VALUES
    ('16777216::real', '16777216::int8', '16777217::int8'),
    ('1073741824::real', '1073741824::int8', '1073741800::int8'),
    ('1073741824::int8', '1073741824::real', '1073741952::real'),
    ('1073741824::real', $$text '1.0737418e+09'$$, $$text '1073741825'$$),
    ('0.1::real', '0.1::real::float8', '0.1000000015::float8'),
    ('0.5::float8', '0.5::real', $$text '0.50000000000000000001'$$),
    ('0.1::float8', '0.1', '0.1::real'),
    ('0.1::float8', '0.10000000000000001', '0.10000000000000002'),
    ('1.25', '1.25::money', '1.26::money'),
    ($$cidr '10.0.0.0/8'$$, $$inet '10.0.0.0/8'$$, $$inet '10.0.0.1/8'$$),
    ($$time '01:00'$$, $$interval '01:00'$$, $$interval '25:00'$$),
    ($$timestamptz '2024-03-31 03:30'$$, $$timestamp '2024-03-31 03:30'$$, $$timestamp '2024-03-31 02:30'$$),
    ($$'NaN'::real$$, $$'NaN'::numeric$$, $$'Infinity'::numeric$$),
    ('7', $$text '7.0'$$, $$text '7.1'$$),
    ('1.5::tenths', '1.50', '1.51'),
    ('1.25::money', '1.250', '1.251'),
    ($$time '10:00'$$, $$text '10:00:00'$$, $$timestamp '1999-12-31 10:00'$$),
    ($$time '10:00'$$, $$text '10:00 AM'$$, $$timetz '10:00+09'$$),
    ($$timetz '10:00+09'$$, $$text '10:00+09'$$, $$text '1999-12-31 10:00+09'$$),
    ($$timestamp '2024-01-01 10:00'$$, $$text '2024-01-01T10:00+01'$$, $$text '2024-01-01 10:00+09'$$),
    ($$timestamp '2024-10-27 02:30'$$, $$timestamptz '2024-10-27 02:30+02'$$, $$timestamptz '2024-10-27 02:30Z'$$),
    ($$timestamp '2024-03-31 02:30'$$, $$text '2024-03-31 02:30'$$, $$text '2024-03-31 03:30'$$),
    ($$timestamp '2024-01-01 10:00:00.5'$$, $$text '2024-01-01 10:00:00.500000000'$$,
     $$text '2024-01-01 10:00:00.5000001'$$),
    ($$timestamptz '2024-01-01 10:00Z'$$, $$text '2024-01-01 19:00+09'$$, $$text '2024-01-01 10:00:00.0000001Z'$$),
    ($$interval '1 s'$$, $$text '1.0 s'$$, $$text '1.0000001 s'$$),
    ($$interval '1.5 ms'$$, $$text '1.5000 ms'$$, $$text '1.5004 ms'$$),
    ($$interval '1 us'$$, $$text '1.0 us'$$, $$text '1.4 microseconds'$$),
    ($$date '2024-01-01'$$, $$text '2024-01-01'$$, $$text '2024-01-01 00:00+09'$$),
    ($$'{{2024-01-01},{NULL}}'::date[]$$, $$'{{2024-01-01},{NULL}}'::timestamp[]$$,
     $$'{{2024-01-01 23:59},{NULL}}'::timestamp[]$$),
    ($$'{2024-01-01}'::date[]$$, $$text '{2024-01-01}'$$, $$text '{"2024-01-01 23:59"}'$$),
    ($$'{1,2}'::int[]$$, $$'{1.0,2}'::numeric[]$$, $$'{1.4,2}'::numeric[]$$),
    ($$'{1.5}'::tenths[]$$, $$'{1.50}'::numeric[]$$, $$'{1.51}'::numeric[]$$),
    ($$'{10:00}'::time[]$$, $$'{10:00}'::text[]$$, $$'{1999-12-31 10:00}'::timestamp[]$$),
    ($$daterange '[2024-01-01,)'$$, $$tsrange '[2024-01-01,)'$$, $$tsrange '[2024-01-01 12:00,)'$$),
    ($$datemultirange '{[2024-01-01,2024-01-03), [2024-02-01,2024-02-03)}'$$,
     $$text '{[2024-01-01,2024-01-03), [2024-02-01,2024-02-03)}'$$,
     $$text '{[2024-01-01,2024-01-03), [2024-02-01,2024-02-03 12:00)}'$$),
    ($$reading '("a,""b",2024-01-01,,)'$$, $$text '("a,""b","2024-01-01 00:00",,)'$$,
     $$text '("a,""b","2024-01-01 12:00",,)'$$),
    ($$reading '(,,1.5,)'$$, $$text '(,,1.50,)'$$, $$text '(,,1.51,)'$$),
    ($$reading '(,,,"{1,16777216}")'$$, $$text '(,,,"{1,16777216}")'$$, $$text '(,,,"{1,16777217}")'$$),
    ($$'{a}'::citext[]$$, $$'{a}'::text[]$$, $$'{A}'::citext[]$$),
    ($$tag '(a,1)'$$, $$text '(a,1)'$$, $$tag '(A,1)'$$)) cases(source, exact, inexact);

-- A failure shows the value as the result has it.  A value that does not parse is an error.
CREATE TABLE times AS SELECT 1 AS k, time '10:00' AS v;
CREATE TABLE dated AS SELECT k, timestamp '1999-12-31 10:00' AS v FROM generate_series(1, 2) AS k;
SELECT check_name, detail FROM rownum.verify_latest('times', 'k', 'v', 'dated') WHERE NOT ok;
\set SHOW_CONTEXT never
SELECT passes($$time '10:00'$$, $$text 'ten'$$);
\pset format aligned

CREATE TABLE source AS SELECT generate_series(1, 2) AS o;
CREATE TABLE fractions AS SELECT o, o + 0.4 AS row_number FROM source;
SELECT check_name FROM rownum.verify_numbered('source', NULL, 'o', result => 'fractions') WHERE NOT ok;
CREATE TABLE floats AS SELECT o, (o + 0.0000003)::real AS row_number FROM source;
SELECT check_name, row_count FROM rownum.verify_numbered('source', NULL, 'o', result => 'floats') WHERE NOT ok;

CREATE TABLE target (k int, v varchar(2));
CREATE TABLE batch AS SELECT 1 AS k, 'too long' AS v;
CREATE TABLE cut AS SELECT 1 AS k, 'to' AS v;
SELECT check_name FROM rownum.verify_merged('target', 'batch', 'k', 'k', 'cut') WHERE NOT ok;

-- The batch is older only under the other ordering, which must raise no error.
CREATE TABLE lower_case AS SELECT 1 AS k, 'a' COLLATE linguistic AS o;
CREATE TABLE upper_case AS SELECT 1 AS k, 'B' AS o;
SELECT check_name FROM rownum.verify_merged('lower_case', 'upper_case', 'k', 'o', 'lower_case', 'error') WHERE NOT ok;

SET client_min_messages = warning;
DROP SCHEMA rounding CASCADE;
