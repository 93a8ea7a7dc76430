-- Converted values equal those of COPY, and so of the type's input function.
\set SHOW_CONTEXT never
SET client_min_messages = warning;
CREATE SCHEMA fdw_types;
SET search_path = fdw_types;
SET DateStyle = 'ISO, MDY';
SET TimeZone = 'America/New_York';
SELECT setseed(0.25);

CREATE FUNCTION get_path() RETURNS text
    RETURN current_setting('data_directory') || '/fdw_types.csv';

-- Creates the foreign table "actual" and the table "native", each with a column v of the type.
CREATE PROCEDURE create_tables(type text, options text DEFAULT '') LANGUAGE plpgsql AS $$
BEGIN
    DROP FOREIGN TABLE IF EXISTS actual;
    DROP TABLE IF EXISTS native;
    EXECUTE format('CREATE FOREIGN TABLE actual (id int, v %s) SERVER rownum
        OPTIONS (filename %L, header ''false'' %s)', type, get_path(), options);
    CREATE TEMP TABLE native (LIKE actual);
END $$;

CREATE PROCEDURE write_texts(texts text[]) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('COPY (SELECT id, v FROM unnest(%L::text[]) WITH ORDINALITY u (v, id))
        TO %L (FORMAT csv)', texts, get_path());
END $$;

CREATE PROCEDURE copy_in() LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM native;
    EXECUTE format('COPY native FROM %L (FORMAT csv)', get_path());
END $$;

-- Compares valid texts by the binary representation of their values.
CREATE FUNCTION compare_values(type text, texts text[], day_order text DEFAULT NULL,
    OUT compared int, OUT differing text[])
LANGUAGE plpgsql AS $$
BEGIN
    CALL create_tables(type, coalesce(', date_order ' || quote_literal(day_order), ''));
    PERFORM set_config('DateStyle', coalesce(day_order, 'mdy'), true);
    CALL write_texts(texts);
    CALL copy_in();
    SELECT count(*), (array_agg(texts[id]) FILTER (WHERE NOT record_image_eq(o, n)))[:5]
        INTO compared, differing FROM actual o JOIN native n USING (id);
END $$;

-- Returns the value or the error for one text.
CREATE FUNCTION read_value(input text, by_copy bool DEFAULT false) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    CALL write_texts(ARRAY[input]);
    IF by_copy THEN
        CALL copy_in();
        RETURN (SELECT v::text FROM native);
    END IF;
    RETURN (SELECT v::text FROM actual);
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

-- Compares texts that may be invalid, except where rownum is stricter by design.
CREATE FUNCTION compare_outcomes(type text, texts text[], day_order text DEFAULT NULL,
    OUT compared int, OUT differing text[])
LANGUAGE plpgsql AS $$
BEGIN
    CALL create_tables(type, coalesce(', date_order ' || quote_literal(day_order), ''));
    PERFORM set_config('DateStyle', coalesce(day_order, 'mdy'), true);
    SELECT count(*), array_agg(t) FILTER (WHERE result IS DISTINCT FROM read_value(t, true)
            AND coalesce(result, '') !~ 'would drop|order of day and month|is ambiguous|is not a value')
        INTO compared, differing FROM unnest(texts) t, read_value(t) result;
END $$;

CREATE FUNCTION random_choice(VARIADIC choices text[]) RETURNS text
    RETURN choices[1 + floor(random() * cardinality(choices))];
CREATE FUNCTION random_digits(max_count int) RETURNS text
    RETURN (SELECT string_agg(random_choice('0', '0', '9', floor(random() * 10)::text, floor(random() * 10)::text), '')
            FROM generate_series(0, floor(random() * max_count)::int));
CREATE FUNCTION random_decimal(before int, after int) RETURNS text
    RETURN random_choice('', '', '-', '-', '+') || random_digits(before) || random_choice('', '.' || random_digits(after), '.' || random_digits(after));
CREATE FUNCTION random_date() RETURNS text
    RETURN to_char(date '0001-01-01' + (random() * random_choice('3652058', '750000')::int)::int, 'YYYY-MM-DD');
CREATE FUNCTION random_time() RETURNS text
    RETURN random_choice(' ', 'T') || to_char(random() * interval '23:59:59',
        random_choice('HH24:MI', 'HH24:MI:SS', 'HH24:MI:SS."' || random_digits(8) || '"'));
CREATE FUNCTION generate_texts(expression text, OUT texts text[]) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SELECT array_agg(%s) FROM generate_series(1, 2000) i', expression) INTO texts;
END $$;

-- Whole vectors of valid values, with NULLs and slow-path formats among them
SELECT type, c.* FROM (VALUES
    ('int2', $$random_choice('', '-', '+', ' ', NULL) || random_digits(4)$$),
    ('int4', $$random_choice('', '-', '00', NULL) || random_digits(9)$$),
    ('int8', $$random_choice('', '-', '000', NULL) || random_digits(18)$$),
    ('numeric', $$random_decimal(21, 18) || random_choice('', '', '', 'e-3', NULL)$$),
    ('numeric(12,4)', $$random_decimal(7, 6)$$),
    ('numeric(90,70)', $$random_decimal(19, 6)$$),
    ('numeric(9,-2)', $$random_decimal(7, 3)$$),
    ('float4', $$random_choice(random_decimal(4, 4), random_decimal(10, 12), random()::text)$$),
    ('float8', $$random_choice(random_decimal(4, 19), random_decimal(20, 6), (random() * 1000)::text)$$),
    ('bool', $$random_choice('t', 'F', 'true', 'FALSE', 'yes', 'n', 'on', 'of', '1', '0', ' t', NULL)$$),
    ('uuid', $$random_choice(md5(i::text), md5(i::text)::uuid::text, upper(md5(i::text)::uuid::text))$$),
    ('date', $$random_date() || random_choice('', '', ' 00:00:00', 'T00:00:00.000Z', ' AD', NULL)$$),
    ('timestamp', $$random_date() || random_choice('', random_time() || random_choice('', '', 'Z', '+00', '-00:00'))$$),
    ('timestamp(2)', $$random_date() || random_time()$$),
    ('timestamptz', $$random_date() || random_time() || random_choice('', 'Z', '-08', '+0530', '-03:30', '+15:59')$$),
    ('timestamptz(0)', $$random_choice('2024-03-10', '2024-11-03') || random_time()$$),
    ('text', $$random_choice('', ' a ', 'é"', E'a\nb', repeat('x', i % 70), NULL)$$),
    ('varchar(3)', $$random_choice('', 'abc', 'ééé', 'abc   ', NULL)$$),
    ('char(3)', $$random_choice('', 'a', 'abc  ')$$),
    ('name', $$repeat('n', i % 70)$$),
    ('interval(1)', $$random_decimal(3, 3) || ' seconds'$$),
    ('numeric(4,1)[]', $$format('{%s,NULL}', random_decimal(2, 3))$$),
    ('jsonb', $$jsonb_build_object('a', i)::text$$)
) v (type, generator), compare_values(type, generate_texts(generator)) c;

SET TimeZone = '<+0545>-05:45';
SELECT * FROM compare_values('timestamptz', generate_texts('random_date() || random_time()'));

-- The limits of each fast path, and single-character mutations of a value
CREATE FUNCTION mutate_text(t text) RETURNS text[]
    RETURN ARRAY(SELECT overlay(t PLACING c FROM i FOR 1)
                 FROM generate_series(1, length(t)) i, unnest('{"",/,:,9,.,g,é}'::text[]) c
                 UNION ALL SELECT left(t, i) FROM generate_series(0, length(t)) i);
SELECT type, c.* FROM (VALUES
    ('int2', '{32767,32768,-32768,-32769,-0,--1}' || mutate_text('-12')),
    ('int4', '{2147483647,2147483648,-2147483648,-2147483649}'),
    ('int8', '{9223372036854775807,9223372036854775808,-9223372036854775808,
               -9223372036854775809,18446744073709551617}' || mutate_text('12345678901234567')),
    ('numeric', '{-0,-0.00,NaN,Infinity,9999999999999999999.9999999999999999}' || mutate_text('-10.50')),
    ('numeric(4,2)', '{99.99,99.995,100,0099,-0.001}'),
    ('numeric(2,2)', '{0.99,1,0}'),
    ('numeric(2,4)', '{0.0099,0.01}'),
    ('float4', '{-0,16777217,16777219,16777217.000000001,1.000000059604644776,1e39,NaN}'),
    ('float8', '{-0.0,9007199254740993,9007199254740995,9007199254740993.001,
                 9999999999999999999,0.0000000000000000001,0.9999999999999999999,1e309}' || mutate_text('-1.5')),
    ('bool', '{o,O,2,10,offf}' || mutate_text('true')),
    ('uuid', mutate_text('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11')),
    ('date', '{0000-01-01,1900-02-29,2000-02-29,2023-02-29,2024-04-31,2024-00-01,2024-13-01,
               2024-01-00,infinity,epoch}' || mutate_text('2024-02-29')),
    ('timestamp', '{2024-01-01 24:00:00,2024-01-01 24:00:01,2024-01-01 23:60,
                    2024-01-01 23:59:60,2024-01-01 23:59:61,2024-01-01 10:11.5}'),
    ('timestamptz', '{2024-01-01 00:00:00+16,2024-01-01 00:00:00+01:60}'
                    || mutate_text('2024-02-29T12:34:56.78-03:30')),
    ('varchar(3)', '{abcd,éééé}')
) v (type, texts), compare_outcomes(type, texts) c;

-- Dates in common non-ISO formats, in either order
CREATE FUNCTION random_formatted_date(numeric_pattern text) RETURNS text
    RETURN to_char(date '1890-01-01' + (random() * 70000)::int, random_choice(
        random_choice('', 'FM') || replace(numeric_pattern, '/', random_choice('/', '.', '-')) || random_choice('YYYY', 'YYYY', 'YY'),
        'YYYY/MM/DD', 'YYYY.FMMM.FMDD', 'YYYY-Mon-DD', 'DD Mon YYYY', 'FMDD-MON-YY', 'DD Mon YY',
        'DD/mon/YYYY', 'FMMonth FMDD, YYYY', 'Mon DD YY', 'Mon-DD-YYYY', 'FMDD FMMonth YYYY'));
CREATE FUNCTION random_formatted_time() RETURNS text
    RETURN random_choice(' ', ' ', ', ') || to_char(random() * interval '23:59:59', random_choice(
        'HH24:MI', 'FMHH24:MI:SS', 'HH24:MI:SS.US"000"', 'FMHH12:MI AM', 'HH12:MI:SSam'));
SELECT day_order, type, c.* FROM (VALUES ('dmy', 'DD/MM/'), ('mdy', 'MM/DD/')) o (day_order, pattern),
    (VALUES ('date', $$random_choice('', ' ', ' 0:00', ' 12:00 AM')$$),
            ('timestamp(3)', $$random_formatted_time() || random_choice('', ' UTC')$$),
            ('timestamptz', $$random_formatted_time() || random_choice('', ' Z', ' GMT', ' +0200', ' -08:00')$$)) v (type, rest),
    compare_values(type, generate_texts(format('random_formatted_date(%L) || %s', pattern, rest)), day_order) c;
SELECT * FROM compare_outcomes('timestamptz', mutate_text('29.02.2024 12:34:56') || mutate_text('1/2/24 1:05 PM +02')
    || mutate_text('Sept 3, 2024 0:30am') || mutate_text('3-May-2024 13:00Z')
    || '{30.02.2024,01.02.0000,1.2.2024 13:00 PM,01.02.2024T10:00:00,1.2.2024 10:00PM+02}', 'dmy');

-- Separators in numbers: any value reads back, short or long, grouped or not.
CREATE FUNCTION count_mismatches(type text, point text, thousands text, numbers text[]) RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
    CALL create_tables(type, format(', decimal %L, thousands %L', point, thousands));
    CALL write_texts(numbers);
    CALL copy_in();
    numbers := ARRAY(SELECT random_choice('', ' ') || translate(
        regexp_replace(n, '(?<=^-?\d+)(?=(\d{3})+(\.|$))', random_choice('', ',', ','), 'g'), '.,', point || thousands)
        FROM unnest(numbers) n);
    CALL write_texts(numbers);
    RETURN (SELECT count(*) FROM actual o FULL JOIN native n USING (id) WHERE NOT record_image_eq(o, n));
END $$;
SELECT type, sum(count_mismatches(type, point, thousands, numbers[:400])) AS mismatches
FROM (VALUES ('int8', 'random_decimal(17, 1)::numeric::int8'), ('numeric', 'random_decimal(24, 18)::numeric'),
             ('numeric(12,2)', 'random_decimal(9, 3)::numeric'), ('float8', 'random_decimal(12, 9)::numeric')) v (type, generator),
    generate_texts(generator) numbers, (VALUES (',', '.'), ('.', ','), (',', U&'\00A0'), ('.', '''')) m (point, thousands)
GROUP BY type ORDER BY type;
CALL create_tables('numeric', $$, decimal ',', thousands '.'$$);
SELECT t, read_value(t) FROM unnest(ARRAY['1.234', '12.34.567,8', ',5', '1,5e3', 'NaN', '1.5', '1.2345', '0.123',
    '1234.567', '1.23.456.789', '.123', '1.234.', '1,234.5', '1,2,3', '1.234e2']) t;
CALL create_tables('int4', $$, decimal ','$$);
SELECT t, read_value(t) FROM unnest(ARRAY['1,5', '1.234']) t;
CALL create_tables('uuid');
SELECT read_value(' a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 '), read_value(' a0eebc999c0b4ef8bb6d6bb9bd380a11');

-- What would corrupt an ordering is an error, whatever the session's settings.
SET DateStyle = 'ISO, YMD';
CALL create_tables('date');
SELECT t, read_value(t) FROM unnest('{03/04/2024,31.01.2024,1-1-24,03 04 2024,2024/01/31,20240131,
    31 Jan 2024,31-Jan-24,"Jan 31, 2024",2024-01-31 00:00,2024-01-31 00:00:00.001,
    2024-01-31 24:00:00,12}'::text[]) t;
CALL create_tables('timestamp');
SELECT t, read_value(t) FROM unnest('{03/04/2024 10:00,2024-01-31 10:00:00+02,2024-01-31 10:00 PST,
    2024-07-31 10:00 Europe/London,2024-01-31 10:00 UTC,2024/01/31 10:00}'::text[]) t;
CALL create_tables('timestamptz', $$, date_order 'dmy'$$);
SELECT t, read_value(t) FROM unnest('{03/04/2024 10:00,01/31/2024,2024-03-04}'::text[]) t;
CALL create_tables('date', $$, date_order 'mdy'$$);
SELECT t, read_value(t) FROM unnest('{03/04/2024,31/01/2024}'::text[]) t;
CALL create_tables('date[]', $$, date_order 'dmy'$$);
SELECT read_value('{03/04/2024}');
CALL create_tables('daterange');
SELECT read_value('[2024-01-31,)'), read_value('[03/04/2024,)');

-- Time zones and numbers that PostgreSQL would misread
CALL create_tables('timestamptz');
SELECT t, read_value('2024-02-01 16:00' || t) FROM unnest(ARRAY[' GMT+02:00', 'UTC+2', ' utc-5', ' GMT2', ' GMT+5.30', ' EST+1',
    ' IST', ' bst', ' AST', ' GMT+00:00', ' UTC', ' Etc/GMT+2', ' EST5EDT', ' CST', ' PST', ' Asia/Kolkata', ' -02:00']) t;
SELECT t, read_value(t) FROM unnest('{1710101010,1706781600," 1710101010123 ",1710101010.5,1710101010Z,1710101,-86400,0,
    20240131,240131,2024.031,Jan-08-2024,J2460341}'::text[]) t;
CALL create_tables('time');
SELECT t, read_value(t) FROM unnest('{16:00:01.5,4:00 PM,160001,16:00Z,16:00+02,16:00 GMT+2,1710101010,25:00 PM}'::text[]) t;
CALL create_tables('timetz');
SELECT t, read_value(t) FROM unnest('{16:00+02,16:00 PST,16:00 GMT+2,16:00 IST,57600}'::text[]) t;
CREATE TYPE event AS (note text, at timetz[]);
CALL create_tables('event');
SELECT t, read_value(t) FROM unnest(ARRAY['(1710101010 IST,"{16:00+02,NULL}")', '(a,"{16:00 IST}")', '(a,{1710101010})']) t;
CALL create_tables('tstzrange');
SELECT t, read_value(t) FROM unnest(ARRAY['["2024-02-01 16:00 UTC+2",)', '(,1710101010)']) t;

-- A count since 1970 gives the same value as its text in ISO 8601.
CREATE PROCEDURE create_epoch_tables(type text, unit text) LANGUAGE plpgsql AS $$
BEGIN
    CALL create_tables(type);
    EXECUTE format('ALTER FOREIGN TABLE actual ALTER v OPTIONS (epoch %L)', unit);
END $$;
CREATE FUNCTION compare_epoch(type text, unit text, per_second numeric, OUT compared int, OUT differing int)
LANGUAGE plpgsql AS $$
DECLARE
    seconds numeric[] := generate_texts($g$random_choice('', '', '-') || random_digits(9)
        || random_choice('', '.' || random_digits(9), '.' || lpad(random_digits(6), 6, '0') || '5')$g$);
    texts text[] := ARRAY(SELECT to_char(timestamp 'epoch' + floor(s) * interval '1 s', 'YYYY-MM-DD HH24:MI:SS')
        || ltrim((s - floor(s))::text, '0') || 'Z' FROM unnest(seconds) s);
    counts text[] := ARRAY(SELECT random_choice('', '', ' ') || trim_scale(s * per_second) FROM unnest(seconds) s);
BEGIN
    CALL create_epoch_tables(type, unit);
    CALL write_texts(texts);
    CALL copy_in();
    CALL write_texts(counts);
    SELECT count(*), count(*) FILTER (WHERE o.v IS DISTINCT FROM n.v)
        INTO compared, differing FROM actual o JOIN native n USING (id);
END $$;
CREATE DOMAIN instant AS timestamptz(1);
SELECT type, unit, c.*
FROM (VALUES ('timestamptz', 'seconds', 1), ('timestamp(3)', 'milliseconds', 1e3), ('instant', 'microseconds', 1e6),
             ('timestamp', 'nanoseconds', 1e9)) v (type, unit, per_second), compare_epoch(type, unit, per_second) c;
CALL create_epoch_tables('timestamp', 'seconds');
SELECT t, read_value(t) FROM unnest('{20240131,9224318015999,9224318016000,-210866803200,-210866803201,
    9223372036854775807,99999999999999999999,1e9,-,2024-01-31,NULL}'::text[]) t;
CALL create_epoch_tables('date', 'milliseconds');
SELECT t, read_value(t) FROM unnest('{1710028800000,-86400000,1710028800001,-1,8640000000000000000}'::text[]) t;
CALL create_epoch_tables('time(1)', 'milliseconds');
SELECT t, read_value(t) FROM unnest('{57600150,86400000,86400001,-1}'::text[]) t;
CALL create_epoch_tables('timetz', 'seconds');
SELECT read_value('57600.5');
CALL create_epoch_tables('bigint', 'seconds');
SELECT read_value('1');

-- The errors above left the session's settings as they were.
SELECT date '01/02/03', timestamptz '2024-01-01';

-- Conversion leaves no cached meaning of a zone abbreviation in the session.
SET TimeZone = 'Asia/Shanghai';
SELECT extract(epoch FROM timestamptz '2024-01-01 00:00 CST') AS expected \gset
SET TimeZone = 'Asia/Shanghai';
CALL create_tables('tstzrange');
SELECT extract(epoch FROM lower(read_value('[2024-01-01 00:00 CST,)')::tstzrange)) = :expected AS in_file,
    extract(epoch FROM '2024-01-01 00:00 CST'::text::timestamptz) = :expected AS in_session;

-- Domains check NULLs, and have the rules and typmod of their base type.
CREATE DOMAIN price AS numeric(5,2) NOT NULL CHECK (VALUE > 0);
CREATE DOMAIN day AS date;
CALL create_tables('price');
SELECT t, read_value(t) FROM unnest('{1,1.005,0,1000,NULL}'::text[]) t;
CALL create_tables('day');
SELECT t, read_value(t) FROM unnest('{2024-01-31,03/04/2024,NULL}'::text[]) t;

DROP TABLE native;
DROP SCHEMA fdw_types CASCADE;
COPY (SELECT WHERE false) TO PROGRAM 'rm fdw_types.csv';
