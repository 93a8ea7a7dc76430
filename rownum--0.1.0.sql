\echo Use "CREATE EXTENSION rownum" to load this file. \quit

CREATE SCHEMA rownum;
COMMENT ON SCHEMA rownum IS 'functions of the rownum extension';
GRANT USAGE ON SCHEMA rownum TO PUBLIC;

--
-- The foreign data wrapper
--

CREATE FUNCTION rownum.fdw_handler() RETURNS fdw_handler
    AS 'MODULE_PATHNAME', 'rownum_fdw_handler' LANGUAGE C STRICT;
COMMENT ON FUNCTION rownum.fdw_handler() IS 'handler of rownum_fdw';

CREATE FUNCTION rownum.fdw_validator(options text[], catalog oid) RETURNS void
    AS 'MODULE_PATHNAME', 'rownum_fdw_validator' LANGUAGE C STRICT;
COMMENT ON FUNCTION rownum.fdw_validator(text[], oid) IS
    'checks the options of rownum_fdw, and the right to set them';

CREATE FOREIGN DATA WRAPPER rownum_fdw
    HANDLER rownum.fdw_handler VALIDATOR rownum.fdw_validator;
COMMENT ON FOREIGN DATA WRAPPER rownum_fdw IS 'reads CSV files on the server';

CREATE SERVER rownum FOREIGN DATA WRAPPER rownum_fdw;
COMMENT ON SERVER rownum IS 'CSV files on the server, by absolute path';

-- These give no access to files: the validator guards the filename option.
GRANT USAGE ON FOREIGN DATA WRAPPER rownum_fdw TO PUBLIC;
GRANT USAGE ON FOREIGN SERVER rownum TO PUBLIC;

--
-- Inferring a table from its files
--

CREATE FUNCTION rownum.attach(
    table_name text,
    path text,
    columns text DEFAULT NULL,
    options jsonb DEFAULT '{}')
RETURNS regclass
AS 'MODULE_PATHNAME', 'rownum_attach' LANGUAGE c;
COMMENT ON FUNCTION rownum.attach IS
'creates a foreign table with the columns and types that its files have';

CREATE FUNCTION rownum.describe(
    table_name text,
    path text,
    columns text DEFAULT NULL,
    options jsonb DEFAULT '{}')
RETURNS text
AS 'MODULE_PATHNAME', 'rownum_describe' LANGUAGE c;
COMMENT ON FUNCTION rownum.describe IS
'the CREATE FOREIGN TABLE statement that attach would run';

CREATE FUNCTION rownum.rejects(source regclass)
RETURNS TABLE (file text, line bigint, column_name text, error text, record text)
AS 'MODULE_PATHNAME', 'rownum_rejects' LANGUAGE c STRICT;
COMMENT ON FUNCTION rownum.rejects IS
'the bad rows in the files of a foreign table';

--
-- Numbering, deduplicating and merging
--

-- The functions stay PARALLEL UNSAFE: a source may be a temporary table or a
-- view of anything, and they start workers of their own.

CREATE FUNCTION rownum.rows_support(internal)
RETURNS internal
AS 'MODULE_PATHNAME', 'rownum_rows_support' LANGUAGE c STRICT;
COMMENT ON FUNCTION rownum.rows_support IS
'planner support for numbered, latest and merged';

CREATE FUNCTION rownum.numbered(
    source anyelement,
    partition_by text,
    order_by text,
    top bigint DEFAULT NULL,
    output text DEFAULT 'sorted')
RETURNS TABLE (item anyelement, row_number bigint)
AS 'MODULE_PATHNAME', 'rownum_numbered' LANGUAGE c STABLE
SUPPORT rownum.rows_support;
COMMENT ON FUNCTION rownum.numbered IS
'the rows of a relation, numbered within each group';

CREATE FUNCTION rownum.latest(
    source anyelement,
    key text,
    latest_by text,
    output text DEFAULT 'sorted')
RETURNS SETOF anyelement
AS 'MODULE_PATHNAME', 'rownum_latest' LANGUAGE c STABLE
SUPPORT rownum.rows_support;
COMMENT ON FUNCTION rownum.latest IS
'the latest row of each key in a relation';

CREATE FUNCTION rownum.merged(
    target anyelement,
    batch regclass,
    key text,
    latest_by text,
    older text DEFAULT 'replace',
    deleted_when text DEFAULT NULL,
    output text DEFAULT 'sorted')
RETURNS SETOF anyelement
AS 'MODULE_PATHNAME', 'rownum_merged' LANGUAGE c STABLE
SUPPORT rownum.rows_support;
COMMENT ON FUNCTION rownum.merged IS
'the rows that a relation would have after a batch was merged into it';

CREATE FUNCTION rownum.upsert(
    target regclass,
    batch regclass,
    key text,
    latest_by text,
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
COMMENT ON FUNCTION rownum.upsert IS
'applies the latest row of each key in a batch to a table';

--
-- Applying each file once
--

CREATE TYPE rownum.table_ref;

CREATE FUNCTION rownum.table_ref_in(cstring) RETURNS rownum.table_ref
AS 'MODULE_PATHNAME', 'rownum_table_ref_in' LANGUAGE c STABLE STRICT;
COMMENT ON FUNCTION rownum.table_ref_in IS 'input function of table_ref';

CREATE FUNCTION rownum.table_ref_out(rownum.table_ref) RETURNS cstring
AS 'regclassout' LANGUAGE internal STABLE STRICT;
COMMENT ON FUNCTION rownum.table_ref_out IS 'output function of table_ref';

CREATE TYPE rownum.table_ref (
    INPUT = rownum.table_ref_in, OUTPUT = rownum.table_ref_out, LIKE = oid);
COMMENT ON TYPE rownum.table_ref IS
'like regclass, but the name of a missing table reads as no table';

CREATE CAST (rownum.table_ref AS oid) WITHOUT FUNCTION AS IMPLICIT;
COMMENT ON CAST (rownum.table_ref AS oid) IS 'the OID of the table, or zero';

CREATE TABLE rownum.ingest_records (
    target rownum.table_ref NOT NULL,
    files rownum.table_ref NOT NULL,
    sightings rownum.table_ref NOT NULL,
    deleted_keys rownum.table_ref NOT NULL) USING heap;
COMMENT ON TABLE rownum.ingest_records IS
'the tables in which ingest keeps what it knows of each target';
ALTER TABLE rownum.ingest_records REPLICA IDENTITY FULL;

-- Whoever dumps the database must read it.  It tells no more than pg_class.
GRANT SELECT ON rownum.ingest_records TO PUBLIC;
SELECT pg_extension_config_dump('rownum.ingest_records',
    $$WHERE target::oid IN (SELECT oid FROM pg_class WHERE relpersistence <> 't')$$);

CREATE FUNCTION rownum.drop_records() RETURNS event_trigger
AS 'MODULE_PATHNAME', 'rownum_drop_records' LANGUAGE c;
COMMENT ON FUNCTION rownum.drop_records IS
'drops the ingest records of dropped targets';

CREATE EVENT TRIGGER rownum_drop_records ON sql_drop
EXECUTE FUNCTION rownum.drop_records();
ALTER EVENT TRIGGER rownum_drop_records ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER rownum_drop_records IS
'an ingest record goes when its target is dropped';

CREATE FUNCTION rownum.alter_records() RETURNS event_trigger
AS 'MODULE_PATHNAME', 'rownum_alter_records' LANGUAGE c;
COMMENT ON FUNCTION rownum.alter_records IS
'gives ingest records the owner and the persistence of their targets';

CREATE EVENT TRIGGER rownum_alter_records ON ddl_command_end
WHEN TAG IN ('ALTER TABLE')
EXECUTE FUNCTION rownum.alter_records();
ALTER EVENT TRIGGER rownum_alter_records ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER rownum_alter_records IS
'an ingest record follows its target to a new owner';

CREATE FUNCTION rownum.ingest(
    target regclass,
    batch regclass,
    key text,
    latest_by text,
    deleted_when text DEFAULT NULL,
    min_age interval DEFAULT '0')
RETURNS TABLE (file text, read bigint, superseded bigint, inserted bigint,
               updated bigint, unchanged bigint, deleted bigint, stale bigint)
AS 'MODULE_PATHNAME', 'rownum_ingest' LANGUAGE c;
COMMENT ON FUNCTION rownum.ingest IS
'applies to a table those files of a foreign table that it has not had yet';

CREATE FUNCTION rownum.forget(target regclass) RETURNS void
AS 'MODULE_PATHNAME', 'rownum_forget' LANGUAGE c;
COMMENT ON FUNCTION rownum.forget IS
'drops what ingest remembers of a table, so that its files apply again';

CREATE FUNCTION rownum.ingested_files()
RETURNS TABLE (target regclass, file text, applied_at timestamptz,
               applied_by name, read bigint, superseded bigint, inserted bigint,
               updated bigint, unchanged bigint, deleted bigint, stale bigint)
AS 'MODULE_PATHNAME', 'rownum_ingested_files' LANGUAGE c STABLE;
COMMENT ON FUNCTION rownum.ingested_files IS 'the rows of view ingested';

CREATE VIEW rownum.ingested AS SELECT * FROM rownum.ingested_files();
COMMENT ON VIEW rownum.ingested IS
'the files that ingest has applied to the tables that the user may read';
GRANT SELECT ON rownum.ingested TO PUBLIC;

--
-- The verifier
--

-- With pushdown on, the engine would be its own reference.

CREATE FUNCTION rownum.verify_numbered(
    source regclass,
    partition_by text,
    order_by text,
    top bigint DEFAULT NULL,
    result regclass DEFAULT NULL,
    number_column text DEFAULT 'row_number',
    ordering text DEFAULT 'postgres')
RETURNS TABLE (check_name text, ok boolean, row_count bigint, detail text)
AS 'MODULE_PATHNAME', 'rownum_verify_numbered' LANGUAGE c STABLE ROWS 6
SET rownum.enable_pushdown = off SET jit = off SET extra_float_digits = 1;
COMMENT ON FUNCTION rownum.verify_numbered IS
'checks a numbering against PostgreSQL''s own row_number()';

CREATE FUNCTION rownum.verify_latest(
    source regclass,
    key text,
    latest_by text,
    result regclass DEFAULT NULL,
    ordering text DEFAULT 'postgres')
RETURNS TABLE (check_name text, ok boolean, row_count bigint, detail text)
AS 'MODULE_PATHNAME', 'rownum_verify_latest' LANGUAGE c STABLE ROWS 5
SET rownum.enable_pushdown = off SET jit = off SET extra_float_digits = 1;
COMMENT ON FUNCTION rownum.verify_latest IS
'checks a deduplication against PostgreSQL''s own row_number()';

CREATE FUNCTION rownum.verify_merged(
    target regclass,
    batch regclass,
    key text,
    latest_by text,
    result regclass DEFAULT NULL,
    older text DEFAULT 'replace',
    deleted_when text DEFAULT NULL,
    ordering text DEFAULT 'postgres')
RETURNS TABLE (check_name text, ok boolean, row_count bigint, detail text)
AS 'MODULE_PATHNAME', 'rownum_verify_merged' LANGUAGE c STABLE ROWS 5
SET rownum.enable_pushdown = off SET jit = off SET extra_float_digits = 1;
COMMENT ON FUNCTION rownum.verify_merged IS
'checks a merge against the same in plain SQL';
