\echo Use "ALTER EXTENSION rownum UPDATE" to load this file. \quit

--
-- latest_by is optional.  Replacing a function keeps the objects that depend
-- on it, its privileges and its comment.
--

CREATE OR REPLACE FUNCTION rownum.latest(
    source anyelement,
    key text,
    latest_by text DEFAULT NULL,
    output text DEFAULT 'sorted')
RETURNS SETOF anyelement
AS 'MODULE_PATHNAME', 'rownum_latest' LANGUAGE c STABLE
SUPPORT rownum.rows_support;

CREATE OR REPLACE FUNCTION rownum.merged(
    target anyelement,
    batch regclass,
    key text,
    latest_by text DEFAULT NULL,
    older text DEFAULT 'replace',
    deleted_when text DEFAULT NULL,
    output text DEFAULT 'sorted')
RETURNS SETOF anyelement
AS 'MODULE_PATHNAME', 'rownum_merged' LANGUAGE c STABLE
SUPPORT rownum.rows_support;

CREATE OR REPLACE FUNCTION rownum.upsert(
    target regclass,
    batch regclass,
    key text,
    latest_by text DEFAULT NULL,
    older text DEFAULT 'error',
    deleted_when text DEFAULT NULL,
    OUT read bigint,
    OUT superseded bigint,
    OUT inserted bigint,
    OUT updated bigint,
    OUT unchanged bigint,
    OUT deleted bigint,
    OUT stale bigint)
AS 'MODULE_PATHNAME', 'rownum_upsert' LANGUAGE c;

CREATE OR REPLACE FUNCTION rownum.ingest(
    target regclass,
    batch regclass,
    key text,
    latest_by text DEFAULT NULL,
    deleted_when text DEFAULT NULL,
    min_age interval DEFAULT '0')
RETURNS TABLE (file text, read bigint, superseded bigint, inserted bigint,
               updated bigint, unchanged bigint, deleted bigint, stale bigint)
AS 'MODULE_PATHNAME', 'rownum_ingest' LANGUAGE c;

CREATE OR REPLACE FUNCTION rownum.verify_latest(
    source regclass,
    key text,
    latest_by text DEFAULT NULL,
    result regclass DEFAULT NULL,
    ordering text DEFAULT 'postgres')
RETURNS TABLE (check_name text, ok boolean, row_count bigint, detail text)
AS 'MODULE_PATHNAME', 'rownum_verify_latest' LANGUAGE c STABLE ROWS 5
SET rownum.enable_pushdown = off SET jit = off SET extra_float_digits = 1;

CREATE OR REPLACE FUNCTION rownum.verify_merged(
    target regclass,
    batch regclass,
    key text,
    latest_by text DEFAULT NULL,
    result regclass DEFAULT NULL,
    older text DEFAULT 'replace',
    deleted_when text DEFAULT NULL,
    ordering text DEFAULT 'postgres')
RETURNS TABLE (check_name text, ok boolean, row_count bigint, detail text)
AS 'MODULE_PATHNAME', 'rownum_verify_merged' LANGUAGE c STABLE ROWS 5
SET rownum.enable_pushdown = off SET jit = off SET extra_float_digits = 1;

--
-- Ingest state.  The tables of each target are migrated by its next call,
-- which can ask for a step on subscribers first.
--

-- A subscription with binary = true copies tables in binary format.
CREATE FUNCTION rownum.table_ref_recv(internal) RETURNS rownum.table_ref
AS 'MODULE_PATHNAME', 'rownum_table_ref_recv' LANGUAGE c STABLE STRICT;
COMMENT ON FUNCTION rownum.table_ref_recv IS 'binary input function of table_ref';

CREATE FUNCTION rownum.table_ref_send(rownum.table_ref) RETURNS bytea
AS 'MODULE_PATHNAME', 'rownum_table_ref_send' LANGUAGE c STABLE STRICT;
COMMENT ON FUNCTION rownum.table_ref_send IS 'binary output function of table_ref';

ALTER TYPE rownum.table_ref SET (
    RECEIVE = rownum.table_ref_recv, SEND = rownum.table_ref_send);

CREATE TYPE rownum.role_ref;

CREATE FUNCTION rownum.role_ref_in(cstring) RETURNS rownum.role_ref
AS 'MODULE_PATHNAME', 'rownum_role_ref_in' LANGUAGE c STABLE STRICT;
COMMENT ON FUNCTION rownum.role_ref_in IS 'input function of role_ref';

CREATE FUNCTION rownum.role_ref_out(rownum.role_ref) RETURNS cstring
AS 'regroleout' LANGUAGE internal STABLE STRICT;
COMMENT ON FUNCTION rownum.role_ref_out IS 'output function of role_ref';

CREATE FUNCTION rownum.role_ref_recv(internal) RETURNS rownum.role_ref
AS 'MODULE_PATHNAME', 'rownum_role_ref_recv' LANGUAGE c STABLE STRICT;
COMMENT ON FUNCTION rownum.role_ref_recv IS 'binary input function of role_ref';

CREATE FUNCTION rownum.role_ref_send(rownum.role_ref) RETURNS bytea
AS 'MODULE_PATHNAME', 'rownum_role_ref_send' LANGUAGE c STABLE STRICT;
COMMENT ON FUNCTION rownum.role_ref_send IS 'binary output function of role_ref';

CREATE TYPE rownum.role_ref (
    INPUT = rownum.role_ref_in, OUTPUT = rownum.role_ref_out,
    RECEIVE = rownum.role_ref_recv, SEND = rownum.role_ref_send, LIKE = oid);
COMMENT ON TYPE rownum.role_ref IS
'like regrole, but the name of a missing role reads as an OID that no role has';

CREATE CAST (rownum.role_ref AS oid) WITHOUT FUNCTION AS IMPLICIT;
COMMENT ON CAST (rownum.role_ref AS oid) IS
'the OID of the role, or zero for all roles';

CREATE CAST (oid AS rownum.role_ref) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON CAST (oid AS rownum.role_ref) IS 'the role with this OID';

CREATE FUNCTION rownum.hash_key(anyelement) RETURNS integer
AS 'MODULE_PATHNAME', 'rownum_hash_key'
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION rownum.hash_key IS
'the hash by which a tombstone table indexes a variable-length key column';

ALTER TABLE rownum.ingest_records
    ADD summary rownum.table_ref NOT NULL DEFAULT '-',
    ADD has_crash_marker boolean NOT NULL DEFAULT false;

CREATE UNLOGGED TABLE rownum.crash_markers (
    target rownum.table_ref NOT NULL) USING heap;
COMMENT ON TABLE rownum.crash_markers IS
'the targets whose unlogged partitions and children no crash has emptied';
GRANT SELECT ON rownum.crash_markers TO PUBLIC;
SELECT pg_extension_config_dump('rownum.crash_markers', '');

-- With no replica identity, a deletion is not sent to subscribers.  This also
-- fires rownum_alter_records, which adds the markers of existing targets.
ALTER TABLE rownum.ingest_records REPLICA IDENTITY NOTHING;

CREATE FUNCTION rownum.prepare_ingest(
    target regclass,
    key text,
    latest_by text,
    table_names text[])
RETURNS void
AS 'MODULE_PATHNAME', 'rownum_prepare_ingest' LANGUAGE c;
COMMENT ON FUNCTION rownum.prepare_ingest IS
'creates or migrates ingest state tables, alike on a publisher and its subscribers';

COMMENT ON TABLE rownum.ingest_records IS 'the ingest state tables of each target';
COMMENT ON FUNCTION rownum.drop_records IS
'drops the ingest state of dropped targets';
COMMENT ON EVENT TRIGGER rownum_drop_records IS
'drops the ingest state of dropped targets';
COMMENT ON FUNCTION rownum.alter_records IS
'propagates ALTER TABLE on a target to its ingest state';
COMMENT ON EVENT TRIGGER rownum_alter_records IS
'propagates ALTER TABLE on a target to its ingest state';
COMMENT ON FUNCTION rownum.ingest IS
'applies the new files of a foreign table to a table, each exactly once';
COMMENT ON FUNCTION rownum.forget IS
'drops the ingest state of a table, so that its files apply again';
COMMENT ON FUNCTION rownum.rejects IS
'the rejected rows in the files of a foreign table';
