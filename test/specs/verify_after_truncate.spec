# A verifier call that waits behind TRUNCATE and a reload reads the new rows,
# as a plain statement does.  With its statement's snapshot it would read none.

setup
{
	CREATE TABLE reloaded (id int, version int) PARTITION BY RANGE (id);
	CREATE TABLE reloaded_part PARTITION OF reloaded DEFAULT;
	INSERT INTO reloaded VALUES (1, 1);
	CREATE VIEW reloaded_view AS TABLE reloaded;
	CREATE VIEW numbered_view AS SELECT *, 1 AS row_number FROM reloaded;
	CREATE TABLE empty (id int, version int, row_number int);
}

teardown { DROP TABLE reloaded, empty CASCADE; }

session writer
setup			{ BEGIN; }
step reload		{ TRUNCATE reloaded; INSERT INTO reloaded VALUES (1, 2), (2, 2); }
step reload_part	{ TRUNCATE reloaded_part; INSERT INTO reloaded_part VALUES (1, 2), (2, 2); }
step commit		{ COMMIT; }

session verifier
step numbered	{ SELECT check_name, row_count FROM rownum.verify_numbered('reloaded', 'id', 'version', result => 'empty') WHERE NOT ok; }
step view		{ SELECT check_name, row_count FROM rownum.verify_latest('reloaded_view', 'id', 'version', 'empty') WHERE NOT ok; }
step batch		{ SELECT check_name, row_count FROM rownum.verify_merged('empty', 'reloaded', 'id', 'version', 'empty') WHERE NOT ok; }
step result		{ SELECT check_name, row_count FROM rownum.verify_latest('empty', 'id', 'version', 'numbered_view') WHERE NOT ok; }
step prepare	{ PREPARE check_latest AS SELECT check_name, row_count FROM rownum.verify_latest('reloaded_view', 'id', 'version', 'empty') WHERE NOT ok; EXECUTE check_latest; }
step execute	{ EXECUTE check_latest; }
step deallocate	{ DEALLOCATE check_latest; }

permutation reload numbered commit
permutation reload view commit
permutation reload_part view commit
permutation reload batch commit
permutation reload result commit
permutation prepare reload execute commit deallocate
