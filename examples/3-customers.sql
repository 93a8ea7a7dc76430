-- Needs the extension, and the psql variable "data": the full path of examples/data.
\echo '== Merge a batch of changes into a customer table =='
\echo
\set file :data '/customers.csv'
CREATE TABLE customers (customer_id bigint PRIMARY KEY, name text, plan text, updated_at date);
COPY customers FROM :'file' (FORMAT csv, HEADER);
TABLE customers;

\echo '-- The batch changes customers 2 and 3, and has two versions of a new one, 4.'
\set file :data '/batch.csv'
CREATE FOREIGN TABLE batch (customer_id bigint, name text, plan text, updated_at date)
    SERVER rownum OPTIONS (filename :'file');
TABLE batch;

\echo '-- The latest version of each customer in the batch.'
SELECT * FROM rownum.latest(NULL::batch, key => 'customer_id', latest_by => 'updated_at');

\echo '-- The table as it would be after the batch. Nothing is written.'
SELECT * FROM rownum.merged(NULL::customers, 'batch', key => 'customer_id', latest_by => 'updated_at');
