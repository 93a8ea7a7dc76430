-- The validator
CREATE FOREIGN TABLE t (a text) SERVER rownum;
CREATE FOREIGN TABLE t (a text) SERVER rownum OPTIONS (filename '');
CREATE FOREIGN TABLE t (a text) SERVER rownum OPTIONS (filename '/no/such.csv');

ALTER FOREIGN TABLE t OPTIONS (program 'cat');
ALTER FOREIGN TABLE t OPTIONS (DROP filename);
ALTER FOREIGN TABLE t OPTIONS (format 'binary');
ALTER FOREIGN TABLE t OPTIONS (format 'text', quote '"');
ALTER FOREIGN TABLE t OPTIONS (escape '\', format 'text');
ALTER FOREIGN TABLE t OPTIONS (format 'text', delimiter 'n');
ALTER FOREIGN TABLE t OPTIONS (format 'text', delimiter 'N');
ALTER FOREIGN TABLE t OPTIONS (skip_lines '-1');
ALTER FOREIGN TABLE t OPTIONS (keep_blank_rows 'some');
ALTER FOREIGN TABLE t OPTIONS (header 'maybe');
ALTER FOREIGN TABLE t OPTIONS (date_order 'ymd');
ALTER FOREIGN TABLE t OPTIONS (delimiter '');
ALTER FOREIGN TABLE t OPTIONS (delimiter '12345678901234567');
ALTER FOREIGN TABLE t OPTIONS (delimiter '\t');
ALTER FOREIGN TABLE t OPTIONS (quote E'\n');
ALTER FOREIGN TABLE t OPTIONS (escape 'é');
ALTER FOREIGN TABLE t OPTIONS (delimiter '"');
ALTER FOREIGN TABLE t OPTIONS (header 'false', quote ',');
ALTER FOREIGN TABLE t OPTIONS (null E'\r');
ALTER FOREIGN TABLE t OPTIONS (null '"');
ALTER FOREIGN TABLE t OPTIONS (delimiter ';', null 'a;b');
ALTER FOREIGN TABLE t OPTIONS (encoding 'UTF-16');
ALTER FOREIGN TABLE t OPTIONS (decimal ';');
ALTER FOREIGN TABLE t OPTIONS (thousands '.');
ALTER FOREIGN TABLE t OPTIONS (thousands '0');
ALTER FOREIGN TABLE t OPTIONS (thousands ',,');
ALTER FOREIGN TABLE t OPTIONS (trim 'both');
ALTER FOREIGN TABLE t OPTIONS (on_error 'skip');
ALTER FOREIGN TABLE t OPTIONS (reject_limit '3');
ALTER FOREIGN TABLE t OPTIONS (on_error 'ignore', reject_limit '0');
ALTER FOREIGN TABLE t OPTIONS (log_verbosity 'terse');
ALTER FOREIGN TABLE t OPTIONS (quote '', escape '\');
ALTER FOREIGN TABLE t OPTIONS (footer '');
ALTER FOREIGN TABLE t OPTIONS (default '');
ALTER FOREIGN TABLE t OPTIONS (default '"');
ALTER FOREIGN TABLE t OPTIONS (default E'\n');
ALTER FOREIGN TABLE t ALTER a OPTIONS (metadata 'size');
ALTER FOREIGN TABLE t ALTER a OPTIONS (metadata 'file', column_name 'b');
ALTER FOREIGN TABLE t ALTER a OPTIONS (optional 'perhaps');
CREATE SERVER s FOREIGN DATA WRAPPER rownum_fdw OPTIONS (directory 'data');
CREATE USER MAPPING FOR PUBLIC SERVER rownum OPTIONS (directory '/data');
ALTER FOREIGN TABLE t ALTER a OPTIONS (filename '/a.csv');
CREATE SERVER s FOREIGN DATA WRAPPER rownum_fdw OPTIONS (filename '/a.csv');

ALTER FOREIGN TABLE t OPTIONS (format 'CSV', header 'on', delimiter E'\t',
    quote '''', escape '\', null 'NA', date_order 'dmy', encoding 'win1252',
    decimal ',', thousands U&'\00A0', trim 'on', keep_blank_rows 'on',
    on_error 'ignore', reject_limit '3');

-- A missing file is an error only when it is read.
EXPLAIN (COSTS OFF) SELECT * FROM t;
SELECT * FROM t WHERE false;
SELECT * FROM t;
ANALYZE t;

-- The validator is not told a column's type.
ALTER FOREIGN TABLE t ADD _line int;
SELECT * FROM t;

DROP FOREIGN TABLE t;
