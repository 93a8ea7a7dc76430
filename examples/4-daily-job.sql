-- Needs the extension, and the psql variable "data": the full path of examples/data.
\echo '== Keep a table up to date from a directory of daily files =='
\echo
\set directory :data '/inbox'
CREATE TABLE accounts (account_id bigint PRIMARY KEY, name text, plan text, updated_at timestamp);
CREATE FOREIGN TABLE inbox (account_id bigint, name text, plan text, updated_at timestamp, op text)
    SERVER rownum OPTIONS (filename :'directory');

\echo '-- The whole job is one call. Delivery 3 came late, and delivery 4 repeats delivery 1.'
CREATE FUNCTION update_accounts()
RETURNS TABLE (file text, read bigint, inserted bigint, updated bigint, deleted bigint, stale bigint)
BEGIN ATOMIC
    SELECT split_part(file, '/', -1), read, inserted, updated, deleted, stale
    FROM rownum.ingest('accounts', 'inbox', key => 'account_id', latest_by => 'updated_at',
                       deleted_when => $$op = 'D'$$);
END;
SELECT * FROM update_accounts();

\echo '-- The late file has neither reverted the update of Bo nor reinserted Cy.'
SELECT * FROM accounts ORDER BY account_id;

\echo '-- With nothing new, a call does nothing, so cron can run it as often as you like:'
\echo '--   */10 * * * *  psql -X -d mydb -c "SELECT * FROM update_accounts()"'
SELECT * FROM update_accounts();

\echo '-- upsert applies any relation, and stores no ingest state.'
CREATE VIEW correction AS
    SELECT 4 AS account_id, 'pro' AS plan, timestamp '2024-03-04 09:00' AS updated_at;
SELECT * FROM rownum.upsert('accounts', 'correction', key => 'account_id', latest_by => 'updated_at');
SELECT * FROM accounts ORDER BY account_id;
