-- The rules that latest(), merged(), upsert() and ingest() share
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/functions.psql
\set ECHO all
\pset null '(null)'

CREATE PROCEDURE write_csv(name text, VARIADIC lines text[]) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format($copy$COPY (SELECT unnest(%L::text[])) TO %L$copy$, lines,
                   format('%s/rules_%s.csv', current_setting('data_directory'), name));
END $$;
CREATE PROCEDURE create_batch(name text, columns text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE FOREIGN TABLE %I (%s) SERVER rownum OPTIONS (filename %L)', name, columns,
                   format('%s/rules_%s_*.csv', current_setting('data_directory'), name));
END $$;

--
-- Column pairing
--
CALL write_csv('named_1', 'ID,Full Name,Price ($),Price (%),_deleted,At', '1,Ana,10,20,t,5');
CALL create_batch('named', $$id int, person text OPTIONS (column_name 'Full Name'),
    price int OPTIONS (column_name 'Price ($)'), price_2 int OPTIONS (column_name 'Price (%)'),
    deleted boolean, at int, _file text, origin bigint OPTIONS (metadata 'line')$$);
CREATE TABLE people ("ID" int, full_name text, "Price (%)" int, "Price ($)" int, _deleted boolean,
                     "At" int, file text, "Origin" bigint);
SELECT * FROM rownum.merged(NULL::people, 'named', 'id', 'at');

-- Arguments may use either name.  A view keeps header texts and metadata.
CREATE VIEW named_view AS TABLE named;
SELECT inserted FROM rownum.upsert('people', 'named_view', '"ID"', '"At"');
TABLE people;

-- Different symbols keep columns apart.
CREATE TABLE rates (id int, "PRICE %" int, "PRICE #" int);
SELECT * FROM rownum.merged(NULL::rates, 'named', 'id');

-- Two candidates, on either side.  An exact name leaves none.
CREATE TABLE one_name (id, ab) AS VALUES (1, 'lower');
CREATE TABLE two_names (id, "Ab", "AB") AS VALUES (1, 'mixed', 'upper');
SELECT * FROM rownum.merged(NULL::two_names, 'one_name', 'id');
SELECT * FROM rownum.merged(NULL::one_name, 'two_names', 'id');
ALTER TABLE two_names RENAME "Ab" TO ab;
SELECT * FROM rownum.merged(NULL::two_names, 'one_name', 'id');

--
-- Columns that a file lacks.  Key 1 inherits from the batch, key 2 from a
-- newer target row, and key 3 from neither, as it is deleted in between.
--
CALL write_csv('sparse_0', 'id,at,op,note');
CALL write_csv('sparse_1', 'id,at,op,note', '1,2,U,batch', '2,2,U,batch', '3,2,U,batch', '3,3,D,deletion');
CALL write_csv('sparse_2', 'id,at,op', '1,4,U', '2,4,U', '3,4,U', '4,4,U');
CALL create_batch('sparse', $$id int, at int, op text, note text OPTIONS (optional 'true')$$);
CREATE TABLE notes (id int, at int, note text NOT NULL DEFAULT 'default');
INSERT INTO notes VALUES (1, 1, 'target'), (2, 3, 'target'), (3, 1, 'target');
SELECT note FROM rownum.merged(NULL::notes, 'sparse', 'id', 'at', deleted_when => $$op = 'D'$$);
SELECT * FROM rownum.upsert('notes', 'sparse', 'id', 'at', deleted_when => $$op = 'D'$$);
SELECT * FROM notes ORDER BY id;

-- The same through parents and views.  Key 5 has an empty field, which is NULL.
CALL write_csv('sparse_0', 'id,at,op,note', '5,4,U,');
ALTER TABLE sparse ADD _file text;
CREATE TABLE sparse_parent (note text, _file text, op text, at int, id int) PARTITION BY RANGE (id);
ALTER TABLE sparse_parent ATTACH PARTITION sparse FOR VALUES FROM (0) TO (10);
CREATE TABLE sparse_heap PARTITION OF sparse_parent DEFAULT;
INSERT INTO sparse_heap (id, at) VALUES (10, 4);
CREATE TABLE earlier (id int, at int, note text);
CREATE FUNCTION merge_view(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    condition text := $c$op = 'D'$c$;
    result text;
BEGIN
    EXECUTE 'CREATE VIEW sparse_view AS ' || query;
    TRUNCATE earlier;
    INSERT INTO earlier VALUES (1, 1, 't'), (2, 3, 't'), (3, 1, 't'), (5, 1, 't'), (10, 1, 't');
    CREATE TABLE outcome AS
    SELECT * FROM rownum.merged(NULL::earlier, 'sparse_view', 'id', 'at', deleted_when => condition);
    SELECT string_agg(id || '=' || coalesce(note, '-'), ' ' ORDER BY id) INTO result FROM outcome;
    ASSERT (SELECT bool_and(ok) FROM rownum.verify_merged('earlier', 'sparse_view', key => 'id', latest_by => 'at',
                                                          result => 'outcome', deleted_when => condition));
    PERFORM rownum.upsert('earlier', 'sparse_view', 'id', 'at', 'replace', condition);
    ASSERT same_rows(get_rows('TABLE earlier'), get_rows('TABLE outcome'));
    DROP VIEW sparse_view;
    DROP TABLE outcome;
    RETURN result;
END $$;
SET rownum.enable_pushdown = on;
SELECT label, merge_view(query) FROM (VALUES
    ('table', 'TABLE sparse'),
    ('parent', 'TABLE sparse_parent'),
    ('expression', 'SELECT id, at, op, upper(note) || left(op, 0) AS note FROM sparse ORDER BY -at'),
    ('computed value', $$SELECT id, at, op, coalesce(note, 'none') AS note FROM sparse$$),
    ('pruned files', $$SELECT * FROM sparse WHERE _file LIKE '%_2.csv'$$),
    ('outer join', 'SELECT * FROM (VALUES (1), (2), (10)) v(id) LEFT JOIN sparse USING (id)'),
    ('self join', 'SELECT id, at, a.op, a.note || b.note AS note FROM sparse a JOIN sparse b USING (id, at)'),
    ('union all', 'SELECT id, at, op, note FROM sparse UNION ALL SELECT id, at, op, note FROM sparse_heap'),
    ('distinct', 'SELECT DISTINCT id, at, op, note FROM sparse'),
    ('cte', 'WITH c AS (TABLE sparse) SELECT * FROM c WHERE id < 3 UNION ALL SELECT * FROM c WHERE id >= 3'),
    ('window', 'SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY id ORDER BY at DESC) n FROM sparse) s WHERE n = 1')) v(label, query);
SET rownum.enable_pushdown = off;
SELECT * FROM rownum.merged(NULL::notes, 'sparse_parent', 'id', 'at') WHERE id <= 2;

--
-- merged() and verify_merged() accept the same casts.
--
CREATE TABLE floats (id float8, small real, code varchar(2));
CREATE TABLE texts (id, small, code) AS
VALUES ('0.10000000000000001', '0.100000001', 'ab '), ('2.000000000000000111e-01', '0.2', 'c ');
CREATE TABLE converted AS SELECT * FROM rownum.merged(NULL::floats, 'texts', 'id', 'small');
SELECT id, small, quote_literal(code) FROM converted;
SELECT bool_and(ok) FROM rownum.verify_merged('floats', 'texts', key => 'id', latest_by => 'small', result => 'converted');
SELECT get_error($$SELECT * FROM rownum.merged(NULL::floats, 'texts', 'code')$$);
SELECT get_error($$SELECT * FROM rownum.verify_merged('floats', 'texts', key => 'code', result => 'converted')$$);
UPDATE texts SET id = '0.100000000000000001' WHERE code = 'c ';
SELECT get_error($$SELECT * FROM rownum.merged(NULL::floats, 'texts', 'id')$$);

--
-- Undated deletions, against a batch row, a target row and a tombstone
--
CALL write_csv('undated_1', 'id,at,op', '1,,D', '2,,U', '2,1,U', '1,1,U');
CALL create_batch('undated', 'id int, at int, op text');
CREATE TABLE dated (id int, at int);
CREATE VIEW undated_errors AS
SELECT get_error(format($$SELECT * FROM rownum.%s, 'undated', 'id', 'at', %s deleted_when => 'op = ''D''')$$, call, older))
FROM (VALUES ('merged(NULL::dated', $$'skip',$$), ($$upsert('dated'$$, ''), ($$ingest('dated'$$, '')) v(call, older);
TABLE undated_errors;
CALL write_csv('undated_1', 'id,at,op', '1,,D');
INSERT INTO dated VALUES (1, 1);
TABLE undated_errors;
CALL write_csv('undated_1', 'id,at,op', '1,2,D');
SELECT deleted FROM rownum.ingest('dated', 'undated', 'id', 'at', $$op = 'D'$$);
CALL write_csv('undated_1', 'id,at,op', '1,,D', '3,3,U');
SELECT get_error($$SELECT rownum.ingest('dated', 'undated', 'id', 'at', 'op = ''D''')$$);

-- One that nothing supersedes is applied, and each row is counted once.
CALL write_csv('undated_1', 'id,at,op', '1,,U', '1,,D', '2,,U', '2,1,U');
INSERT INTO dated VALUES (1, NULL);
SELECT * FROM rownum.upsert('dated', 'undated', 'id', 'at', deleted_when => $$op = 'D'$$);

--
-- File order.  The last file is a9 by bytes, a11 in natural order, a10 by
-- modification time, and B1 in the column's collation.
--
CALL write_csv('ordered_B1', 'id,name', '1,B1');
CALL write_csv('ordered_a9', 'id,name', '1,a9');
CALL write_csv('ordered_a11', 'id,name', '1,a11');
SELECT FROM pg_sleep(0.02);
CALL write_csv('ordered_a10', 'id,name', '1,a10');
CALL create_batch('ordered', 'id int, name text COLLATE linguistic, _file text COLLATE insensitive, _line bigint');
CREATE VIEW ordered_view AS SELECT id, name, _file AS path FROM ordered;
CREATE TABLE ordered_parent (LIKE ordered);
CREATE TABLE stored (LIKE ordered);
CREATE FUNCTION get_latest_name(call text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN get_rows('SELECT name FROM rownum.' || call);
EXCEPTION WHEN OTHERS THEN
    RETURN replace(SQLERRM, current_setting('data_directory') || '/', '');
END $$;
CREATE VIEW latest_names AS
SELECT call, get_latest_name(call)
FROM unnest(ARRAY[$$latest(NULL::ordered, 'id')$$, $$latest(NULL::ordered, 'id', 'id')$$,
                  $$latest(NULL::ordered, 'id', '_file')$$, $$latest(NULL::ordered, 'id', 'name')$$,
                  $$latest(NULL::ordered_view, 'id')$$, $$latest(NULL::ordered_view, 'id', 'path')$$,
                  $$latest(NULL::ordered_parent, 'id', '_file')$$,
                  $$merged(NULL::stored, 'ordered', 'id')$$,
                  $$merged(NULL::stored, 'ordered_view', 'id', 'path')$$,
                  $$merged(NULL::stored, 'ordered', 'id', '_file, _line', 'skip')$$]) call;
CALL create_batch('child', 'id int, name text COLLATE linguistic, _file text COLLATE insensitive, _line bigint');
ALTER TABLE child INHERIT ordered_parent;
SELECT format('%s/rules_ordered_*.csv', current_setting('data_directory')) AS pattern \gset
ALTER TABLE child OPTIONS (SET filename :'pattern');
TABLE latest_names;
ALTER TABLE ordered OPTIONS (ADD file_order 'path');
ALTER TABLE child OPTIONS (ADD file_order 'path');
TABLE latest_names;
ALTER TABLE ordered OPTIONS (SET file_order 'natural');
ALTER TABLE child OPTIONS (SET file_order 'natural');
TABLE latest_names;
ALTER TABLE ordered OPTIONS (SET file_order 'modified');
ALTER TABLE child OPTIONS (SET file_order 'modified');
TABLE latest_names;
SELECT * FROM rownum.upsert('stored', 'ordered', 'id', '_file', 'replace');
SELECT * FROM rownum.ingest('stored', 'ordered', 'id', '_file');

-- A stored path compares in file order too, and can make that ambiguous.
ALTER TABLE ordered OPTIONS (SET file_order 'natural');
SELECT inserted FROM rownum.upsert('stored', 'ordered', 'id', '_file');
SELECT replace(:'pattern', '*', 'a9') AS path \gset
ALTER TABLE ordered OPTIONS (SET filename :'path');
SELECT stale FROM rownum.upsert('stored', 'ordered', 'id', '_file', 'skip');
ALTER TABLE ordered OPTIONS (DROP file_order);
SELECT get_latest_name($$merged(NULL::stored, 'ordered', 'id', '_file', 'skip')$$);
ALTER TABLE ordered OPTIONS (ADD file_order 'path');
SELECT updated FROM rownum.upsert('stored', 'ordered', 'id', '_file', 'skip');

-- A hint names only the called function's arguments.
SELECT * FROM rownum.upsert('dated', 'ordered', 'id', '_line');
SELECT * FROM rownum.ingest('dated', 'ordered', 'id', '_line');

DROP SCHEMA fn CASCADE;
