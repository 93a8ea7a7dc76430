-- The functions read with their caller's privileges.
\set ECHO none
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/functions.psql
\set ECHO all

CREATE ROLE regress_fn_ann;
CREATE ROLE regress_fn_bo;
GRANT USAGE ON SCHEMA fn TO PUBLIC;
CREATE TABLE t (k int, v int, owner text);
INSERT INTO t VALUES (1, 1, 'regress_fn_ann'), (1, 2, 'regress_fn_bo'), (2, 3, 'regress_fn_ann');
CALL to_file('t', 't_file');
CREATE VIEW open_view AS SELECT k, v FROM t_file;
CREATE TABLE target (k int, v int);
GRANT SELECT ON open_view, target TO PUBLIC;

SET ROLE regress_fn_ann;
SELECT count(*) FROM rownum.numbered(NULL::t, NULL, NULL);
SELECT count(*) FROM rownum.numbered(NULL::t_file, NULL, NULL);
SELECT rownum.latest(NULL::t_file, 'k', 'v');
SELECT * FROM rownum.merged(NULL::target, 't_file', 'k', 'v');
SELECT * FROM rownum.merged(NULL::t_file, 'target', 'k', 'v');
SELECT * FROM rownum.latest(NULL::open_view, 'k', 'v');
RESET ROLE;

-- A source or a target needs SELECT on every column; a batch, on those that are used.
GRANT SELECT (k, v) ON t, t_file TO regress_fn_ann;
SET ROLE regress_fn_ann;
SELECT k FROM rownum.latest(NULL::t, 'k', 'v');
SELECT k FROM rownum.latest(NULL::t_file, 'k', 'v');
SELECT * FROM rownum.merged(NULL::target, 't', 'k', 'v');
SELECT * FROM rownum.merged(NULL::target, 't_file', 'k', 'v');
SELECT * FROM rownum.merged(NULL::target, 't', 'k', 'owner');
SELECT * FROM rownum.merged(NULL::target, 't_file', 'k', 'v', deleted_when => $$owner = ''$$);
RESET ROLE;
GRANT SELECT (owner) ON t_file TO regress_fn_ann;
SET ROLE regress_fn_ann;
SELECT * FROM rownum.latest(NULL::t_file, 'k', 'v');
RESET ROLE;

-- An OID does not bypass a schema's privileges.
CREATE SCHEMA fn_closed;
CREATE TABLE fn_closed.t (k int, v int);
GRANT SELECT ON fn_closed.t TO PUBLIC;
SELECT 'fn_closed.t'::regclass::oid AS closed \gset
SET ROLE regress_fn_ann;
SELECT * FROM rownum.merged(NULL::target, :closed, 'k', 'v');
RESET ROLE;

-- Row-level security, also through a plan that another role made
GRANT SELECT ON t TO PUBLIC;
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON t USING (owner = current_user);
PREPARE newest AS SELECT * FROM rownum.latest(NULL::t, 'k', 'v');
EXECUTE newest;
SET ROLE regress_fn_ann;
EXECUTE newest;
SET ROLE regress_fn_bo;
EXECUTE newest;
SELECT rownum.numbered(NULL::t, 'k', 'v');
SELECT * FROM rownum.merged(NULL::target, 't', 'k', 'v');
SET row_security = off;
EXECUTE newest;
RESET row_security;
RESET ROLE;

-- EXECUTE, on the function and on what deleted_when calls
CREATE FUNCTION secret(int) RETURNS boolean LANGUAGE sql RETURN true;
REVOKE EXECUTE ON FUNCTION rownum.latest, secret FROM PUBLIC;
SET ROLE regress_fn_bo;
EXECUTE newest;
SELECT rownum.latest(NULL::t, 'k', 'v');
SELECT * FROM rownum.merged(NULL::target, 't', 'k', 'v', deleted_when => 'secret(k)');
RESET ROLE;
GRANT EXECUTE ON FUNCTION rownum.latest TO PUBLIC;

DROP SCHEMA fn, fn_closed CASCADE;
DROP ROLE regress_fn_ann, regress_fn_bo;
