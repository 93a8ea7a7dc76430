-- The verifier passes every correct result, and detects each kind of mutation.
CREATE SCHEMA verify;
SET search_path = verify;
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/collations.psql
\set ECHO all
\pset format unaligned
\set SHOW_CONTEXT never

-- Summarizes the checks of a call in one line.
CREATE FUNCTION summarize_checks(call text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    failed text;
BEGIN
    EXECUTE format($q$SELECT coalesce(string_agg(concat_ws(' ', check_name, row_count), ', ')
                                      FILTER (WHERE NOT ok),
                                      CASE WHEN bool_and(ok) THEN 'passes' END)
                      FROM rownum.%s$q$, call) INTO failed;
    RETURN failed;
END $$;

-- Stores a query's rows in table "result", applies a mutation, and summarizes the checks.
CREATE FUNCTION verify_mutated(call text, query text, mutation text DEFAULT '') RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    outcome text;
BEGIN
    EXECUTE format('CREATE TEMPORARY TABLE result AS %s; %s', query, mutation);
    outcome := summarize_checks(call);
    DROP TABLE result;
    RETURN outcome;
END $$;

-- Rows 2 and 3 tie, as do 6 and 7; 8 and 9 have a NULL key.
CREATE TABLE source (id int, k text, v int, doc json);
INSERT INTO source
SELECT id, k, v, json_build_object('id', id)
FROM (VALUES (1, 'a', 10), (2, 'a', 20), (3, 'a', 20), (4, 'a', 30), (5, 'b', NULL), (6, 'b', 5),
             (7, 'b', 5), (8, NULL, 1), (9, NULL, 2), (10, 'c', NULL)) AS rows (id, k, v);
CREATE VIEW numbering AS
SELECT *, row_number() OVER (PARTITION BY k ORDER BY v, id) FROM source;
CREATE VIEW newest AS
SELECT DISTINCT ON (k) * FROM source ORDER BY k, v DESC NULLS LAST, id;

-- Key 1 is untouched, 2 is replaced, 3 is newer than its batch row, 4 is deleted, 5 ties.
CREATE TABLE target (id int, k int, v int, doc json);
INSERT INTO target
VALUES (1, 1, 1, '1'), (2, 2, 1, '2'), (3, 3, 9, '3'), (4, 4, 1, '4'), (5, NULL, 1, '5');
CREATE TABLE batch (id int, k int, v int, doc json, op text);
INSERT INTO batch
VALUES (11, 2, 2, '11', 'U'), (12, 2, 3, '12', 'U'), (13, 3, 2, '13', 'U'), (14, 4, 2, '14', 'D'),
       (15, 5, 2, '15', 'U'), (16, 5, 2, '16', 'U');
CREATE VIEW candidates AS TABLE target UNION ALL SELECT id, k, v, doc FROM batch;
CREATE VIEW merge_result AS SELECT * FROM candidates WHERE id IN (1, 12, 13, 14, 15, 5);

\set numbered 'verify_numbered(''source'', ''k'', ''v'', result => ''result'')'
\set top_two 'verify_numbered(''source'', ''k'', ''v'', 2, ''result'')'
\set latest 'verify_latest(''source'', ''k'', ''v'', ''result'')'
\set merged 'verify_merged(''target'', ''batch'', ''k'', ''v'', ''result'')'

-- rownum's own results.
SELECT * FROM rownum.verify_numbered('source', 'k', 'v');
SELECT * FROM rownum.verify_numbered('source', NULL, 'id DESC', top => 3);
SELECT * FROM rownum.verify_latest('source', 'k', 'v');
SELECT * FROM rownum.verify_merged('target', 'batch', 'k', 'v');

-- Mutations that apply to every operation.
SELECT mutation, verify_mutated(:'numbered', 'TABLE numbering', statement) AS numbered,
       verify_mutated(:'latest', 'TABLE newest', statement) AS latest,
       verify_mutated(:'merged', 'TABLE merge_result', statement) AS merged
FROM (VALUES ('none', ''),
             ('dropped', 'DELETE FROM result WHERE id IN (4, 12)'),
             ('NULL key dropped', 'DELETE FROM result WHERE k IS NULL'),
             ('added', 'INSERT INTO result (id, k, v) VALUES (99, ''99'', 1)'),
             ('doubled', 'INSERT INTO result SELECT * FROM result WHERE id IN (4, 12)'),
             ('changed', 'UPDATE result SET id = 99 WHERE id IN (4, 12)'),
             ('json changed', 'UPDATE result SET doc = ''[]'' WHERE id IN (4, 12)'),
             ('set to NULL', 'UPDATE result SET doc = NULL WHERE id IN (4, 12)'),
             ('tied row changed', 'UPDATE result SET doc = ''[]'' WHERE id IN (6, 15)'),
             ('key changed', 'UPDATE result SET k = ''99'' WHERE id IN (4, 12)'),
             ('empty', 'DELETE FROM result'),
             ('column lost', 'ALTER TABLE result DROP doc')) AS cases (mutation, statement);

-- Incorrect numbers on the expected rows.
SELECT mutation, verify_mutated(:'numbered', 'TABLE numbering', 'UPDATE result SET row_number = ' || change)
FROM (VALUES ('swapped across the edge of a tie', '7 - row_number WHERE id IN (3, 4)'),
             ('repeated', '1 WHERE id = 9'),
             ('repeated within a tie', '2 WHERE id = 3'),
             ('gapped', '5 WHERE id = 4'),
             ('from zero', 'row_number - 1'),
             ('NULL', 'NULL WHERE id = 1')) AS cases (mutation, change);

-- Of the 24 ways to number group a, only the two that swap its tie pass.
CREATE VIEW permutations AS
SELECT ARRAY[a, b, c, d] AS ids
FROM generate_series(1, 4) AS a, generate_series(1, 4) AS b, generate_series(1, 4) AS c,
     generate_series(1, 4) AS d
WHERE a NOT IN (b, c, d) AND b NOT IN (c, d) AND c <> d;
CREATE TABLE renumberings AS
SELECT ids, format('UPDATE result SET row_number = array_position(%L::int[], id) WHERE k = ''a'';',
                   ids) AS statement
FROM permutations;
SELECT ids FROM renumberings
WHERE verify_mutated(:'numbered', 'TABLE numbering', statement) = 'passes' ORDER BY ids;

-- Where that tie straddles top, either of its rows may stay.
SELECT DISTINCT ids[:2] FROM renumberings
WHERE verify_mutated(:'top_two', 'TABLE numbering', statement || 'DELETE FROM result WHERE row_number > 2')
      = 'passes' ORDER BY 1;
SELECT mutation, verify_mutated(:'top_two', 'SELECT * FROM numbering WHERE row_number <= 2', statement)
FROM (VALUES ('neither stays', 'DELETE FROM result WHERE id = 2'),
             ('both stay', 'INSERT INTO result SELECT * FROM numbering WHERE id = 3'),
             ('both are second', 'INSERT INTO result SELECT *, 2 FROM source WHERE id = 3'),
             ('one stands for another', 'UPDATE result SET id = 6, doc = ''{"id" : 6}'' WHERE id = 7'))
     AS cases (mutation, statement);

-- Identical rows share their numbers, however a sort leaves them.
CREATE TABLE copies AS SELECT i % 3 AS k, i % 2 AS v FROM generate_series(1, 200) AS i;
INSERT INTO copies VALUES (NULL, 0);
SELECT ordering,
       summarize_checks(format($$verify_numbered('copies', 'k', 'v', ordering => %L)$$, ordering)) AS numbered,
       summarize_checks(format($$verify_numbered('copies', 'k', 'v', 2, ordering => %L)$$, ordering)) AS top,
       summarize_checks(format($$verify_latest('copies', 'k', 'v', ordering => %L)$$, ordering)) AS latest
FROM unnest('{postgres, spark}'::text[]) AS ordering;

-- Which rows are valid as the latest.
SELECT latest_rows, verify_mutated(:'latest', format('SELECT * FROM source WHERE id IN (%s)', ids))
FROM (VALUES ('the other of a tie', '4, 7, 9, 10'),
             ('both of a tie', '4, 6, 7, 9, 10'),
             ('a stale row', '1, 6, 9, 10'),
             ('a stale row of the NULL key', '4, 6, 8, 10'),
             ('NULL over a value', '4, 5, 9, 10')) AS cases (latest_rows, ids);
SELECT latest_rows, verify_mutated(:'merged', format('SELECT * FROM candidates WHERE id IN (%s)', ids))
FROM (VALUES ('the other of a tie', '1, 12, 13, 14, 16, 5'),
             ('both of a tie', '1, 12, 13, 14, 15, 16, 5'),
             ('a stale batch row', '1, 11, 13, 14, 15, 5'),
             ('a replaced target row', '1, 2, 13, 14, 15, 5'),
             ('old and new', '1, 2, 12, 13, 14, 15, 5'),
             ('an untouched row lost', '12, 13, 14, 15, 5')) AS cases (latest_rows, ids);

-- older and deleted_when each make a different result correct.
SELECT arguments, ids,
       verify_mutated(format($$verify_merged('target', 'batch', 'k', 'v', 'result', %s)$$, arguments),
             format('SELECT * FROM candidates WHERE id IN (1, 12, 15, 5, %s)', ids))
FROM unnest(ARRAY[$$'replace'$$, $$'skip'$$, $$'replace', 'op = ''D'''$$, $$'skip', 'op = ''D'''$$])
     AS arguments,
     unnest(ARRAY['13, 14', '3, 14', '13', '3', '3, 4']) AS ids
ORDER BY arguments COLLATE "C", ids COLLATE "C";
SELECT summarize_checks($$verify_merged('target', 'batch', 'k', 'v', NULL, 'skip', 'op = ''D''')$$);
SELECT summarize_checks($$verify_merged('target', 'batch', 'k', 'v', 'merge_result', 'error')$$);

-- A failure shows the keys, and the columns that differ.
CREATE TABLE mutated AS SELECT * FROM numbering WHERE id <> 10;
UPDATE mutated SET doc = '[]' WHERE id = 1;
UPDATE mutated SET row_number = 3 - row_number WHERE k IS NULL;
INSERT INTO mutated VALUES (99, 'z', 1, NULL, 1);
SELECT * FROM rownum.verify_numbered('source', 'k', 'v', result => 'mutated');
SELECT * FROM rownum.verify_numbered('source', 'k', 'v', result => 'source');

-- Columns pair by name, and a wider type neither makes a difference nor hides one.
\set wider 'SELECT doc, v::numeric(9, 2), k, id::bigint'
SELECT verify_mutated(:'numbered', :'wider' || ', row_number::int FROM numbering', mutation) AS numbered,
       verify_mutated(:'latest', :'wider' || ' FROM newest', mutation) AS latest,
       verify_mutated(:'merged', :'wider' || ' FROM merge_result', mutation) AS merged
FROM unnest(ARRAY['', 'UPDATE result SET v = v + 0.25 WHERE id IN (4, 12)',
                  'UPDATE result SET id = id + 2 ^ 32 WHERE id IN (4, 12)']) AS mutation;
SELECT verify_mutated($$verify_numbered('source', 'k', 'v', NULL, 'result', 'Place')$$, 'TABLE numbering',
             'ALTER TABLE result RENAME row_number TO "Place"');

-- Spark orders text by bytes and NULL lowest; a failure names the ordering that would pass.
CREATE TABLE words (k int, word text COLLATE linguistic);
INSERT INTO words VALUES (1, 'a'), (1, 'B'), (2, 'c'), (2, NULL);
CREATE VIEW by_postgres AS SELECT *, row_number() OVER (PARTITION BY k ORDER BY word) FROM words;
CREATE VIEW by_spark AS
SELECT *, row_number() OVER (PARTITION BY k ORDER BY word COLLATE "C" NULLS FIRST) FROM words;
SELECT result, ordering, bool_and(ok) AS ok,
       bool_or(detail ~* (CASE ordering WHEN 'spark' THEN 'postgres' ELSE 'spark' END)) IS TRUE AS hint
FROM unnest('{by_postgres, by_spark}'::regclass[]) AS result,
     unnest('{postgres, spark}'::text[]) AS ordering,
     rownum.verify_numbered('words', 'k', 'word', result => result, ordering => ordering)
GROUP BY 1, 2 ORDER BY 1, 2;
CREATE TABLE no_words (LIKE words);
SELECT ordering,
       verify_mutated(format($$verify_latest('words', 'k', 'word', 'result', %L)$$, ordering),
             $$SELECT * FROM words WHERE word IN ('a', 'c')$$) AS latest,
       verify_mutated(format($$verify_merged('no_words', 'words', 'k', 'word', 'result', 'skip', NULL, %L)$$,
                    ordering), $$SELECT * FROM words WHERE word IN ('a', 'c')$$) AS merged,
       verify_mutated(format($$verify_numbered('words', 'k', 'word DESC', NULL, 'result', ordering => %L)$$,
                    ordering), 'TABLE by_spark', 'UPDATE result SET row_number = 3 - row_number')
       AS descending
FROM unnest('{postgres, spark}'::text[]) AS ordering;

-- DuckDB orders text by bytes too, and NULL last in both directions.
CREATE VIEW by_duckdb AS
SELECT *, row_number() OVER (PARTITION BY k ORDER BY word COLLATE "C" NULLS LAST) FROM words;
CREATE VIEW by_duckdb_descending AS
SELECT *, row_number() OVER (PARTITION BY k ORDER BY word COLLATE "C" DESC NULLS LAST) FROM words;
SELECT result, order_by, ordering, bool_and(ok) AS ok, max(substring(detail, 'All checks pass.*')) AS hint
FROM (VALUES ('by_duckdb'::regclass, 'word'), ('by_duckdb_descending', 'word DESC'),
             ('by_spark', 'word'), ('by_spark', 'word NULLS FIRST')) AS cases (result, order_by),
     unnest('{postgres, duckdb}'::text[]) AS ordering,
     rownum.verify_numbered('words', 'k', order_by, result => result, ordering => ordering)
GROUP BY 1, 2, 3 ORDER BY 1, order_by COLLATE "C", 3;

-- Without latest_by, or with only key columns in it, input order decides and nothing ties.
SELECT latest_by, ids,
       verify_mutated(format($$verify_latest('source', 'k', %L, 'result')$$, latest_by),
             format('SELECT * FROM source WHERE id IN (%s)', ids))
FROM unnest('{NULL, k}'::text[]) AS latest_by, unnest(ARRAY['4, 7, 9, 10', '4, 6, 9, 10']) AS ids;
SELECT ids, verify_mutated($$verify_merged('target', 'batch', 'k', result => 'result', older => 'error')$$,
                  format('SELECT * FROM candidates WHERE id IN (1, 12, 14, 5, %s)', ids))
FROM unnest(ARRAY['13, 16', '13, 15', '3, 16']) AS ids;

-- An index on the source does not change input order.
CREATE TABLE indexed (k, v) AS VALUES (1, 2), (1, 1);
CREATE INDEX ON indexed (k, v);
SET enable_seqscan = off;
SELECT verify_mutated($$verify_latest('indexed', 'k', result => 'result')$$, 'SELECT 1 AS k, 1 AS v');
RESET enable_seqscan;

-- The columns of the batch and of the result pair as header names do.
CREATE TABLE people ("personId", "fullName") AS VALUES (1, 'old');
CREATE TABLE renamed (personid, fullname) AS VALUES (1, 'new');
CREATE TABLE ambiguous (personid, "FULLNAME", "FullName") AS VALUES (1, 'a', 'b');
SELECT key, result, summarize_checks(format($$verify_merged('people', 'renamed', %L, result => %L)$$, key, result))
FROM unnest(ARRAY['personid', '"personId"']) AS key, unnest('{renamed, people}'::text[]) AS result;
SELECT summarize_checks($$verify_merged('people', 'ambiguous', 'personid', result => 'people')$$);

-- A cast of key or latest_by must be exact, also in a row that is superseded.
CREATE TABLE typed (k real, at timestamp(3));
CREATE FUNCTION verify_typed_batch(batch_rows text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    outcome text;
BEGIN
    EXECUTE 'CREATE TABLE typed_batch (k, at) AS VALUES ' || batch_rows;
    outcome := summarize_checks($q$verify_merged('typed', 'typed_batch', 'k', 'at', 'typed')$q$);
    DROP TABLE typed_batch;
    RETURN outcome;
END $$;
SET TimeZone = 'UTC';
SELECT verify_typed_batch($$('16777216', '2024-01-01 10:00:00.123')$$);
SELECT verify_typed_batch($$('16777217', '2024-01-01')$$);
SELECT verify_typed_batch($$(16777217, '2024-01-01')$$);
SELECT verify_typed_batch($$(1, '2024-01-02'), (1, '2024-01-01 10:00:00.1234')$$);
SELECT verify_typed_batch($$(1, '2024-01-01 10:00+02')$$);
SELECT verify_typed_batch($$(1, timestamptz '2024-01-01 10:00+02')$$);
SET TimeZone = 'Europe/Berlin';
SELECT verify_typed_batch($$(1, timestamptz '2024-01-01 10:00+02')$$);
SELECT verify_typed_batch($$(1, '2024-01-01T10:00Z')$$);
RESET TimeZone;

-- A deletion must not be superseded only because its latest_by is NULL.
CREATE TABLE undated (k, v, is_deletion) AS VALUES (2, NULL::int, true);
\set undated 'verify_merged(''target'', ''undated'', ''k'', ''v'', ''target'', %L, ''is_deletion'')'
SELECT summarize_checks(format(:'undated', 'replace'));
SELECT summarize_checks(format(:'undated', 'skip'));
INSERT INTO undated VALUES (2, 5, false);
SELECT summarize_checks(format(:'undated', 'replace'));

-- Invalid arguments.
\set SHOW_CONTEXT errors
SELECT * FROM rownum.verify_numbered('source', 'k', 'v', ordering => 'hive');
SELECT * FROM rownum.verify_numbered('source', 'k', 'v); SELECT (1');
SELECT * FROM rownum.verify_latest('source', 'absent', 'v');
SELECT * FROM rownum.verify_latest(NULL, 'k', 'v');
SELECT * FROM rownum.verify_merged('target', 'batch', 'k', 'v', 'merge_result', older => 'keep');
SELECT * FROM rownum.verify_merged('target', 'batch', 'k', 'v', 'merge_result', deleted_when => 'true) OR (true');
\set SHOW_CONTEXT never

-- It reads with its caller's privileges, and needs no write privilege.
CREATE ROLE regress_verifier;
GRANT USAGE ON SCHEMA verify TO regress_verifier;
GRANT SELECT ON numbering, target, merge_result TO regress_verifier;
SET ROLE regress_verifier;
SELECT * FROM rownum.verify_numbered('source', 'k', 'v', result => 'numbering');
SELECT * FROM rownum.verify_latest('target', 'k', 'v', 'newest');
SELECT * FROM rownum.verify_merged('target', 'batch', 'k', 'v', 'merge_result');
RESET ROLE;
GRANT SELECT ON source TO regress_verifier;
ALTER TABLE source ENABLE ROW LEVEL SECURITY;
CREATE POLICY all_but_c ON source USING (id <> 10);
BEGIN READ ONLY;
SET LOCAL ROLE regress_verifier;
SELECT summarize_checks($$verify_numbered('source', 'k', 'v')$$) AS own,
       summarize_checks($$verify_numbered('source', 'k', 'v', result => 'numbering')$$) AS unfiltered;
SHOW rownum.enable_pushdown;
COMMIT;

-- On seeded rows full of ties, duplicates and NULLs, rownum's results pass, as do PostgreSQL's
-- with the ties shuffled, and no mutation of a random row does.
CREATE FUNCTION hash_to_range(choices int, VARIADIC seeds int[]) RETURNS int
RETURN nullif(abs(hashtext(seeds::text) % choices), 0);
CREATE TABLE sample (k int, v int, payload int);
CREATE TABLE base (LIKE sample);
CREATE FUNCTION run_trial(seed int) RETURNS TABLE (kind text, passed boolean) LANGUAGE plpgsql AS $$
DECLARE
    top int := hash_to_range(4, seed);
    shuffle text := format('hash_to_range(99, %s, payload)', seed);
    row_filter text := format(' WHERE ctid = (SELECT ctid FROM result ORDER BY hash_to_range(99, %s, k, v) LIMIT 1)',
                          seed);
    call text;
    query text;
BEGIN
    DELETE FROM sample;
    DELETE FROM base;
    INSERT INTO sample
    SELECT hash_to_range(6, seed, i, 1), hash_to_range(4, seed, i, 2), hash_to_range(3, seed, i, 3)
    FROM generate_series(1, 5 + 3 * seed) AS i;
    INSERT INTO base SELECT k, hash_to_range(4, seed, k), -1 FROM generate_series(3, 8) AS k;

    FOR call, query IN VALUES
        (format($q$verify_numbered('sample', 'k', 'v DESC', %L, %%L)$q$, top),
         format('SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY v DESC, %s)
                                FROM sample) AS s WHERE row_number <= %s', shuffle, coalesce(top, 999))),
        ($q$verify_latest('sample', 'k', 'v', %L)$q$,
         'SELECT DISTINCT ON (k) * FROM sample ORDER BY k, v DESC NULLS LAST, ' || shuffle),
        ($q$verify_merged('base', 'keyed', 'k', 'v', %L, 'skip')$q$,
         'SELECT DISTINCT ON (k) * FROM (TABLE base UNION ALL TABLE keyed) AS s
          ORDER BY k, v DESC NULLS LAST, payload IS NOT DISTINCT FROM -1, ' || shuffle)
    LOOP
        RETURN QUERY SELECT 'own', summarize_checks(format(call, NULL)) = 'passes';
        RETURN QUERY
        SELECT name, verify_mutated(format(call, 'result'), query, mutation) = 'passes'
        FROM (VALUES ('shuffled', ''),
                     ('dropped', 'DELETE FROM result' || row_filter),
                     ('doubled', 'INSERT INTO result SELECT * FROM result' || row_filter),
                     ('changed', 'UPDATE result SET payload = 99' || row_filter)) AS cases (name, mutation);
    END LOOP;
END $$;
CREATE VIEW keyed AS SELECT * FROM sample WHERE k IS NOT NULL;
SELECT kind, count(*), count(*) FILTER (WHERE passed) AS passed
FROM generate_series(1, 12) AS seed, run_trial(seed) GROUP BY kind ORDER BY kind;

SET client_min_messages = warning;
DROP SCHEMA verify CASCADE;
DROP ROLE regress_verifier;
