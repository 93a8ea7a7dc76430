-- Needs the extension, and the psql variable "data": the full path of examples/data.
\echo '== Rank salaries by department =='
\echo
\set file :data '/staff.csv'
CREATE FOREIGN TABLE staff (department text, employee text, salary integer)
    SERVER rownum OPTIONS (filename :'file');

\echo
SELECT (item).*, row_number
FROM rownum.numbered(NULL::staff, partition_by => 'department', order_by => 'salary DESC');

\echo '-- Only the best paid of each department.'
SELECT (item).* FROM rownum.numbered(NULL::staff, 'department', 'salary DESC', top => 1);
