-- The tables of the random queries: few values a column, so that rows tie, and
-- among them NULL, extremes, and equal values that differ in their bytes
\ir ../../sql/include/functions.psql

CREATE TYPE mood AS ENUM ('sad', 'fine', 'happy');
CREATE DOMAIN positive AS int CHECK (VALUE > 0);

-- One of the values, or NULL
CREATE FUNCTION one_of(id int, seed int, choices text[]) RETURNS text LANGUAGE sql IMMUTABLE
RETURN choices[get_random(id, seed, cardinality(choices) + 1)];

CREATE TABLE many AS
SELECT id,
       one_of(id, 1, '{-1,0,1,2}')::smallint AS small,
       nullif(get_random(id, 2, 60) - 20, 7) AS medium,
       one_of(id, 3, '{-9223372036854775807,-1,0,1,4294967297,9223372036854775807}')::bigint AS large,
       one_of(id, 4, '{t,f}')::boolean AS flag,
       one_of(id, 5, '{-infinity,1999-12-31,2000-01-01,2024-02-29,infinity}')::date AS day,
       timestamp '1999-11-01' + nullif(get_random(id, 6, 300), 0) * interval '11:00:00.5' AS moment,
       one_of(id, 7, '{-infinity,2024-01-01 12:00Z,2024-01-01 13:00+01,1970-01-01Z}')::timestamptz AS instant,
       one_of(id, 8, '{00:00,12:00:00.000001,12:00,24:00}')::time AS clock,
       md5(nullif(get_random(id, 9, 200), 0)::text)::uuid AS token,
       one_of(id, 10, words) AS word,
       one_of(id, 11, words) COLLATE linguistic AS english,
       one_of(id, 12, words) COLLATE "C" AS bytewise,
       one_of(id, 13, words) COLLATE insensitive AS caseless,
       one_of(id, 14, words)::varchar(40) AS label,
       one_of(id, 15, '{a,"a ","a  ",B,""," "}')::bpchar AS padded,
       decode(one_of(id, 16, '{"",00,0000,ff,000000000000000001,000000000000000002}'), 'hex') AS bytes,
       one_of(id, 17, '{sad,fine,happy}')::mood AS mood,
       one_of(id, 18, '{"{}","{1}","{1,2}","{1,NULL}","{2}"}')::int[] AS list,
       one_of(id, 19, '{10.0.0.1,10.0.0.1/8,9.0.0.1,::1}')::inet AS address,
       one_of(id, 20, '{-1,0,2.50}')::numeric::money AS cash,
       one_of(id, 21, '{0,00,1,101}')::varbit AS bits,
       one_of(id, 22, '{1,2,2147483647}')::positive AS positive,
       one_of(id, 23, '{1,1.0,1.00,-2.5,0,0.0,1e30,1.00000000000000000001,NaN,Infinity}')::numeric AS amount,
       one_of(id, 24, floats)::real AS single,
       one_of(id, 25, floats)::float8 AS wide,
       one_of(id, 26, '{1 day,24:00,-1:00,0,36:00,1 day 12:00}')::interval AS span,
       repeat(md5(id::text), CASE WHEN id % 199 = 0 THEN 300 ELSE get_random(id, 27, 6) END) AS note
FROM generate_series(1, 6000) id,
     CAST(ARRAY['', 'a', 'A', 'a ', 'ab', 'B', 'é', 'z', 'a,"b"', 'a common prefix 1',
                'a common prefix 2', 'A common prefix 1'] AS text[]) words,
     CAST('{0,-0,1.5,-1.5,NaN,Infinity,-Infinity}' AS text[]) floats;

CREATE TABLE few AS SELECT * FROM many WHERE id <= 400;
CALL to_file('many', 'many_file');
CALL to_file('few', 'few_file');

-- One partition is a file, and one has its columns at other positions.
CREATE TABLE parts (LIKE few) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF parts FOR VALUES FROM (1) TO (100);
CREATE TABLE middle (gone int, LIKE few);
ALTER TABLE middle DROP COLUMN gone;
ALTER TABLE parts ATTACH PARTITION middle FOR VALUES FROM (100) TO (300);
INSERT INTO parts SELECT * FROM few WHERE id < 300;
CREATE TABLE high AS SELECT * FROM few WHERE id >= 300;
CALL to_file('high', 'high_file');
ALTER TABLE parts ATTACH PARTITION high_file FOR VALUES FROM (300) TO (MAXVALUE);

CREATE TABLE weights AS SELECT generate_series(0, 5) AS weight;
ANALYZE;
