# A call that waits for a lock sees what a plain statement sees after that
# wait.  An older snapshot would show a truncated and reloaded table as empty.

setup
{
	CREATE TABLE source (id int, version int) PARTITION BY RANGE (id);
	CREATE TABLE part PARTITION OF source DEFAULT;
	INSERT INTO source VALUES (1, 1);
	CREATE VIEW inner_view AS TABLE source;
	CREATE VIEW outer_view AS SELECT * FROM (VALUES (1), (2), (3)) v (id) WHERE id IN (SELECT id FROM inner_view);
	CREATE TABLE target (id int, version int);
	CREATE TABLE guarded AS SELECT generate_series(1, 3) AS id;
	ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
	CREATE POLICY listed ON guarded USING (id IN (SELECT id FROM source));
	CREATE FUNCTION count_latest() RETURNS bigint LANGUAGE plpgsql AS
		$$ BEGIN RETURN (SELECT count(*) FROM rownum.latest(NULL::source, 'id')); END $$;
	CREATE FUNCTION wait_for_writer() RETURNS regclass LANGUAGE sql AS
		$$ SELECT pg_advisory_xact_lock(1); SELECT 'source'::regclass $$;
}

teardown
{
	DROP FUNCTION count_latest, wait_for_writer;
	DROP TABLE source, target, guarded CASCADE;
}

session writer
setup				{ BEGIN; }
step truncate		{ TRUNCATE part; INSERT INTO part VALUES (2, 2), (3, 2); }
step lock			{ LOCK part; DELETE FROM part; INSERT INTO part VALUES (2, 2), (3, 2); }
step rewrite		{ ALTER TABLE source ADD other float8 DEFAULT random(); INSERT INTO part VALUES (2, 2); }
step advisory_lock	{ SELECT FROM pg_advisory_xact_lock(1); }
step commit			{ COMMIT; }

session reader
setup				{ SET plan_cache_mode = force_generic_plan; }
step prepare
{
	PREPARE numbered AS SELECT (item).id FROM rownum.numbered(NULL::outer_view, NULL, 'id');
	PREPARE merged(regclass) AS SELECT * FROM rownum.merged(NULL::target, $1, 'id', 'version') WITH ORDINALITY;
	EXECUTE numbered;
	EXECUTE merged('source');
}
step numbered		{ EXECUTE numbered; }
step merged			{ EXECUTE merged('inner_view'); }
step plpgsql		{ SELECT count_latest(); }
step upsert			{ SELECT read FROM rownum.upsert('target', 'outer_view', 'id'); }
step select_list	{ SELECT rownum.latest(NULL::inner_view, 'id'); }
step policy			{ SET ROLE pg_read_all_data; SELECT rownum.latest(NULL::guarded, 'id'); }
step own_writes
{
	WITH added AS (INSERT INTO target VALUES (9, 9) RETURNING id)
	SELECT m.id FROM added, rownum.merged(NULL::target, CASE WHEN added.id > 0 THEN 'source'::regclass END, 'id') m;
}
step late_lock		{ SELECT * FROM rownum.merged(NULL::target, wait_for_writer(), 'id'); }
step repeatable		{ BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM target; }
step end			{ COMMIT; }
teardown			{ RESET ROLE; DEALLOCATE ALL; }

permutation prepare truncate numbered commit
permutation prepare lock numbered commit
permutation prepare rewrite numbered commit
permutation prepare truncate merged commit
permutation plpgsql truncate plpgsql commit
permutation truncate upsert commit
permutation truncate select_list commit
permutation truncate policy commit

# The new snapshot does not show the statement's own writes.
permutation truncate own_writes commit

# The reload commits after the statement's snapshot and before the call's lock.
permutation advisory_lock late_lock truncate commit

# A transaction's snapshot stays, as it does for a plain statement.
permutation repeatable lock plpgsql commit end
