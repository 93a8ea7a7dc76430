-- The targets of scripts/fuzz, and their seeds.  The variable "file" is a path
-- that they may write.
CREATE EXTENSION rownum;
CREATE FUNCTION fuzz(target regproc, arguments text) RETURNS int AS '$libdir/rownum', 'fuzz_run' LANGUAGE c;
CREATE FUNCTION write_file(path text, bytea) RETURNS void AS '$libdir/rownum', 'fuzz_write_file' LANGUAGE c;
CREATE FUNCTION tokenizer(bytea, int, int) RETURNS void AS '$libdir/rownum', 'fuzz_tokenizer' LANGUAGE c;
CREATE FUNCTION input_file() RETURNS text IMMUTABLE RETURN :'file';

CREATE FUNCTION choose_option(choice int, VARIADIC choices text[]) RETURNS text IMMUTABLE
RETURN choices[1 + choice % cardinality(choices)];

-- Returns the query's single value, or NULL if it fails.  An internal error is rethrown.
CREATE FUNCTION try_query(query text, arguments text[] DEFAULT '{}') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    EXECUTE query INTO result USING arguments[1], arguments[2], arguments[3];
    RETURN coalesce(result, '');
EXCEPTION
    WHEN internal_error OR out_of_memory THEN
        RAISE;
    WHEN OTHERS THEN
        RETURN NULL;
END $$;

--
-- The reader
--

\set columns 'i bigint, t text, n numeric, d date, s timestamp, z timestamptz, u uuid, b boolean, f float8, h smallint'
CREATE TABLE dialects (number int GENERATED ALWAYS AS IDENTITY (MINVALUE 0 START 0), options text);
INSERT INTO dialects (options) VALUES
    ($$header 'true'$$), ($$on_error 'ignore'$$), ($$header 'false'$$), ($$header 'skip', on_error 'ignore'$$),
    ($$escape '\', trim 'true', null 'NA'$$), ($$keep_blank_rows 'true', quote ''''$$),
    ($$decimal ',', thousands '.', date_order 'dmy'$$), ($$thousands ',', date_order 'mdy', on_error 'ignore'$$),
    ($$encoding 'WIN1252'$$), ($$encoding 'SJIS', escape '\', on_error 'ignore'$$),
    ($$format 'text'$$), ($$format 'text', header 'true', on_error 'ignore', log_verbosity 'verbose'$$),
    ($$format 'text', delimiter ',', header 'skip', default '\D', footer 'Total', fill_missing_fields 'true'$$),
    ($$format 'text', header 'true', comment '#', skip_lines '1', encoding 'SJIS', on_error 'ignore'$$),
    ($$delimiter '||'$$), ($$delimiter '¦', comment '//', escape '\', on_error 'ignore'$$),
    ($$delimiter '~|~', quote '', header 'false', fill_missing_fields 'true'$$), ($$quote '', on_error 'ignore'$$),
    ($$comment '#'$$), ($$comment '#', strict_comments 'true', on_error 'ignore', log_verbosity 'silent'$$),
    ($$skip_lines '2', default '\D'$$), ($$footer 'Total', on_error 'ignore', reject_limit '3'$$),
    ($$fill_missing_fields 'true', footer 'Total', comment '#', keep_blank_rows 'delimited'$$),
    ($$row_names 'true'$$), ($$second_header 'kg,label,EUR'$$), ($$delimiter ' ', row_names 'true', on_error 'ignore'$$);
SELECT format('CREATE FOREIGN TABLE file_%s (%s, a int[] OPTIONS (optional ''true''), _line bigint)
               SERVER rownum OPTIONS (filename %L, %s)',
              number, replace(:'columns' || ',', ',', $$ OPTIONS (optional 'true'),$$) || ' c varchar(3) OPTIONS (optional ''true'')',
              input_file(), options)
FROM dialects \gexec

-- Column options go to the dialects that have "on_error", in which a value of any format reaches its converter.
SELECT format('ALTER FOREIGN TABLE file_%s ALTER %I OPTIONS (ADD %s)', number, name, column_options)
FROM dialects, LATERAL (VALUES
    ('t', $$unwrap_formulas 'true'$$),
    ('n', format('negative_format %L', choose_option(number, 'unicode_minus', 'trailing_minus', 'parentheses'))),
    ('d', $$null_zero_dates 'true'$$),
    ('s', $$time_separator '.', null_zero_dates 'true'$$),
    ('z', format('epoch %L', choose_option(number / 2, 'seconds', 'milliseconds', 'microseconds', 'nanoseconds')))
) columns (name, column_options)
WHERE options LIKE '%on_error%' AND number > 1 \gexec
SELECT format($$ALTER FOREIGN TABLE file_%s ALTER t SET DEFAULT 'new', ALTER i SET DEFAULT 1$$, number)
FROM dialects WHERE options LIKE '%default%' \gexec
SELECT format($$ALTER FOREIGN TABLE file_%s ALTER t OPTIONS (ADD column_name '')$$, number)
FROM dialects WHERE options LIKE '%row_names%' \gexec
SELECT format('CREATE FOREIGN TABLE as_text (%s _line bigint) SERVER rownum OPTIONS (filename %L)',
              regexp_replace(:'columns' || ', a x, c x,', ' \w+,', $$ text OPTIONS (optional 'true'),$$, 'g'), input_file()) \gexec

CREATE FUNCTION drop_zero_fraction(number text) RETURNS text IMMUTABLE RETURN regexp_replace(number, '\.0+\s*$', '');

CREATE FUNCTION reader(input bytea, dialect int, chunk_size int) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    dialect_count int := (SELECT count(*) FROM dialects);
    source text := 'file_' || dialect % dialect_count;
    rows_of text := 'SELECT string_agg(r::text, '' '' ORDER BY _line) FROM %s r';
    top text := format(rows_of, format('(SELECT DISTINCT ON (t) * FROM %s ORDER BY t, %s, _line)',
                                       source, choose_option(dialect / dialect_count, 'i', 'n DESC', 'd', 'u', 'f', 's DESC')));
    whole text;
    native text;
BEGIN
    PERFORM write_file(input_file(), input);
    whole := try_query(format(rows_of, source));
    PERFORM set_config('rownum.chunk_size', (chunk_size + 1)::text, true);
    ASSERT whole IS NOT DISTINCT FROM try_query(format(rows_of, source)), 'the rows depend on the chunk size';
    IF whole IS NULL THEN
        PERFORM try_query(format('SELECT count(*) FROM rownum.rejects(%L)', source));
    ELSIF source = 'file_0' THEN
        -- A line above the header that cannot be a typed row is skipped, but as text it could be a row, which is an error.
        -- An integer column also reads 4.0, which a cast does not.
        ASSERT try_query('SELECT count(*) FROM as_text') IS NULL OR whole = try_query(format(rows_of,
            '(SELECT drop_zero_fraction(i)::bigint, t, n::numeric, d::date, s::timestamp, z::timestamptz, u::uuid, b::boolean,
                     f::float8, drop_zero_fraction(h)::smallint, c::varchar(3), a::int[], _line FROM as_text)')),
            'PostgreSQL reads other values';
    ELSIF whole <> '' AND substr(input, 1, 2) <> 'PK' THEN -- Rows of two zip members can tie on _line.
        SET LOCAL rownum.enable_pushdown = off;
        native := try_query(top);
        SET LOCAL rownum.enable_pushdown = on;
        ASSERT native = try_query(top), 'the engine keeps other rows';
    END IF;
END $$;

--
-- Inference
--

CREATE FUNCTION inference(input bytea, choice int, chunk_size int) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    options text := choose_option(choice, '{}', '{}', '{"metadata": true}', '{"header": false}', '{"header": true}',
        '{"date_order": "dmy"}', '{"date_order": "mdy", "decimal": "."}', '{"decimal": ","}',
        '{"encoding": "LATIN1"}', '{"trim": true, "null": "-"}', '{"delimiter": ";", "keep_blank_rows": true}',
        '{"format": "text"}', '{"format": "text", "header": true}', '{"delimiter": "||"}', '{"quote": ""}',
        '{"skip_lines": 1}', '{"comment": "//"}', '{"footer": "Total"}', '{"fill_missing_fields": true}',
        '{"row_names": true}', '{"second_header": "kg,label,EUR"}', '{"on_error": "ignore"}', '{}', '{}', '{}', '{}');
    definition text;
BEGIN
    PERFORM write_file(input_file(), input);
    PERFORM set_config('rownum.chunk_size', (chunk_size * 16 + 1)::text, true);
    definition := try_query('SELECT rownum.describe(''inferred'', input_file(), options => $1::jsonb)', ARRAY[options]);

    -- What was inferred must read every row.
    IF definition IS NOT NULL THEN
        EXECUTE definition;
        EXECUTE 'SELECT count((inferred.*)::text) FROM inferred';
    END IF;
END $$;

--
-- The parsers of arguments and options
--

CREATE TABLE target (k int, "Order Date" date, word text, op text);
INSERT INTO target VALUES (1, '2024-01-01', 'a', 'U'), (2, NULL, 'B', 'D');
CREATE TABLE batch (k bigint, "Order Date" timestamp, word text COLLATE "C", op text, j json);
INSERT INTO batch VALUES (1, '2024-01-02', 'b', 'D'), (1, '2024-01-01', NULL, 'U'), (3, NULL, 'c', NULL);
CREATE ROLE caller IN ROLE pg_read_server_files;
GRANT ALL ON target, batch TO caller;
GRANT ALL ON SCHEMA public TO caller;
SELECT write_file(input_file() || '.fixed', E'k,Order Date,word\n1,2024-01-31,a\n');

-- The lines of the input are a call's arguments.  The verifier must find no violation.
CREATE FUNCTION arguments(input bytea, choice int, unused int) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    before_nul bytea := substr(input, 1, position('\x00' IN input || '\x00'::bytea) - 1);
    lines text[] := string_to_array(convert_from(before_nul, 'LATIN1'), E'\n');
BEGIN
    SET LOCAL ROLE caller;
    ASSERT try_query(choose_option(choice,
        $q$SELECT bool_and(ok) FROM rownum.verify_numbered('batch', $1, $2, 2)$q$,
        $q$SELECT bool_and(ok) FROM rownum.verify_latest('batch', $1, $2)$q$,
        $q$SELECT bool_and(ok) FROM rownum.verify_merged('target', 'batch', $1, $2, older => 'skip', deleted_when => $3)$q$,
        $q$SELECT count(*) FROM rownum.numbered(NULL::batch, $1, $2, output => coalesce($3, 'any'))$q$,
        $q$SELECT read FROM rownum.upsert('target', 'batch', $1, $2, 'replace', $3)$q$,
        $q$SELECT rownum.attach($1, input_file() || '.fixed', $2, $3::jsonb)$q$,
        $q$SELECT rownum.attach('t', input_file() || '.fixed', options => jsonb_build_object($1, $2))$q$,
        $q$SELECT rownum.fdw_validator(ARRAY[$1 || '=' || $2], 'pg_attribute'::regclass)$q$,
        $q$SELECT $1::rownum.table_ref$q$), lines) IS DISTINCT FROM 'false', 'the verifier finds a violation';
END $$;

--
-- Seeds
--

CREATE TABLE sample_files (input bytea);
INSERT INTO sample_files SELECT convert_to(text, 'UTF8') FROM (VALUES
    (E'i,t,n,d,s,z,u,b,f,h,c,a\n1,"a ""b""",1.50,2024-01-31,2024-01-31 10:00:00.5,2024-01-31T10:00:00+02:00,'
     'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,true,1e5,-3,abc,"{1,2}"\n-9223372036854775808,é,NaN,,,,,f,,,,\n'),
    (E'\uFEFFExport of 2024\r\nsep=;\r\nT;N;D\r\n"x\r\ny";1.234,50;31.01.2024\r\n\r\nTotal;NA;1 Feb 2024\r\n'),
    (E't\ti\ts\n"a\\"b"\t007\t1/31/2024 1:00 PM\nb\t1 000\tJan 31, 2024 13:00\nb\t\\N\t'),
    (E'i, t, t\n1, "a", 3" pipe\n2, b, \ni, t, t\n'),
    (E'1\ta\\tb\\101\\x41\t1.5\t2024-01-31\t\\N\t\\N\t\\N\tt\t1\t2\tabc\t{1}\n\\.\n'),
    (E'i||t||n\n1||a|b||2.5\n2||"c||d" ||3\n'), (E'// note\ni¦t\n1¦£5\n'), (E'1~|~a~~|~2\n2\n'),
    (E'i t n\n1 "a b" 2.5\n2 c 3\n'), (E'i:t\n1:a\n2:b\n'), (E'i\tt\n1\t"a" b\n2\t"c\n'),
    (E'# "note\ni,t,n\n1,"a\n# b",2\n# restarted\n4.0,\\D,3\n#3,c,4\n'),
    (E'i,t,n\nkg,label,EUR\n1,a,2.5\n2,b,3.5\n'), (E'"i","n"\n"a",1,2.5\n"b",2,3.5\n'),
    (E't,i,n\na,1,2.5\nb,2,3.5\nTotal,3,6.0\n\n"Made by: Dee"\nnote\n'),
    (E'i,t,\n1,a\n2,b\n'), (E'i,t\n1,a,\n2,b,\n'), (E'1,a,2.5,2024-01-31\n7,b,3.5,2024-02-01\n'),
    (E't,n,d,s,z,l\n="007",(4.50),0000-00-00,2024-03-28 17.05.44,1710101010.5,0/16B3748\n'
     '="1",4.50-,2024-01-31,0000-00-00 00:00:00,-1,1/A\nx,−4.50,,,2024-01-31 10:00:00.123456789 CET,\n')) samples (text);
INSERT INTO sample_files VALUES
    ('\x1f8b0800000000000003cbd429e132d449e432d2514a52e2020013cd5e0f0e000000'), -- gzip
    ('\x28b52ffd0458710000692c740a312c610a322c2262220abf8f6bf2'), -- zstd
    ('\x425a6839314159265359c1f9e110000006598000101004300030200400200031064c41068c245acb7257203c5dc914e1424307e7'
     '8440'), -- bzip2
    ('\xfd377a585a000000ff12d941020021010c0000008f98419c01000d692c740a312c610a322c2262220a00000000011e0ef3a77f13'
     '06729e7a010000000000595a'), -- xz
    ('\x04224d186040820e000080692c740a312c610a322c2262220a00000000'), -- lz4
    ('\x504b03041400000008000000210013cd5e0f100000000e00000005000000622e637376cbd429e132d449e432d2514a52e2020050'
     '4b0304140000000800000021009264cac2090000000700000005000000612e6373762bd1c9e44ad6310600504b01021403140000'
     '0008000000210013cd5e0f100000000e000000050000000000000000000000800100000000622e637376504b0102140314000000'
     '0800000021009264cac20900000007000000050000000000000000000000800133000000612e637376504b050600000000020002'
     '00660000005f0000000000'), -- zip, with two members
    ('\x504b03041400000000000000210013cd5e0f0e0000000e00000005000000612e637376692c740a312c610a322c2262220a504b01'
     '0214031400000000000000210013cd5e0f0e0000000e000000050000000000000000000000800100000000612e637376504b0506'
     '000000000100010033000000310000000000'), -- zip, stored
    ('\xfffe69002c0074000d000a0031002c003dd800de0d000a00'), -- UTF-16LE
    ('\xfeff0069002c0074000d000a0031002cd83dde00000d000a'), -- UTF-16BE
    ('\x1f8b0800000000000003fbff2f934187a1848197818bc110c8b2bdc1700fc40600d5f9321418000000'); -- UTF-16LE in gzip

CREATE VIEW seeds (target, input) AS
SELECT target, input || set_byte('\x0008', 0, choice)
FROM sample_files, (VALUES ('tokenizer', 9), ('reader', 1), ('inference', 1)) targets (target, step),
     generate_series(0, 25 * step, step) choice
UNION ALL
SELECT 'arguments', convert_to(lines, 'UTF8') || set_byte('\x0000', 0, choice)
FROM (VALUES
    (0, E'k, op\nword COLLATE "C" DESC NULLS LAST, "Order Date" ASC'), (1, E'k\n"Order Date", word'),
    (2, E'k\n"Order Date"\nop = ''D'' AND word LIKE ''b%'' OR k::text IN (''1'', NULL)'),
    (2, E'k\nword\nCASE WHEN j IS NULL THEN coalesce(op, ''x'') > ''A'' END'), (3, E'U&"\\006B"\nword /* x */\ninput'),
    (4, E'k\nword\n(k + 1) BETWEEN 1 AND 2 -- x'),
    (5, E'public."a b"\nk numeric(5, 1), "Order Date" text COLLATE "C", word int[]\n{"metadata": true, "quote": "''"}'),
    (6, E'thousands\n '), (6, E'reject_limit\n10'), (6, E'encoding\nLATIN1'), (7, E'metadata\nline'),
    (6, E'delimiter\n||'), (6, E'comment\n#'), (6, E'format\ntext'), (6, E'skip_lines\n1'), (6, E'quote\n'),
    (6, E'footer\nTotal'), (6, E'default\n\\D'), (6, E'second_header\nkg'), (6, E'row_names\ntrue'),
    (7, E'epoch\nseconds'), (7, E'negative_format\nparentheses'), (7, E'time_separator\n.'),
    (8, E'public."target"')) calls (choice, lines);
