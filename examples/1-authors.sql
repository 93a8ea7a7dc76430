-- Needs the extension, and the psql variable "data": the full path of examples/data.
\echo '== Number the authors of each paper =='
\echo
\set file :data '/authors.csv'
CREATE FOREIGN TABLE authors (paper_id text, author_id text, name text)
    SERVER rownum OPTIONS (filename :'file');

\echo
SELECT (item).*, row_number
FROM rownum.numbered(NULL::authors, partition_by => 'paper_id', order_by => 'author_id');

\echo '-- Save the result as numbered_authors.csv.'
COPY (SELECT (item).*, row_number FROM rownum.numbered(NULL::authors, 'paper_id', 'author_id'))
TO STDOUT (FORMAT csv, HEADER) \g numbered_authors.csv
\! cat numbered_authors.csv
